"""One cell of text, in any table: whether it is missing, and which number it is."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable
from typing import Literal

import numpy as np
import pandas as pd

from genedial.errors import InputError

Mark = Literal[".", ","]
MARKS: dict[str | None, Mark | None] = {"point": ".", "comma": ",", None: None}
MISSING = frozenset(
    {"", "-", "--", "---", "'--", ".", "?", "na", "n/a", "n.a.", "nan", "-nan", "<na>", "nat"}
    | {"null", "none", "nd", "n.d.", "undetermined", "undet.", "no ct", "no cq"}
    | {"#n/a", "#div/0!", "#value!", "#num!", "#ref!", "#name?", "#null!"}
    | {"unknown", "missing", "not available", "not reported", "not evaluated", "not applicable"}
)
MEND = "Mend it or leave it blank."
_NUMBER = re.compile(r"[-+−]?(([.,]?\d)[\d.,\s'’]*([eE][-+]?\d+)?|(?i:inf(inity)?))")
_PLAIN = re.compile(r"[-+]?((\d{1,99}(\.\d*)?|\.\d+)(e(-\d?|\+?0?)\d\d?)?|inf(inity)?)", re.ASCII)
_GROUPED = r"[-+−]?[1-9]\d{{0,2}}({0}\d{{3}})+"


def is_missing(cell: str) -> bool:
    """Whether a cell says that it has no value, as ``NA`` or TCGA's ``[Not Available]`` does."""
    return cell.strip().lower().strip("[]") in MISSING


def is_number(cell: str) -> bool:
    """Whether a cell is a number in some spelling."""
    return _NUMBER.fullmatch(cell) is not None


def is_text(cell: str) -> bool:
    """Whether a cell is neither a number nor missing."""
    return not is_number(cell) and not is_missing(cell)


def decimal_mark(cells: Iterable[str], name: object, *, points_group: bool = False) -> Mark | None:
    """The decimal mark that the cells show, or None if they have neither.

    ``1,234`` may be either kind of number. With ``points_group`` so may ``1.234`` beside ``567``,
    as a spreadsheet writes counts where the comma is the decimal mark.
    """
    numbers = [cell for cell in map(str.strip, cells) if is_number(cell)]
    marked = [number for number in numbers if "," in number or "." in number]
    if shown := Counter(filter(None, map(_mark_shown, marked))):
        return shown.most_common()[0][0]
    ambiguity = next((number for number in marked if "," in number), None)
    if marked and points_group and any(re.fullmatch(r"\d{3}", number) for number in numbers):
        ambiguity = ambiguity or marked[0]
    if ambiguity:
        raise InputError(
            f"In {name}, {ambiguity} could have decimals or thousands. "
            'Give the decimal mark: `decimal="point"` or `decimal="comma"`.'
        )
    return "." if marked else None


def _mark_shown(number: str) -> Mark | None:
    """The last mark in a number, unless it could be between thousands."""
    last: Mark = "," if number.rfind(",") > number.rfind(".") else "."
    return None if re.fullmatch(_GROUPED.format(re.escape(last)), number) else last


def number(cell: str, mark: Mark | None = None) -> float | None:
    """A cell's number; NaN if it is missing, and None if it is neither."""
    cell = unicodedata.normalize("NFKC", cell).strip().replace("−", "-").lower()
    if is_missing(cell):
        return np.nan
    whole, _, fraction = cell.partition(mark or ".")
    if re.fullmatch(_GROUPED.format("[ '’.,]"), whole):
        whole = re.sub("[ '’.,]", "", whole)
    if mark == "," and "." in whole:
        return None
    cell = f"{whole}.{fraction}" if fraction else whole
    return float(cell) if _PLAIN.fullmatch(cell) else None


def numbers(
    column: pd.Series,
    mark: Mark | None = None,
    *,
    points_group: bool = False,
    advice: str = MEND,
) -> np.ndarray:
    """A column as floats, reading each distinct cell once. Any other text is refused."""
    if column.dtype.kind in "fiu":
        return column.to_numpy(np.float64, na_value=np.nan)
    codes, cells = pd.factorize(column)
    texts = list(map(str, cells))
    mark = mark or decimal_mark(texts, column.name, points_group=points_group)
    whose = f"The {column.name} of "
    return parsed(texts, codes, mark, lambda row: f"{whose}{column.index[row]}", advice)


def parsed(
    texts: list[str], codes: np.ndarray, mark: Mark | None, at: Callable[[int], str], advice: str
) -> np.ndarray:
    """The numbers of ``texts[codes]``, NaN for −1. ``at`` names a cell that is not one."""
    values = [number(text, mark) for text in texts]
    if None in values:
        text = texts[wrong := values.index(None)].strip()
        hint = f", as the decimal mark is {mark or '.'!r}" if is_number(text) else ""
        place = at(int((codes == wrong).argmax()))
        raise InputError(f"{place}, {text[:40]!r}, is not a number{hint}. {advice}")
    return np.array([*values, np.nan])[codes]
