"""``genedial predict``"""

from pathlib import Path

from genedial import cells, prediction
from genedial.cli.inputs import DEFAULT_INPUT, Input
from genedial.cli.outputs import DEFAULT_OUTPUT, Output
from genedial.cli.running import DEFAULT_RUNNING, Running
from genedial.clocks.model_file import model_path
from genedial.errors import InputError


def predict(
    data: Path,
    /,
    *,
    model: str,
    by: str | None = None,
    groups: Path | None = None,
    draws: int | None = None,
    cohort: bool = False,
    clock_prior: bool = False,
    orthologues: bool = False,
    chronotypes: Path | None = None,
    pages: Path | None = None,
    keep_suspects: bool = False,
    input: Input = DEFAULT_INPUT,
    output: Output = DEFAULT_OUTPUT,
    running: Running = DEFAULT_RUNNING,
) -> None:
    """
    Parameters
    ----------
    data
        An expression file or folder.
    model
        A model file, or a built-in model such as mouse; `genedial models` lists them.
    by
        For single cells: the columns that define populations, as in donor,cell_type.
    groups
        For single cells: a file for each population's phase and spread.
    draws
        1 reads each sample alone. By default the timed draws of each series are pooled.
    cohort
        Estimate the platform's offsets from all the samples together.
    clock_prior
        Let the hour of the draw inform the phase.
    orthologues
        Accept data of another species than the model's.
    chronotypes
        A file for the table of each subject's consistent offset.
    pages
        A folder for one plain HTML page per subject.
    keep_suspects
        Give a phase even to a failed or shallow library.
    """
    with running.context():
        result = prediction.predict(
            input.load_chunks(data),
            model,
            by=by,
            draws=draws,
            cohort=cohort,
            clock_prior=clock_prior,
            orthologues=orthologues,
            keep_suspects=keep_suspects,
            jobs=running.jobs,
        )
    extra: dict = {}
    if isinstance(result, cells.CellPhases):
        if chronotypes or pages:
            raise InputError("--chronotypes and --pages are for bulk samples; cells have --groups.")
        extra[groups] = result.groups
    elif groups:
        raise InputError("--groups is for single cells, and these were read as bulk samples.")
    else:
        if chronotypes:
            extra[chronotypes] = result.chronotypes().table
        if pages:
            from genedial.report.subjects import subject_pages

            extra |= subject_pages(result, pages)
    output.deliver(result, inputs=input.files(data, model_path(model)), extra=extra)
