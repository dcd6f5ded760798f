"""genedial inspect"""

from pathlib import Path

import genedial
from genedial.cli.command import command
from genedial.cli.inputs import Input
from genedial.cli.outputs import Output, say


@command(genedial.quality.inspect)
def inspect(
    data: Path,
    /,
    *,
    quality: Path | None = None,
    folder: Path | None = None,
    input: Input,
    output: Output,
) -> None:
    """Show how a file is understood, and which of its samples are suspect.

    Parameters
    ----------
    data
        An expression file or folder.
    quality
        A table with a row per sample: its depth, the time that it reads as, and any fault.
    folder
        Also write the data here in the clean form, which needs no options to be read.
    """
    seen = genedial.quality.inspect(data, **input.options())
    extra, files = {quality: seen.quality.table}, seen.files(folder) if folder else None
    output.deliver(seen, inputs=input.files(data), extra=extra, folder=files)
    if folder:
        say(f"Wrote {folder}.")
