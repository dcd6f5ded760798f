"""genedial inspect"""

from pathlib import Path
from typing import TYPE_CHECKING

from genedial import io
from genedial.cli.inputs import DEFAULT_INPUT, Input
from genedial.cli.outputs import DEFAULT_OUTPUT, Output, say
from genedial.errors import InputError

if TYPE_CHECKING:
    from genedial.report.page import Page


def inspect(
    data: Path,
    /,
    *,
    folder: Path | None = None,
    input: Input = DEFAULT_INPUT,
    output: Output = DEFAULT_OUTPUT,
) -> None:
    """Show how a file is understood.

    Parameters
    ----------
    data
        An expression file or folder.
    folder
        Also write the data here in the clean form, which needs no options to be read.
    """
    inputs = input.files(data)
    if folder and folder.resolve() in {data.resolve(), *_clean_folders(inputs)}:
        raise InputError(f"{folder} holds an input of this run; name a new folder.")
    seen = io.inspect(data, where=input.conditions(), genes=input.gene_names(), **input.options())
    summary = seen.summary()
    answer = (
        f"{data.name or data} has {summary['samples']:,} samples × {summary['genes']:,} genes. "
        f"Scale: {summary['scale']}. Samples with a time: {summary['timed_samples']:,}."
    )

    def page() -> "Page":
        from genedial.report.page import Page

        tables = {
            "What was understood": seen.to_frame(),
            "Samples": seen.data.samples.reset_index(),
        }
        return Page("How the file was read", [answer], tables=tables)

    if folder:
        seen.write(folder)
    output.send(
        seen.to_frame(), summary=summary, page=page, notes=[answer, *seen.notes], inputs=inputs
    )
    if folder:
        say(f"Wrote {folder}.")


def _clean_folders(files: list[Path]) -> list[Path]:
    """The folders in which the clean form would replace one of these files."""
    real = [file.resolve() for file in files]
    return [file.parent for file in real if file.name.startswith(("expression.", "samples."))]
