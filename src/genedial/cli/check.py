"""``genedial check``"""

from pathlib import Path
from typing import Any

import genedial
from genedial.cli.command import command
from genedial.cli.inputs import Input, assignment, commas
from genedial.cli.outputs import Output
from genedial.clocks.model_file import load_model, model_path


@command(genedial.check)
def check(
    data: Path,
    /,
    *,
    model: str,
    controls: str | None = None,
    groups: Path | None = None,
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
        A dial or timeteller model file, or a built-in model: see `genedial models`.
    controls
        The healthy samples, as COLUMN=VALUE[,VALUE].
    groups
        A file for each group's call, amplitude and offset.
    """
    loaded = load_model(model)
    if controls is not None:
        column, values = assignment(controls, "--controls")
        options["controls"] = {column: commas(values)}
    result = genedial.check(input.load(data), loaded, **options)
    inputs = input.files(data, model_path(model))
    output.deliver(result, inputs=inputs, seed=options["rng"], extra={groups: result.groups})
