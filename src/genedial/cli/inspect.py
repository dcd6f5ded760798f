"""genedial inspect"""

from pathlib import Path

import genedial
from genedial.cli.inputs import DEFAULT_INPUT, Input
from genedial.cli.outputs import DEFAULT_OUTPUT, Output, say


def inspect(
    data: Path,
    /,
    *,
    quality: Path | None = None,
    folder: Path | None = None,
    input: Input = DEFAULT_INPUT,
    output: Output = DEFAULT_OUTPUT,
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
    inputs = input.files(data)
    if folder:
        seen.write(folder)
        say(f"Wrote {folder}.")
        inputs += [*folder.glob("expression.*"), *folder.glob("samples.*")]  # no output's to take
    output.deliver(seen, inputs=inputs, extra={quality: seen.quality.table})
