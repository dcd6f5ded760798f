"""What is needed to repeat the running command."""

import hashlib
import shlex
from collections.abc import Iterable
from contextvars import ContextVar
from pathlib import Path

ARGUMENTS: ContextVar[list[str]] = ContextVar("arguments")


def provenance(inputs: Iterable[Path], seed: int | None) -> dict[str, str]:
    """The command line, the seed and a hash of every input file."""
    facts = {"Command": shlex.join(["genedial", *ARGUMENTS.get([])])}
    if seed is not None:
        facts["Seed"] = str(seed)
    for path in inputs:
        for file in sorted(path.rglob("*")) if path.is_dir() else [path]:
            if file.is_file():
                with file.open("rb") as stream:
                    digest = hashlib.file_digest(stream, "sha256").hexdigest()
                facts[str(file)] = f"SHA-256 {digest}"
    return facts
