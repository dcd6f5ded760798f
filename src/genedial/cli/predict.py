"""``genedial predict``"""

from pathlib import Path

from genedial import clocks
from genedial.cli.inputs import DEFAULT_INPUT, Input
from genedial.cli.outputs import DEFAULT_OUTPUT, Output
from genedial.cli.running import DEFAULT_RUNNING, Running
from genedial.clocks.model_file import model_path


def predict(
    data: Path,
    /,
    *,
    model: str,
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
        result = clocks.predict(
            input.load_chunks(data),
            model,
            draws=draws,
            cohort=cohort,
            clock_prior=clock_prior,
            orthologues=orthologues,
            keep_suspects=keep_suspects,
        )
    extra: dict = {chronotypes: result.chronotypes().table} if chronotypes else {}
    if pages:
        from genedial.report.subjects import subject_pages

        extra |= subject_pages(result, pages)
    output.deliver(result, inputs=input.files(data, model_path(model)), extra=extra)
