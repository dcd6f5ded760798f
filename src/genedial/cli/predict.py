"""``genedial predict``"""

from pathlib import Path
from typing import Any

import genedial
from genedial.cli.command import command
from genedial.cli.inputs import Input
from genedial.cli.outputs import Output
from genedial.clocks.model_file import model_path
from genedial.errors import InputError


@command(genedial.predict)
def predict(
    data: Path,
    /,
    *,
    model: str,
    groups: Path | None = None,
    compare: str | None = None,
    comparison: Path | None = None,
    chronotypes: Path | None = None,
    pages: Path | None = None,
    input: Input,
    output: Output,
    **options: Any,
) -> None:
    """
    Parameters
    ----------
    data
        An expression file or folder.
    model
        A model file, or a built-in model such as mouse; `genedial models` lists them.
    groups
        For cells: a file for each population's phase and spread.
    compare
        For cells: a column with two values, such as condition, to compare with donors as units.
    comparison
        A file for the table of `--compare`.
    chronotypes
        A file for the table of each subject's consistent offset.
    pages
        A folder for one plain HTML page per subject.
    """
    if bool(compare) != bool(comparison):
        raise InputError("--comparison is the table of --compare; give both.")
    result = genedial.predict(input.load_chunks(data), model, **options)
    extra: dict = {}
    if isinstance(result, genedial.cells.CellPhases):
        if chronotypes or pages:
            raise InputError("--chronotypes and --pages are for bulk samples; cells have --groups.")
        extra[groups] = result.groups
        if compare:
            extra[comparison] = result.compare(compare)
    elif groups or compare:
        raise InputError("--groups and --compare are for single cells; these are bulk samples.")
    else:
        if chronotypes:
            extra[chronotypes] = result.chronotypes().table
        if pages:
            from genedial.report.subjects import subject_pages

            extra |= subject_pages(result, pages)
    output.deliver(result, inputs=input.files(data, model_path(model)), extra=extra)
