"""``genedial check``"""

from pathlib import Path

from genedial import health
from genedial.cli.inputs import DEFAULT_INPUT, Input, assignment, commas
from genedial.cli.outputs import DEFAULT_OUTPUT, Output
from genedial.cli.running import DEFAULT_RUNNING, Running
from genedial.clocks.model_file import load_model, model_path


def check(
    data: Path,
    /,
    *,
    model: str,
    controls: str | None = None,
    by: str | None = None,
    strata: str | None = None,
    orthologues: bool = False,
    keep_suspects: bool = False,
    groups: Path | None = None,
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
        A dial or timeteller model file, or a built-in model: see `genedial models`.
    controls
        The healthy samples, as COLUMN=VALUE[,VALUE].
    by
        The sheet's column of groups; by default that of the controls, or `condition`.
    strata
        A column, such as the tissue or the batch, within whose values all is done again.
    orthologues
        Accept data of another species than the model's.
    keep_suspects
        Use failed and shallow libraries too.
    groups
        A file for each group's call, amplitude and offset.
    """
    loaded = load_model(model)
    column, values = assignment(controls, "--controls") if controls is not None else ("", "")
    with running.context():
        result = health.check(
            input.load(data),
            loaded,
            controls={column: commas(values)} if column else None,
            by=by,
            strata=strata,
            orthologues=orthologues,
            keep_suspects=keep_suspects,
            rng=running.seed,
            jobs=running.jobs,
        )
    output.deliver(
        result,
        inputs=input.files(data, model_path(model)),
        seed=running.seed,
        extra={groups: result.groups},
    )
