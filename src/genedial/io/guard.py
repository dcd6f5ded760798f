"""Keep a run's outputs from taking the place of the user's data."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from genedial.errors import InputError
from genedial.io.formats import guess
from genedial.io.source.file import Source
from genedial.io.source.workbook import worksheet
from genedial.io.table.text import TextTable
from genedial.io.table.titles import DESIGN, LABEL, named
from genedial.io.table.typed import is_parquet, parquet_table
from genedial.io.write.folder import FACTS, TABLES

_RESULT = re.compile(r"(\w+_)?([pq]_value|lower|upper)")  # columns that no input has


def protect(outputs: Iterable[tuple[Path, bytes]], inputs: Iterable[Path]) -> None:
    """Refuse to write over what a run reads, another of its outputs, or any study's data.

    An earlier result may be replaced, and so may a file that is no table of samples or genes.

    Parameters
    ----------
    outputs
        Each file to be written, with its content.
    inputs
        The files and folders that the run reads.
    """
    taken = set(map(_identity, inputs))
    for path, content in outputs:
        path = path.expanduser()
        real = Path(os.path.realpath(path))
        if _identity(path) in taken and not path.is_char_device():
            raise InputError(f"{path} is an input or another output of this run; name a new file.")
        member = TABLES.fullmatch(real.name.lower()) or real.name == FACTS
        if member and _identity(real.parent) in taken:
            raise InputError(f"{path} would be read as part of an input folder; name a new file.")
        if os.access(path, os.R_OK) and path.is_file() and _holds_data(path, content):
            raise InputError(
                f"{path} holds data, not an earlier result. Name a new file, or delete it first."
            )
        taken.add(_identity(path))


def _identity(path: Path) -> object:
    """What the names of one file share, through links and in any letter case."""
    try:
        found = path.expanduser().stat()
    except OSError:
        return os.path.realpath(path)
    return found.st_dev, found.st_ino


def _holds_data(path: Path, content: bytes) -> bool:
    old = Source(path)
    if path.is_relative_to("/dev") or old.start.lstrip()[:1] in b"{[" or not old.start.strip():
        return False
    header, new = _header(old), _header(Source(path, content))
    if any(map(_RESULT.fullmatch, header)) or (header and header == new):
        return False
    try:
        table = guess(worksheet(old)) in ("table", "parquet")
    except InputError:
        return False
    own = {title for title in header if not named(title, f"{LABEL}|{DESIGN}|status")}
    listed = len(header) > 1 and named(header[0], f"{LABEL}|{DESIGN}")
    return (listed or not table) and 2 * len(own.intersection(new)) <= len(own)


def _header(source: Source) -> list[str]:
    """The names of a table's columns; none if it is no table."""
    try:
        if is_parquet(source):
            return list(parquet_table(source).columns)
        return TextTable(worksheet(source).head, source).header
    except InputError:
        return []
