"""A worksheet as text, so that every format of text is also read from a spreadsheet."""

import re
import zipfile
from collections.abc import Iterable, Sequence
from datetime import timedelta
from functools import reduce
from pathlib import Path
from typing import IO, Any

from genedial.errors import InputError, listing
from genedial.io.source.file import Source, library_errors
from genedial.io.source.limits import LIMITS, check

_FILLED = rb'<c r="([A-Z]+)(\d+)"[^>]*(?<!/)>'
SAMPLE_SHEET = re.compile("sample|meta|pheno|design|clinical", re.IGNORECASE)


def worksheet(source: Source, sheet: str | None = None, *, values: bool = False) -> Source:
    """``source`` itself or, if it is a workbook, one of its sheets with tabs between the cells.

    ``values`` asks for the sheet of expression values, not that of samples.
    """
    if not source.start.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
        return source
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    file = source.file()
    with library_errors(source, "a spreadsheet (unpack an archive of several files)"):
        if source.start.startswith(b"PK"):
            _check_size(file, source)
        with CalamineWorkbook.from_object(file) as book:
            if sheet is not None and sheet not in book.sheet_names:
                raise InputError(
                    f"{source} has no sheet {sheet!r}; it has {listing(book.sheet_names)}."
                )
            shown = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
            names = (shown or book.sheet_names) if sheet is None else [sheet]
            merged = b"opendocument" not in source.start[:100]  # the library cannot, for .ods
            sheets = {n: book.get_sheet_by_name(n, load_merged_cells=merged) for n in names}
            rows = _rows(sheets[name := _choose(sheets, source, values)])
    text = "\n".join("\t".join(map(_cell, row)) for row in rows)
    return Source(source.path, text.encode(), name)


def _check_size(file: Path | IO[bytes], source: Source) -> None:
    """The library fills a sheet's whole rectangle, however little of it is used."""
    with zipfile.ZipFile(file) as archive:
        members = archive.infolist()
        check("bytes to unpack at once", sum(member.file_size for member in members), source)
        for member in members:
            if member.filename.startswith("xl/worksheets/sheet"):
                with archive.open(member) as stream:
                    start = stream.read(4096)
                    stated = _area(re.findall(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', start))
                    # The stated size is quick to read, but it counts cells that are only styled.
                    if not 0 < stated <= LIMITS["cells of text"]:
                        cells = re.finditer(_FILLED, start + stream.read())
                        check("cells of text", _area(cell.groups() for cell in cells), source)
    if not isinstance(file, Path):
        file.seek(0)


def _area(cells: Iterable[Sequence[bytes]]) -> int:
    """How many cells lie between A1 and the furthest of these (column letters, row)."""
    letters, height = set(), 0
    for column, row in cells:
        letters.add(column)
        height = max(height, int(row))
    widths = (reduce(lambda total, letter: 26 * total + letter - 64, c, 0) for c in letters)
    return height * max(widths, default=0)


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
        raise InputError(f"{source} has several sheets: {listing(names)}. Name one with `layer=`.")
    return names[0]


def _rows(sheet: Any) -> list[list[object]]:
    """A sheet's cells. One that is merged down a column, as a subject's is, fills every row."""
    rows = sheet.to_python()
    for (top, column), (bottom, last) in sheet.merged_cell_ranges or ():
        down, across = sheet.start or (0, 0)
        if column == last and top >= down and 0 <= column - across < sheet.width:
            for row in rows[top - down + 1 : bottom - down + 1]:
                row[column - across] = rows[top - down][column - across]
    return rows


def _cell(value: object) -> str:
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(value.total_seconds()), 60)
        return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    text = str(value)
    return '"' + text.replace('"', '""') + '"' if re.search('["\t\r\n]', text) else text
