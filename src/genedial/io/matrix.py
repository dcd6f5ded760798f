"""Read a wide table of text into a matrix of numbers and its columns of labels."""

import os
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import islice

import numpy as np
import pandas as pd

from genedial.errors import InputError
from genedial.io import numbers
from genedial.io.decimals import LONGEST
from genedial.io.grid import Grid, split
from genedial.io.limits import check

BLOCK = 30_000  # cells parsed at once: few enough to stay in the processor's cache
THREADS = min(4, os.cpu_count() or 1)


@dataclass(frozen=True)
class Matrix:
    """A table's numbers (rows × ``names``), and its other columns' cells by their position."""

    values: np.ndarray
    names: list[str]
    labels: dict[int, list[str]]

    def frame(self) -> pd.DataFrame:
        """The table turned on its side, with no copy: its first column names its columns."""
        return pd.DataFrame(self.values.T, self.names, self.labels[0], copy=False)


def read_matrix(grid: Grid, text: list[int], size: float, mark: numbers.Mark | None) -> Matrix:
    """Read the rows of ``grid``, whose columns at the positions ``text`` are not numbers.

    ``size`` is the file's, in bytes.
    """
    header = grid.header
    names = [header[i] for i in sorted(set(range(len(header))) - set(text))]
    if not names:
        raise InputError(f"{grid.name} has no column of numbers. Is it an expression table?")
    expected = 0.0
    if grid.top:
        expected = size * len(grid.top) / sum(len("\t".join(row)) + 1 for row in grid.top)
        check("values", expected * len(names), grid.name)
        check("rows", expected, grid.name)
    labels: list[list[str]] = [[] for _ in text]
    values, filled = np.empty(int(expected * len(names))), 0
    for block in _in_threads(_jobs(grid, text, names, mark, labels)):
        filled += len(block)
        check("values", filled, grid.name)
        check("rows", filled / len(names), grid.name)
        if filled > len(values):
            values.resize(filled, refcheck=False)  # grows in place: no second copy
        values[filled - len(block) : filled] = block
    values.resize(filled, refcheck=False)
    columns = {
        position: split("\t".join(cells)) if cells else []
        for position, cells in zip(text, labels, strict=True)
    }
    return Matrix(values.reshape(-1, len(names)), names, columns)


def _jobs(
    grid: Grid,
    text: list[int],
    names: list[str],
    mark: numbers.Mark | None,
    labels: list[list[str]],
) -> Iterator[Callable[[], np.ndarray]]:
    """A call that parses each block of rows. The other columns' cells go to ``labels``."""
    rows, splits = grid.rows(), max(text) + 1
    # Numbers that are too long to be plain go to pandas, which does better with larger blocks.
    long = grid.top and len("".join(grid.top[0])) > LONGEST * len(grid.header)
    while block := list(islice(rows, 1 + BLOCK * (5 if long else 1) // len(names))):
        numeric = [cell for _, row in block for cell in row.split("\t", splits)]
        step = len(numeric) // len(block)
        for position, cells in zip(reversed(text), reversed(labels), strict=True):
            cells += numeric[position::step]
            del numeric[position::step]
            step -= 1
        joined = "\t".join(numeric)
        mark = mark or numbers.decimal_mark(joined, grid.name, points_group=grid.separator != ",")
        where = partial(_where, grid.name, [number for number, _ in block], names)
        yield partial(numbers.parse, joined, mark, where)


def _where(name: object, lines: list[int], names: list[str], position: int) -> str:
    row, column = divmod(position, len(names))
    return f"{name}, line {lines[row]}, column {names[column]}"


def _in_threads(jobs: Iterator[Callable[[], np.ndarray]]) -> Iterator[np.ndarray]:
    """The jobs' results in order, with only a few under way at a time."""
    with ThreadPoolExecutor(THREADS) as pool:
        pending: deque[Future[np.ndarray]] = deque()
        for job in jobs:
            pending.append(pool.submit(job))
            if len(pending) > THREADS:
                yield pending.popleft().result()
        for future in pending:
            yield future.result()
