"""The columns of a table that a person typed: finding them, tidying them and filtering by them."""

from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any, TypeAlias
from unicodedata import normalize

import numpy as np
import pandas as pd

from genedial.errors import InputError, listing

Table: TypeAlias = pd.DataFrame | Mapping[str, Any]
_MOST_LABELS = 50_000  # a column with more holds identifiers that no person typed


def spelling(table: Table, name: str) -> str | None:
    """The table's own spelling of a column's name, in any letter case; None if it has none."""
    if name in table:
        return name
    key = str(name).strip().casefold()
    found = [column for column in table if str(column).strip().casefold() == key]
    if len(found) > 1:
        raise InputError(f"More than one column could be {name!r}: {listing(found)}.")
    return found[0] if found else None


def find_column(table: Table, name: str) -> str:
    """``spelling``, for a column that must be there."""
    if (found := spelling(table, name)) is None:
        raise InputError(f"There is no column {name!r}; the columns are {listing(table, 15)}.")
    return found


def as_list(names: Iterable[str] | None) -> list[str]:
    """One name, several or none, as a list."""
    return [names] if isinstance(names, str) else [] if names is None else list(names)


def as_text(cells: pd.Series | pd.Index | np.ndarray) -> np.ndarray:
    """Cells as text without stray spaces, and None where blank.

    A blank makes pandas read whole numbers as floats, so 7.0 is written 7.
    """
    listed = cells.tolist()
    with suppress(TypeError):  # a column that is all text needs no test of each cell
        return np.array([text or None for text in map(str.strip, listed)], object)
    return np.array(list(map(_written, listed)), object)


def _written(cell: object) -> str | None:
    if isinstance(cell, str):
        return cell.strip() or None
    if isinstance(cell, float):
        return None if cell != cell else str(cell).removesuffix(".0")
    return str(cell) if isinstance(cell, int) or pd.isna(cell) is not True else None


def loose(text: str) -> str:
    """What a label's spellings share: no letter case, wide letters or closing full stop."""
    return normalize("NFKC", text).casefold().removesuffix(".")


def respellings(cells: Iterable[object]) -> dict[str, str]:
    """For labels typed in several ways, such as ``WT`` and ``wt``: each one's commonest form.

    Labels of one letter, such as the genotypes ``AA``, ``Aa`` and ``aa``, stay apart.
    """
    counts = Counter(cell for cell in cells if isinstance(cell, str))
    commonest: dict[str, str] = {}
    found = {}
    for label, _ in counts.most_common() if len(counts) <= _MOST_LABELS else ():
        if commonest.setdefault(key := loose(label), label) != label and len(set(key)) > 1:
            found[label] = commonest[key]
    return found


def has(table: pd.DataFrame, column: str, allowed: object) -> np.ndarray:
    """Which rows have this value, or one of these values, in a column.

    A value that is not there as spelled is sought in any letter case, then as a number.
    """
    codes, cells = pd.factorize(table[find_column(table, column)])
    present = pd.Series(as_text(cells), dtype=object)
    many = isinstance(allowed, Iterable) and not isinstance(allowed, str)
    chosen = np.zeros(len(present) + 1, bool)  # the last is for blanks
    for value in as_text(pd.Index([*allowed] if many else [allowed], object)):  # type: ignore[misc]
        found = present == value
        if value and not found.any():
            found = present.str.casefold() == value.casefold()
        if value and not found.any():
            found = pd.to_numeric(present, errors="coerce") == pd.to_numeric(value, errors="coerce")
        if not found.any():
            raise InputError(f"No {column} is {value}; it has {listing(present) or 'no values'}.")
        chosen[:-1] |= found.to_numpy()
    return chosen[codes]


def meeting(table: pd.DataFrame, conditions: Mapping[str, object]) -> np.ndarray:
    """Which rows meet every condition. A column's name that ends in ``!`` negates its own."""
    keep = np.ones(len(table), bool)
    for column, allowed in conditions.items():
        keep &= has(table, column.removesuffix("!").strip(), allowed) != column.endswith("!")
    if not keep.any():
        named = listing(column.removesuffix("!") for column in conditions)
        raise InputError(f"No sample meets the conditions on {named} at once.")
    return keep
