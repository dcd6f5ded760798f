"""The library's messages name Python arguments. Here they become the command's options."""

import ast
import re

_ARGUMENT = re.compile(r"`(genedial\.read\(data, )?([a-z][a-z0-9_]*)=([^`]*?)(?(1)\))`")
_SPELLED_OTHERWISE = {"rng": "seed", "base": "from"}


def in_flags(text: str) -> str:
    """Rewrite each `name=` or `name=value`: ``scale="ct"`` becomes ``--scale ct``.

    An option of reading may stand inside `genedial.read(data, …)`.
    """
    return _ARGUMENT.sub(_flag, text)


def _flag(found: re.Match[str]) -> str:
    name = _SPELLED_OTHERWISE.get(found[2], found[2]).replace("_", "-")
    try:
        value = ast.literal_eval(found[3])
    except (ValueError, SyntaxError):  # nothing, or a placeholder such as COLUMN
        value = found[3]
    if isinstance(value, bool):
        return f"--{name}" if value else f"--no-{name}"
    return f"--{name} {_spelled(value)}".rstrip()


def _spelled(value: object) -> str:
    if isinstance(value, dict):
        return " ".join(f"{key}={_spelled(item)}" for key, item in value.items())
    return ",".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
