"""Read a wide table of text into a matrix of numbers and its columns of labels."""

from dataclasses import dataclass
from functools import partial
from itertools import islice

import numpy as np

from genedial.data.cells import MARKS
from genedial.errors import InputError
from genedial.io.source.limits import check
from genedial.io.table.numbers import mark_in, parse, suit_numpy
from genedial.io.table.text import TextTable, split

BLOCK = 10_000  # cells parsed at once: NumPy does best in the cache, and pandas with ten times more


@dataclass(frozen=True)
class Parsed:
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
    check("values", expected * len(names), table.name)
    check("rows", expected, table.name)
    labels: dict[int, list[str]] = {position: [] for position in text}
    # Room that is never filled costs no memory, while growing may need a second copy.
    values, filled, rows = np.empty(int(1.2 * expected * len(names))), 0, table.rows()
    mark = MARKS[decimal]
    step = 1 + BLOCK // len(names)
    while block := list(islice(rows, step)):
        cells = _numeric_part([row for _, row in block], labels)
        mark = mark or mark_in(cells, table.name, points_group=table.separator != ",")
        step = 1 + BLOCK * (1 if suit_numpy(cells) else 10) // len(names)
        start, filled = filled, filled + len(block) * len(names)
        check("values", filled, table.name)
        check("rows", filled / len(names), table.name)
        if filled > len(values):
            values.resize(filled, refcheck=False)
        values[start:filled] = parse(cells, mark, partial(_place, table, block, names))
    values.resize(filled, refcheck=False)
    labels = {at: split("\t".join(cells)) if cells else [] for at, cells in labels.items()}
    return Parsed(values.reshape(-1, len(names)), names, labels)


def _numeric_part(rows: list[str], labels: dict[int, list[str]]) -> str:
    """The rows' numbers as one run of cells. Their other cells are added to ``labels``."""
    splits = max(labels) + 1
    cells = [cell for row in rows for cell in row.split("\t", splits)]
    for position in reversed(labels):
        column = slice(position, None, len(cells) // len(rows))
        labels[position] += cells[column]
        del cells[column]
    return "\t".join(cells)


def _place(table: TextTable, block: list[tuple[int, str]], names: list[str], position: int) -> str:
    row, column = divmod(position, len(names))
    return f"{table.name}, line {block[row][0]}, column {names[column]}"
