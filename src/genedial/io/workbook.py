"""A worksheet as text, so that every format of text is also read from a spreadsheet."""

import re
import zipfile
from datetime import timedelta
from functools import reduce
from pathlib import Path
from typing import IO, Any

from genedial.errors import InputError, listing
from genedial.io.limits import check
from genedial.io.source import Source, library_errors

SAMPLE_SHEET = re.compile("sample|meta|pheno|design|clinical", re.IGNORECASE)


def as_text(source: Source, sheet: str | None = None, *, values: bool = False) -> Source:
    """``source`` itself or, if it is a workbook, one of its sheets with tabs between the cells.

    ``values`` asks for the sheet of expression values, not that of samples.
    """
    if not source.start.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
        return source
    from python_calamine import CalamineWorkbook

    file = source.file()
    with library_errors(source, "a spreadsheet (unpack an archive of several files)", "dev"):
        if source.start.startswith(b"PK"):
            _check_size(file, source)
        with CalamineWorkbook.from_object(file) as book:
            if sheet is not None and sheet not in book.sheet_names:
                raise InputError(
                    f"{source} has no sheet {sheet!r}; it has {listing(book.sheet_names)}."
                )
            names = book.sheet_names if sheet is None else [sheet]
            sheets = {name: book.get_sheet_by_name(name) for name in names}
            rows = sheets[_choose(sheets, source, values)].to_python()
    text = "\n".join("\t".join(map(_cell, row)) for row in rows)
    return Source(source.path, text.encode("utf-8-sig"))


def _check_size(file: Path | IO[bytes], source: Source) -> None:
    """The library fills a sheet's whole rectangle, however little of it is used."""
    with zipfile.ZipFile(file) as archive:
        members = archive.infolist()
        check("bytes to unpack at once", sum(member.file_size for member in members), source)
        for member in members:
            with archive.open(member) as stream:
                corner = re.search(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', stream.read(4096))
            if corner:
                width = reduce(lambda total, letter: 26 * total + letter - 64, corner[1], 0)
                check("cells of text", width * int(corner[2]), source)
    if not isinstance(file, Path):
        file.seek(0)


def _choose(sheets: dict[str, Any], source: Source, values: bool) -> str:
    """The one sheet that holds the table. Notes, and sheets for the other purpose, give way."""
    tests = [
        lambda name: sheets[name].height > 0,
        lambda name: sheets[name].height > 1 and sheets[name].width > 1,
        lambda name: name == "Results",  # of a qPCR run
        lambda name: bool(SAMPLE_SHEET.search(name)) != values,
        lambda name: not re.search("note|read ?me|legend|info", name, re.IGNORECASE),
    ]
    names = list(sheets)
    for test in tests:
        names = list(filter(test, names)) or names
    if len(names) > 1 and values:
        raise InputError(f"{source} has several sheets: {listing(names)}. Name one with --layer.")
    return names[0]


def _cell(value: object) -> str:
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(value.total_seconds()), 60)
        return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    text = str(value)
    return '"' + text.replace('"', '""') + '"' if re.search('["\t\r\n]', text) else text
