"""Cells of text as numbers: decimal commas, grouped digits and the words for a missing value."""

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Literal

import numpy as np
import pandas as pd

from genedial.errors import InputError
from genedial.io.decimals import LONGEST, parse_plain

Mark = Literal[".", ","]
MISSING = frozenset(
    {"", "-", "--", ".", "na", "n/a", "nan", "-nan", "<na>", "null", "none", "nd", "n.d."}
    | {"undetermined", "undet.", "no ct", "no cq", "#n/a", "#div/0!", "#value!", "#num!"}
)
_BLANKS = ["", "NA", "NaN", "nan", "null"]  # the usual ones, which need no tidying
_NUMBER = re.compile(r"[-+−]?(([.,]?\d)[\d.,\s'’]*([eE][-+]?\d+)?|(?i:inf(inity)?))")
_PLAIN = re.compile(r"[-+]?((\d{1,99}(\.\d*)?|\.\d+)(e(-\d?|\+?0?)\d\d?)?|inf(inity)?)", re.ASCII)
_DECIMALS = re.compile(r"\.(\d\d?(\t|$)|\d{4})")
_GROUPED = r"[-+−]?[1-9]\d{{0,2}}({0}\d{{3}})+"


def is_number(cell: str) -> bool:
    """Whether a cell is a number in some spelling."""
    return _NUMBER.fullmatch(cell) is not None


def is_text(cell: str) -> bool:
    """Whether a cell is neither a number nor missing."""
    return not is_number(cell) and cell.lower() not in MISSING


def decimal_mark(cells: str, name: object, *, points_group: bool = False) -> Mark | None:
    """The decimal mark that tab-separated cells show, or None if they have neither.

    ``1,234`` may be either kind of number. With ``points_group`` so may ``1.234`` beside ``567``,
    as a spreadsheet writes counts where the comma is the decimal mark.
    """
    if "," not in cells and ("." not in cells or not points_group or _DECIMALS.search(cells)):
        return "." if "." in cells else None
    numbers = [cell for cell in map(str.strip, cells.split("\t")) if is_number(cell)]
    shown = Counter(filter(None, map(_mark_shown, numbers)))
    if shown:
        return shown.most_common()[0][0]
    doubt = next((number for number in numbers if "," in number), None)
    if doubt is None and points_group and any(re.fullmatch(r"\d{3}", n) for n in numbers):
        doubt = next((number for number in numbers if "." in number), None)
    if doubt:
        raise InputError(
            f"In {name}, {doubt} could have decimals or thousands. "
            "Give the decimal mark: --decimal point or --decimal comma."
        )
    return "." if "." in cells else None


def _mark_shown(number: str) -> Mark | None:
    """The last mark in a number, unless it could be between thousands."""
    last: Mark = "," if number.rfind(",") > number.rfind(".") else "."
    if last not in number or re.fullmatch(_GROUPED.format(re.escape(last)), number):
        return None
    return last


def parse(cells: str, mark: Mark | None, where: Callable[[int], str]) -> np.ndarray:
    """Tab-separated cells as floats. ``where`` names the cell at a position, for a message.

    Only the cells that are not plain decimals take the slower, more forgiving way.
    """
    if cells.count("\t", 0, 2000) * (LONGEST + 1) < min(len(cells), 2000):
        return parse_any(cells, mark, where)  # most are too long
    text = cells.encode()
    values, others, edges = parse_plain(text, mark or ".")
    if 3 * len(others) > len(values):
        return parse_any(cells, mark, where)
    if len(others):
        spans = zip(edges[others].tolist(), edges[others + 1].tolist(), strict=True)
        rest = b"\t".join([text[start : stop - 1] for start, stop in spans]).decode()
        values[others] = parse_any(rest, mark, lambda position: where(int(others[position])))
    return values


def parse_any(cells: str, mark: Mark | None, where: Callable[[int], str]) -> np.ndarray:
    """``parse`` for numbers in any spelling: pandas reads them, once tidied if need be."""
    if mark != "," or "." not in cells:
        values = _floats(cells.replace(",", ".") if mark == "," else cells)
        if values is not None:
            return values
    spelled = cells.split("\t")
    plain = {cell: _tidy(cell, mark or ".") for cell in set(spelled)}
    values = _floats("\t".join([plain[cell] for cell in spelled]))
    if values is not None:
        return values
    position = next(i for i, cell in enumerate(spelled) if plain[cell] == "?")
    cell = spelled[position].strip()
    hint = f", as other cells have {mark or '.'!r} as their decimal mark" if is_number(cell) else ""
    raise InputError(
        f"{where(position)}: {cell[:40]!r} is not a number{hint}. Mend it or leave it blank."
    )


def parse_column(
    cells: Sequence[str] | pd.Series, mark: Mark | None, name: object, column: str
) -> np.ndarray:
    """One column of the file ``name`` as floats."""
    text = "\t".join(cell.replace("\t", " ") for cell in cells)
    mark = mark or decimal_mark(text, name)
    return parse(text, mark, lambda row: f"{name}, column {column}, row {row + 1}")[: len(cells)]


def _floats(cells: str) -> np.ndarray | None:
    """Read the cells as one long column, which spares pandas its work per column."""
    column = pd.read_csv(
        io.BytesIO(f"0.0\t{cells}\t".encode()),  # the 0.0 rules out integers, True and False
        sep="\0",
        lineterminator="\t",
        quoting=csv.QUOTE_NONE,
        names=["value"],
        na_values=_BLANKS,
        keep_default_na=False,
        skip_blank_lines=False,
        low_memory=False,
    )["value"]
    return column.to_numpy(np.float64)[1:] if column.dtype.kind == "f" else None


def _tidy(cell: str, mark: str) -> str:
    """A cell as a plain number, blank if it is missing, or ``?``."""
    cell = unicodedata.normalize("NFKC", cell).strip().replace("−", "-").lower()
    if cell in MISSING:
        return ""
    whole, _, fraction = cell.partition(mark)
    if re.fullmatch(_GROUPED.format("[ '’.,]"), whole):
        whole = re.sub("[ '’.,]", "", whole)
    if mark == "," and "." in whole:
        return "?"
    cell = f"{whole}.{fraction}" if fraction else whole
    return cell if _PLAIN.fullmatch(cell) else "?"
