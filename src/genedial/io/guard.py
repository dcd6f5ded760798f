"""Keep a run's outputs from taking the place of the user's files."""

import json
import os
import re
from collections.abc import Iterable
from pathlib import Path

from genedial.data.titles import DESIGN, LABEL, named
from genedial.errors import InputError
from genedial.io.source.file import Source
from genedial.io.source.workbook import worksheet
from genedial.io.table.text import TextTable
from genedial.io.table.typed import is_parquet, parquet_table
from genedial.io.write.files import is_stream, real_path
from genedial.io.write.folder import FACTS, TABLES

_RESULT = re.compile(r"(\w+_)?(q_value|lower)")  # with `status`, these mark a table as ours
_MARK = re.compile(  # that of a page, a model, and a figure as SVG, PDF or PNG
    rb'\xb7 genedial</title>|"format": "genedial-model"'
    rb"|<dc:title>genedial<|/Creator \(genedial\)|Creator\0genedial"
)


def protect(outputs: Iterable[tuple[Path, bytes]], inputs: Iterable[Path]) -> None:
    """Refuse to write over what a run reads, its other outputs, or a file that we did not make.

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
        real = real_path(path)
        if _identity(path) in taken and not is_stream(path):
            raise InputError(f"{path} is an input or another output of this run; name a new file.")
        member = TABLES.fullmatch(real.name.lower()) or real.name == FACTS
        if member and _identity(real.parent) in taken:
            raise InputError(f"{path} would be read as part of an input folder; name a new file.")
        filled = os.access(path, os.R_OK) and path.is_file() and path.stat().st_size
        if filled and not is_stream(path) and not _is_ours(Source(path), Source(path, content)):
            raise InputError(
                f"{path} is there already, and is not an earlier result of this kind, "
                "or has further columns. "
                "Name a new file, or delete it first."
            )
        taken.add(_identity(path))


def _identity(path: Path) -> object:
    """What the names of one file share, through links and in any letter case."""
    try:
        found = path.expanduser().stat()
    except OSError:
        return os.path.realpath(path)
    return found.st_dev, found.st_ino


def _is_ours(old: Source, new: Source) -> bool:
    """Whether a file is an earlier output: it bears our mark, or has the new one's fields."""
    try:
        # A PDF says who made it near its end.
        if _MARK.search(old.path.read_bytes() if old.start.startswith(b"%PDF") else old.start):
            return True
        fields, coming = _fields(old), _fields(new)
    except ValueError:
        return False
    own = {name for name in fields if not named(name, f"{LABEL}|{DESIGN}|status")}
    alike = fields == coming or 2 * len(own.intersection(coming)) > max(2, len(own))
    alike &= ("status" in fields) == ("status" in coming)  # other programs have p-values too
    judged = "status" in fields and any(map(_RESULT.fullmatch, fields))
    if coming and coming == fields[: len(coming)] != fields and not old.start.startswith(b"{"):
        return False  # the user has added columns
    return bool(fields and alike) or judged or fields == ["property", "value"]


def _fields(source: Source) -> list[str]:
    """The names of a table's columns, or of a JSON object's members."""
    if is_parquet(source):
        return list(parquet_table(source).columns)
    if source.start.startswith((b"{", b"[")):
        content = json.loads("".join(source.lines()))
        record = content[0] if content and isinstance(content, list) else content
        return list(record) if isinstance(record, dict) else []
    header = TextTable(worksheet(source).head[:2], source, at_header=True).header
    return header if len(header) > 1 and not header[0].startswith("<") else []
