"""``genedial evaluate``"""

from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

import genedial
from genedial.cli.command import command
from genedial.cli.inputs import Input, commas
from genedial.cli.outputs import Output
from genedial.cli.values import Settings, settings_of


@command(genedial.evaluate.evaluate)
def evaluate(
    data: list[Path],
    /,
    *,
    methods: Annotated[str, Parameter(name="--method")] = "dial",
    test: list[Path] | None = None,
    settings: Settings = None,
    input: Input,
    output: Output,
    **options: Any,
) -> None:
    """
    Parameters
    ----------
    data
        One or more studies: expression files or folders.
    methods
        One or more methods, as A,B.
    test
        Train on all of DATA and test on this study instead. Repeatable.
    settings
        A setting of the methods, as NAME=VALUE. Repeatable.
    """
    options |= {"methods": commas(methods), "settings": settings_of(settings)}
    result = genedial.evaluate.evaluate(
        input.load_all(data), test=input.load_all(test) if test else None, **options
    )
    output.deliver(result, inputs=input.files(*data, *(test or ())), seed=options["rng"])
