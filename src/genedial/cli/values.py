"""Lists, numbers and pairs as they are typed after an option."""

import re
from typing import Annotated, Any

from cyclopts import Parameter

from genedial.cli.inputs import assignment, commas
from genedial.errors import InputError

Commas = Annotated[str | None, Parameter(metavar="A,B,…")]
Settings = Annotated[list[str] | None, Parameter(name="--set")]
_MOST_STEPS = 100_000


def numbers(text: str, name: str, kind: type = float) -> list:
    """The numbers of ``A,B,…`` or ``FIRST:LAST:STEP``."""
    try:
        if ":" not in text:
            return [kind(item) for item in commas(text)]
        first, last, step = map(kind, text.split(":"))
        steps = int((last - first) / step + 1e-9)
    except (ValueError, ArithmeticError):
        wanted = "whole numbers" if kind is int else "numbers"
        raise InputError(
            f"`{name}=` takes {wanted} as A,B,… or FIRST:LAST:STEP, not {text!r}."
        ) from None
    if not 0 <= steps < _MOST_STEPS:
        raise InputError(f"`{name}=` {text} must give from 1 to {_MOST_STEPS:,} values.")
    return [round(first + step * index, 9) for index in range(steps + 1)]


def span(text: str, name: str, example: str) -> tuple[float, float]:
    """The two ends of ``A:B``. A comma will not do, since 23,5 could be a decimal."""
    try:
        first, last = map(float, re.split(r":|(?<=\d)\s*[-–]", text))
    except ValueError:
        raise InputError(f"`{name}=` takes {example}, not {text!r}.") from None
    return first, last


def settings_of(assignments: list[str] | None) -> dict[str, Any]:
    """``--set`` options as keywords."""
    pairs = (assignment(text, "--set") for text in assignments or ())
    return {name.replace("-", "_"): value for name, value in pairs}
