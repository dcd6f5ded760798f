"""Many cells as numbers at once. ``data.cells`` says what a cell means; this only adds speed."""

import csv
import io
import re
from collections.abc import Callable
from contextlib import suppress

import numpy as np
import pandas as pd

from genedial.data.cells import MARKS, MEND, Mark, decimal_mark, numbers, parsed

_DECIMALS = re.compile(r"\.(\d\d?(\t|$)|\d{4})")


def mark_in(cells: str, name: object, *, points_group: bool) -> Mark | None:
    """``decimal_mark`` of tab-separated cells, without a look at each if they have no comma."""
    if "," not in cells and ("." not in cells or not points_group or _DECIMALS.search(cells)):
        return "." if "." in cells else None
    return decimal_mark(cells.split("\t"), name, points_group=points_group)


def parse(cells: str, mark: Mark | None, where: Callable[[int], str]) -> np.ndarray:
    """Tab-separated cells as floats. ``where`` names the cell at a position, for a message."""
    if mark != "," or "." not in cells:
        with suppress(ValueError):
            return _plain(cells.replace(",", ".") if mark == "," else cells)
    codes, spelled = pd.factorize(np.array(cells.split("\t"), object))
    return parsed(spelled.tolist(), codes, mark, where, MEND)


def parse_column(cells: pd.Series, decimal: str | None, name: object, column: str) -> np.ndarray:
    """One column of the file ``name`` as floats."""
    if cells.dtype.kind in "fiu":
        values = numbers(cells)
        return np.where(np.isnan(values), np.nan, values)  # NumPy's fmax trips on R's kind of NaN
    text = "\t".join(str(cell).replace("\t", " ") for cell in cells.tolist())
    mark = MARKS[decimal] or mark_in(text, name, points_group=False)
    return parse(text, mark, lambda row: f"{name}, column {column}, row {row + 1}")[: len(cells)]


def suit_numpy(cells: str) -> bool:
    """NumPy is quicker than pandas on short numbers, but it takes no blanks."""
    return cells.count("\t", 0, 2000) > 2000 / 14 and "\t\t" not in cells[:20_000]


def _plain(cells: str) -> np.ndarray:
    """Plain numbers and the usual blanks, as one long column, which spares the work per column."""
    if suit_numpy(cells):
        kind = float if "." in cells or "N" in cells else int
        filled = cells.replace("NA", "nan") if "N" in cells else cells
        with suppress(ValueError):
            values = np.loadtxt([filled], kind, delimiter="\t", comments=None)
            return values.astype(float, copy=False)
    column = pd.read_csv(
        io.BytesIO(f"0.0\t{cells}\t".encode()),  # the 0.0 rules out True and False
        sep="\0",
        lineterminator="\t",
        quoting=csv.QUOTE_NONE,
        names=["value"],
        dtype=float,
        skip_blank_lines=False,
        low_memory=False,
    )
    return column["value"].to_numpy()[1:]
