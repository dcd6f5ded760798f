"""Many cells as numbers at once. ``data.cells`` says what a cell means; this only adds speed."""

import csv
import io
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import NamedTuple

import numpy as np
import pandas as pd

from genedial.data.cells import MARKS, MEND, Mark, decimal_mark, numbers, parsed
from genedial.data.titles import MEASURES, named
from genedial.errors import InputError
from genedial.io.source.limits import check
from genedial.io.table.text import Row, TextTable, split

BLOCK = 30_000  # cells parsed at once: few enough for the cache, and enough for pandas
_DECIMALS = re.compile(r"\.(\d\d?(\t|$)|\d{4})")


class Parsed(NamedTuple):
    """A table's numbers (rows × ``names``), and its other columns' cells by their position."""

    values: np.ndarray
    names: list[str]
    labels: dict[int, list[str]]


def read_matrix(table: TextTable, text: list[int], size: float, decimal: str | None) -> Parsed:
    """Read the rows of a table whose columns at the positions ``text`` are not numbers.

    ``size`` is the file's, in bytes.
    """
    names = [table.header[i] for i in sorted(set(range(len(table.header))) - set(text))]
    if not names:
        raise InputError(f"{table.name} has no column of numbers. Is it an expression table?")
    expected = size * len(table.top) / max(1, sum(len("\t".join(row)) + 1 for row in table.top))
    labels: dict[int, list[str]] = {position: [] for position in text}
    # Room that is never filled costs no memory, while growing may need a second copy.
    values, filled = np.empty((_allowed(table, expected, names) * 6 // 5, len(names))), 0
    mark = MARKS[decimal]
    while block := list(islice(table.unchecked, 1 + BLOCK // len(names))):
        # Counting each row's cells takes an eighth of the time, and NumPy does that anyway.
        for checked in (False, True):
            block = list(table.rows(block)) if checked else block
            words, cells = _apart(block, text, len(table.header))
            mark = mark or _mark_in("\t".join(cells), table.name, table.separator != ",")
            if (found := _plain_rows(cells, mark, len(names))) is not None:
                break
        else:
            found = parse("\t".join(cells), mark, partial(_place, table, block, names))
        start, filled = filled, _allowed(table, filled + len(block), names)
        if filled > len(values):
            values.resize((filled, len(names)), refcheck=False)
        values[start:filled] = found[: len(block) * len(names)].reshape(-1, len(names))
        for position, column in zip(text, words, strict=True):
            labels[position] += split("\t".join(column)) if column else []
    values.resize((filled, len(names)), refcheck=False)
    return Parsed(values, names, labels)


def _allowed(table: TextTable, rows: float, names: list[str]) -> int:
    check("values", rows * len(names), table.name)
    check("rows", rows, table.name)
    return int(rows)


def _apart(block: list[Row], text: list[int], width: int) -> tuple[list[Sequence[str]], list[str]]:
    """The columns at ``text``, and each row's other cells; neither, if a row is out of step."""
    pieces = min(text[-1] + 2, width)
    rows = [row.split("\t", text[-1] + 1) for _, row in block]
    if set(map(len, rows)) != {pieces}:
        return [() for _ in text], []
    columns = list(zip(*rows, strict=True))
    rest = [column for position, column in enumerate(columns) if position not in text]
    return [columns[position] for position in text], list(map("\t".join, zip(*rest, strict=True)))


def _plain_rows(rows: list[str], mark: Mark | None, width: int) -> np.ndarray | None:
    """Rows of ``width`` short numbers and no blanks, on which NumPy is quicker than pandas."""
    if mark == "," or not rows or len(rows[-1]) > 14 * width or not all(rows):
        return None
    kind = float if mark or any("N" in row for row in rows) else int
    with suppress(ValueError):
        filled = [row.replace("NA", "nan") if "N" in row else row for row in rows]
        values = np.loadtxt(filled, kind, delimiter="\t", comments=None, ndmin=2)
        return values.ravel() if values.shape == (len(rows), width) else None
    return None


def _place(table: TextTable, block: list[Row], names: list[str], position: int) -> str:
    row, column = divmod(position, len(names))
    return f"{table.name}, line {block[row][0]}, column {names[column]}"


def _mark_in(cells: str, name: object, points_group: bool) -> Mark | None:
    """``decimal_mark`` of tab-separated cells, without a look at each if they have no comma."""
    if "," not in cells and ("." not in cells or not points_group or _DECIMALS.search(cells)):
        return "." if "." in cells else None
    return decimal_mark(cells.split("\t"), name, points_group=points_group)


def parse(cells: str, mark: Mark | None, where: Callable[[int], str]) -> np.ndarray:
    """Tab-separated cells as floats. ``where`` names the cell at a position, for a message."""
    if mark != "," or "." not in cells:
        # As one long column, which spares the work per column. The 0.0 rules out True and False.
        plain = f"0.0\t{cells.replace(',', '.') if mark == ',' else cells}\t".encode()
        form = {"sep": "\0", "lineterminator": "\t", "quoting": csv.QUOTE_NONE, "header": None}
        with suppress(ValueError):
            column = pd.read_csv(
                io.BytesIO(plain), dtype=float, skip_blank_lines=False, low_memory=False, **form
            )
            return column[0].to_numpy()[1:]
    codes, spelled = pd.factorize(np.array(cells.split("\t"), object))
    return parsed(spelled.tolist(), codes, mark, where, MEND)


def parse_column(cells: pd.Series, decimal: str | None, name: object, column: str) -> np.ndarray:
    """One column of the file ``name`` as floats. Among counts, 1.130 may be over a thousand."""
    if cells.dtype.kind in "fiu":
        values = numbers(cells)
        return np.where(np.isnan(values), np.nan, values)  # NumPy's fmax trips on R's kind of NaN
    text = "\t".join(str(cell).replace("\t", " ") for cell in cells.tolist())
    mark = MARKS[decimal] or _mark_in(text, name, named(column, MEASURES["counts"]))
    return parse(text, mark, lambda row: f"{name}, column {column}, row {row + 1}")[: len(cells)]
