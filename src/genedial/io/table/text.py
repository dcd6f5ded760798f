"""Lines of text as a header and rows of cells."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice

import numpy as np
import pandas as pd

from genedial.errors import InputError
from genedial.io.source.limits import check
from genedial.io.table.header import ends_in_names, find_header, is_remark, lacks_corner, trimmed

# Rows are kept as strings with tabs between their cells, which most files already are.
# This character stands for a tab inside a cell.
TAB = "\x1f"
FORMULA = r"'*[=+\-@]"  # what a spreadsheet would run; CSV output puts an apostrophe before it
Row = tuple[int, str]  # a line's number, and its cells


def split(row: str) -> list[str]:
    """The cells of a row, without the spaces around them."""
    cells = list(map(str.strip, row.split("\t")))
    return [cell.replace(TAB, "\t") for cell in cells] if TAB in row else cells


class TextTable:
    """A table in text. Its separator and header are found, and what is above them is skipped.

    Attributes
    ----------
    header
        The columns' names; blank where a column has none.
    top
        The cells of the first rows below the header, as many in each as there are names.
    unchecked
        The rows that are yet to be read, whatever their length.
    skipped, above
        How many filled lines were above the header, and their cells.
    """

    def __init__(
        self, lines: Iterable[str], name: object, *, first: int = 1, at_header: bool = False
    ) -> None:
        """``first`` is the number of the first line; ``at_header`` says that it is the header."""
        self.name = name
        numbered = enumerate(lines, first)
        start = _take(numbered)
        self.separator = _separator([line for _, line in start])
        self.unchecked: Iterator[Row] = _cut(chain(start, numbered), self.separator, name)
        rows = _take(self.unchecked)
        if not rows:
            raise InputError(f"{name} is empty.")
        cells = [split(row) for _, row in rows]
        self.skipped = 0 if at_header else find_header(cells, [number for number, _ in rows])
        self.above = [cell for row in cells[: self.skipped] for cell in row if cell]
        self.unchecked = chain(rows[self.skipped + 1 :], self.unchecked)
        body = [row for row in cells[self.skipped + 1 :] if not is_remark(row)]
        self.header = trimmed(cells[self.skipped])
        if ends_in_names(cells[self.skipped], body):
            self.header.append("")
        elif lacks_corner(cells[self.skipped], body, self.separator):
            self.header.insert(0, "")
        width = len(self.header)
        self.top = [(row + [""] * width)[:width] for row in body]

    def rows(self, rows: Iterable[Row], *, pad: bool = False) -> Iterator[Row]:
        """These rows, less comments, with one cell per name. Short rows are refused or padded."""
        tabs = len(self.header) - 1
        for number, row in rows:
            found = row.count("\t")
            if tabs and (found < tabs or row[0] in "#`") and is_remark(split(row)):
                continue
            if found > tabs and not "".join((cells := row.rsplit("\t", found - tabs))[1:]).strip():
                row = cells[0]
            elif found < tabs and pad:
                row += "\t" * (tabs - found)
            elif found != tabs:
                raise InputError(
                    f"{self.name}, line {number}: it has {found + 1} cells, and the header has "
                    f"{tabs + 1}. Is a name or a cell missing, or the file cut short?"
                )
            yield number, row

    def pop(self, count: int) -> list[list[str]]:
        """Take the cells of the first rows out of the table."""
        self.top = self.top[count:]
        return [split(row) for _, row in islice(self.rows(self.unchecked, pad=True), count)]

    def frame(self, *, pad: bool = True) -> pd.DataFrame:
        """The table as text; blank cells are empty strings."""
        rows, width = self.rows(self.unchecked, pad=pad), len(self.header)
        cells: list[str] = []
        while block := [row for _, row in islice(rows, 1 + 100_000 // width)]:
            check("cells of text", len(cells) + len(block) * width, self.name)
            shared: dict[str, str] = {}  # a long table repeats its names: keep one copy of each
            cells += [shared.setdefault(cell, cell) for cell in split("\t".join(block))]
        table = np.array(cells, dtype=object).reshape(-1, width)
        return pd.DataFrame(table, columns=self.header, dtype=object)


def _cut(lines: Iterator[Row], separator: str, name: object) -> Iterator[Row]:
    """The lines that hold anything, with tabs as separators and without quotes."""
    for number, line in lines:
        if separator == " " or ('"' in line and not line.startswith("#")):
            line = _unquote(number, line, lines, separator, name)
        else:
            line = _tabbed(line, separator)
        if separator in ",;" and "'" in line:
            line = re.sub(rf"(?<![^\t])'(?={FORMULA})", "", line)
        if line and not line.isspace():
            yield number, line


def _tabbed(line: str, separator: str) -> str:
    return line if separator == "\t" else line.replace("\t", TAB).replace(separator, "\t")


def _unquote(number: int, line: str, lines: Iterator[Row], separator: str, name: object) -> str:
    rest = ""
    closed = line.count('"') % 2 == 0
    if separator == " ":
        line = line.strip()
    elif closed and (end := line.find(separator, line.rfind('"'))) > 0:
        line, rest = line[:end], _tabbed(line[end:], separator)  # numbers need no parser
    pieces = [line] if closed else (f"{piece}\n" for _, piece in chain([(number, line)], lines))
    try:
        reader = csv.reader(pieces, delimiter=separator, skipinitialspace=True, strict=not closed)
        return "\t".join([cell.replace("\t", TAB) for cell in next(reader)]) + rest
    except csv.Error:
        raise InputError(f"{name}, line {number}: a quote is never closed.") from None


def _take(rows: Iterator[Row]) -> list[Row]:
    """The first rows: 200, or as few as 20 if they are long."""
    taken: list[Row] = []
    size = 0
    for row in rows:
        taken.append(row)
        size += len(row[1])
        if len(taken) >= 200 or (size > 50_000 and len(taken) >= 20):
            break
    return taken


def _separator(lines: list[str]) -> str:
    """Tabs if most lines have them, else the separator that gives most lines one width."""
    lines = [line for line in lines if line.strip()]
    lines = [re.sub('"[^"]*"', "x", line) for line in lines if line[0] != "#"] or lines

    def agreement(separator: str) -> int:
        counts = Counter(line.count(separator) for line in lines if separator in line)
        return max(counts.values(), default=0)

    if 2 * sum("\t" in line for line in lines) >= len(lines):
        return "\t"
    best = max(";,\t", key=agreement)
    if 3 * agreement(best) >= len(lines) or any(best in line for line in lines[:1]):
        return best
    return " " if 2 * sum(" " in line.strip() for line in lines) > len(lines) else "\t"


def has_header(lines: list[str], fits: Callable[[list[str]], bool]) -> bool:
    """Whether any short line without numbers, cut roughly into cells, ``fits``."""
    return any(
        fits([cell.strip(' "') for cell in re.split("[\t,;]", line)])
        for line in lines
        if len(line) < 2000 and not re.search(r'[\t,;]"?\d+[.,]?\d*"?([\t,;]|$)', line)
    )


def cut(lines: list[str], name: object) -> list[list[str]]:
    """The cells of each filled line, for parts of a file that are not one table."""
    rows = _cut(enumerate(lines, 1), _separator(lines), name)
    return [split(row) for _, row in rows]
