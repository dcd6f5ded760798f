"""The error that users see, and help in wording it."""

from collections.abc import Iterable
from itertools import islice


class InputError(ValueError):
    """The input cannot give an answer. The message names the cause and any fix."""


def listing(names: Iterable[object], most: int = 6) -> str:
    """Join names for a message, as in ``a, b, c and 12 more``."""
    rest = iter(names)
    shown = ", ".join(str(name) for name in islice(rest, most))
    more = sum(1 for _ in rest)
    return f"{shown} and {more:,} more" if more else shown
