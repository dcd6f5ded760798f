"""``genedial train``"""

from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

from genedial import clocks, report
from genedial.cli.inputs import DEFAULT_INPUT, Input, assignment
from genedial.cli.outputs import DEFAULT_OUTPUT, Output
from genedial.cli.running import DEFAULT_RUNNING, Running
from genedial.clocks.methods import clock_type
from genedial.clocks.model_file import model_bytes, model_path

Settings = Annotated[list[str] | None, Parameter(name="--set")]


def settings_of(assignments: list[str] | None) -> dict[str, Any]:
    """``--set`` options as keywords."""
    pairs = (assignment(text, "--set") for text in assignments or ())
    return {name.replace("-", "_"): value for name, value in pairs}


def train(
    data: list[Path],
    /,
    *,
    method: str = "dial",
    base: Annotated[str | None, Parameter(name="--from")] = None,
    target: str | None = None,
    time_reference: str | None = None,
    settings: Settings = None,
    panel: Path | None = None,
    keep_suspects: bool = False,
    input: Input = DEFAULT_INPUT,
    output: Output = DEFAULT_OUTPUT,
    running: Running = DEFAULT_RUNNING,
) -> None:
    """
    Parameters
    ----------
    data
        One or more studies: expression files or folders.
    method
        dial, timesignature, timeteller, zeitzeiger, plsr, differential-plsr, timetable or
        timemachine.
    base
        Adapt this built-in model or model file to the samples. A dozen will do.
    target
        The sheet's column of phases to learn, such as melatonin phase; by default, the time.
    time_reference
        What phase 0 means, such as ZT; by default the target's name, or what the times show.
    settings
        A setting of the method, as NAME=VALUE. Repeatable.
    panel
        A file for the table of the model's genes and their weights.
    keep_suspects
        Train even on samples that look failed, outlying or mislabelled.
    """
    chosen = settings_of(settings)
    clock_type(method).expect(chosen)
    dataset = input.load_all(data)
    with running.context():
        model = clocks.train(
            dataset,
            method=method,
            base=base,
            target=target,
            time_reference=time_reference,
            keep_suspects=keep_suspects,
            rng=running.seed,
            jobs=running.jobs,
            **chosen,
        )
    output.send(
        model_bytes(model),
        summary=model.summary(),
        page=lambda: report.page_of(model),
        notes=[*model.notes, *model.describe()],
        inputs=input.files(*data, *([model_path(base)] if base else [])),
        seed=running.seed,
        extra={panel: model.to_frame()},
    )
