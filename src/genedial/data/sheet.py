"""The sample sheet: finding each sample's row in it, and filling in the standard columns."""

import re
from typing import Any

import numpy as np
import pandas as pd

from genedial.data import design
from genedial.data.columns import as_text, find_column, respellings, spelling, tidied
from genedial.data.times import Times, read_times, refuse_unread
from genedial.data.units import named_unit, spelled_unit
from genedial.errors import InputError, listing

STANDARD = ("time", "subject", "series", "study")
_MAYBE_TIMES = re.compile(r"(?<![a-z])(time|hours?(?![a-z])|zt(?![a-z]))", re.IGNORECASE)
_HOURS = re.compile(r"zt|hours?|(zeitgeber|circadian|clock)[ _.]?time|time[ _.]?of[ _.]?day", re.I)


def complete(
    sheet: pd.DataFrame | None, names: pd.Index, *, time_column: str | None, study: str
) -> tuple[dict[str, Any], list[str]]:
    """A Dataset's fields about these samples, with the standard columns filled in; and notes."""
    notes: list[str] = []
    table = pd.DataFrame(index=names) if sheet is None else _rows(_headed(sheet), names, notes)
    _respell(table, notes)
    name = find_column(table, time_column) if time_column else _time_column(table, notes)
    times = _times(table, name, bool(time_column), notes)
    unit = spelled_unit(table[name]) if times.in_hours else named_unit(name)
    zeitgeber = _zeitgeber([name, *table[name][:100]]) if name in table else None
    given = {name for name in STANDARD if name in table and table[name].notna().any()}
    given = given - {"time"} if np.isnan(times.hours).all() else given | {"time"}
    design.fill(table, times, given, study, notes)
    about = {"samples": table, "defaulted": frozenset(STANDARD) - given, "zeitgeber": zeitgeber}
    clock = {"in_hours": times.in_hours, "on_clock": bool(times.on_clock.any())}
    return {**about, **clock, "time_column": name, "time_unit": unit}, notes


def mentions(sheet: pd.DataFrame, name: str) -> bool:
    """Whether a name is in the sheet's index or first column, or in its ``sample`` column."""
    places = [sheet.index, sheet.iloc[:, 0], sheet.get(spelling(sheet, "sample"))]
    return any(np.any(cells == name) for cells in places)


def _headed(sheet: pd.DataFrame) -> pd.DataFrame:
    """The sheet with the headers that mean something to us in lower case."""
    if not isinstance(sheet, pd.DataFrame):
        raise InputError(f"The sample sheet must be a DataFrame, not {type(sheet).__name__}.")
    sheet = sheet.copy(deep=False)
    sheet.columns = pd.Index([str(name).strip() for name in sheet.columns])
    if sheet.columns.has_duplicates:
        twice = sheet.columns[sheet.columns.duplicated()].unique()
        raise InputError(f"The sample sheet has more than one column named {listing(twice)}.")
    ours = {spelling(sheet, name): name for name in ("sample", "condition", "date", *STANDARD)}
    sheet.columns = pd.Index([ours.get(name, name) for name in sheet.columns])
    return sheet


def _rows(sheet: pd.DataFrame, names: pd.Index, notes: list[str]) -> pd.DataFrame:
    """Each sample's row, found by name."""
    key, listed = _sample_names(sheet, names)
    if key not in (None, "sample"):
        notes.append(f"Samples were matched to the sheet by its column {key!r}.")
    if not listed.equals(names):
        used = listed.isin(names)
        sheet, listed = sheet[used], listed[used]
        if listed.has_duplicates:
            twice = listed[listed.duplicated()].unique()
            raise InputError(f"The sample sheet lists {listing(twice)} more than once.")
        sheet = sheet.iloc[listed.get_indexer(names)]
    # A single cell's obs has a `sample` column too, for the sample that the cell came from.
    columns = {
        "sample_label" if name == "sample" else name: tidied(column).array
        for name, column in sheet.items()
        if not name == key == "sample"
    }
    return pd.DataFrame(columns, index=names)


def _respell(table: pd.DataFrame, notes: list[str]) -> None:
    """A slip of the shift key must not split a group or a time course."""
    for name, column in table.items():
        if forms := respellings(column):
            table[name] = column.replace(forms)
            changes = listing(f"{typed!r} as {usual!r}" for typed, usual in forms.items())
            notes.append(f"In the column {name}, read {changes}.")


def _sample_names(sheet: pd.DataFrame, names: pd.Index) -> tuple[str | None, pd.Index]:
    """The column that names the samples (None for the index), and the names in it."""
    keys = [
        *(["sample"] if "sample" in sheet else []),
        None,
        *sheet.columns.drop("sample", "ignore"),
    ]
    tried = []
    for key in keys:
        listed = pd.Index(as_text(sheet.index if key is None else sheet[key]), names.dtype)
        found = np.ones(1, bool) if listed.equals(names) else names.isin(listed)
        # Row numbers are no names: they would pair samples 0, 1, 2 with rows in any order.
        numbered = key is None and isinstance(sheet.index, pd.RangeIndex)
        if found.all() and not (numbered and len(listed) != len(names)):
            return key, listed
        if not numbered:
            tried.append((found, listed))
        if key == "sample" and found.any():
            break
    folded = {name.casefold(): name for name in names}
    for key in keys if len(folded) == len(names) else ():
        cells = as_text(sheet.index if key is None else sheet[key])
        listed = pd.Index([cell and folded.get(cell.casefold()) for cell in cells], names.dtype)
        if names.isin(listed).all() and not names.str.isdigit().all():
            return key, listed
    found, listed = max(tried, key=lambda pair: pair[0].sum(), default=(names.isin([]), names[:0]))
    hint = "" if found.any() else f" It lists {listing(listed.dropna(), 3) or 'no samples'}."
    raise InputError(f"The sample sheet has no row for {listing(names[~found])}.{hint}")


def _time_column(table: pd.DataFrame, notes: list[str]) -> str:
    """``time``, or else the one column whose header can mean nothing else, as ``Time (h)``."""
    likely = [
        name
        for name, cells in table.items()
        if _HOURS.fullmatch(name)
        or (re.match(r"time[^a-z]+[a-z]+\W*$", name, re.I) and named_unit(name))
        # Bare numbers may only count the time points, or be a qPCR's cycles.
        or (re.fullmatch(r"time[ _.]?point|ct", name, re.I) and _are_spelled(cells))
    ]
    if "time" in table:
        return "time"
    if len(likely) != 1:
        if maybe := [repr(name) for name in table.columns if _MAYBE_TIMES.search(name)]:
            notes.append(
                f"The samples count as untimed. If {listing(maybe, 3)} holds their times, name it "
                "with `time_column=`."
            )
        return "time"
    notes.append(f"The times are those of the column {likely[0]!r}.")
    return likely[0]


def _are_spelled(cells: pd.Series) -> bool:
    times = read_times(cells)
    return times.in_hours and not times.unread.any()


def _zeitgeber(cells: list[object]) -> str | None:
    found = re.search(r"(?<![a-z])[zc]t(?![a-z])", " ".join(map(str, cells)), re.IGNORECASE)
    return found[0].upper() if found else None


def _times(table: pd.DataFrame, name: str, asked: bool, notes: list[str]) -> Times:
    """Read the times, and set aside a ``time`` column that does not hold them."""
    column = table[name] if name in table else pd.Series(np.full(len(table), np.nan))
    times = read_times(column)
    # A column of words such as "before" and "after" should not stop work that needs no times.
    labels = not asked and times.unread.any() and np.isnan(times.hours).all()
    if labels:
        example = str(column[times.unread].iloc[0])
        notes.append(
            f"The time column holds labels such as {example!r}, not times, so the samples count "
            "as untimed. Name a column of times with `time_column=`."
        )
    else:
        refuse_unread(column, times)
        if np.isnan(times.hours).all() and not np.isnan(times.day).all():
            notes.append(
                "The times are dates with no time of day, so the samples count as untimed."
            )
    if "time" in table and (labels or name != "time"):
        table["time_label"] = table["time"]
    return times
