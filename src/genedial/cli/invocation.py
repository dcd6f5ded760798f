"""The arguments of the running command."""

import shlex
from contextvars import ContextVar

ARGUMENTS: ContextVar[list[str]] = ContextVar("arguments")


def command_line() -> dict[str, str]:
    """What a report shows, so that the run can be repeated."""
    return {"Command": shlex.join(["genedial", *ARGUMENTS.get([])])}
