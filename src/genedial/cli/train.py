"""``genedial train``"""

from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

import genedial
from genedial.cli.command import command
from genedial.cli.inputs import Input
from genedial.cli.outputs import Output
from genedial.cli.values import Settings, settings_of
from genedial.clocks.methods import clock_type
from genedial.clocks.model_file import model_bytes, model_path


@command(genedial.train)
def train(
    data: list[Path],
    /,
    *,
    base: Annotated[str | None, Parameter(name="--from")] = None,
    settings: Settings = None,
    panel: Path | None = None,
    input: Input,
    output: Output,
    **options: Any,
) -> None:
    """
    Parameters
    ----------
    data
        One or more studies: expression files or folders.
    settings
        A setting of the method, as NAME=VALUE. Repeatable.
    panel
        A file for the table of the model's genes and their weights.
    """
    clock_type(options["method"]).expect(chosen := settings_of(settings))
    model = genedial.train(input.load_all(data), base=base, **options, **chosen)
    output.deliver(
        model,
        content=model_bytes(model),
        inputs=input.files(*data, *([model_path(base)] if base else [])),
        seed=options["rng"],
        extra={panel: model.to_frame()},
    )
