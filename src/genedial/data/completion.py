"""Complete a user's sample sheet: find each sample's row, and the columns that we need."""

import re
from typing import Any

import numpy as np
import pandas as pd

from genedial.data.columns import as_text, find_column, respellings, spelling
from genedial.data.design import standard_columns
from genedial.data.sheet import Sheet
from genedial.data.times import read_times, refuse_unread
from genedial.data.titles import PERSON, TISSUE, find, named
from genedial.data.units import named_unit, spelled_unit
from genedial.errors import InputError, listing
from genedial.stats.groups import combined

STANDARD = ("time", "subject", "series", "study")
_MAYBE_TIMES = re.compile(r"(?<![a-z])(time|(hours?|hrs?|zt|ct|tod)(?![a-z]))", re.IGNORECASE)
_UNIT = "(h|hrs?|hours?|min|minutes|s|seconds|d|days)"
_TAKING = "(sampl(e|ing)|collection|harvest(ing)?|sacrifice|draw)"
# Hours since a meal, a diagnosis or death are not the hour of the sample.
_START = (
    "(dawn|sunrise|lights?on(set)?|midnight|dex(amethasone)?|serum(shock)?|forskolin"
    "|sync(h|hroni[sz]ation)?)(treatment|pulse)?"
)
_HOURS = f"(zt|hours?|hrs?|timech1|(zeitgeber|circadian|clock)time|timeofday)({_UNIT}|zt|ct|ch1)?"
_HOURS += f"|time(point)?(in)?({_UNIT}|zt|ct)"
_IF_READABLE = f"((time|{_UNIT})(after|post|since|from){_START}|{_TAKING}time|timeof{_TAKING})"
_ONLY_DATES = "The times are dates with no time of day, so the samples count as untimed."
Columns = dict[str, Any]


def complete(
    sheet: pd.DataFrame | None, names: pd.Index, *, time_column: str | None, study: str
) -> Sheet:
    """The sheet of these samples, in their order, with the standard columns filled in."""
    notes: list[str] = []
    table = {} if sheet is None else _rows(sheet, names, notes)
    name = find_column(table, time_column) if time_column else _time_column(table, notes)
    column = pd.Series(table.get(name, np.nan), names, name=name)
    times = read_times(column)
    untimed = np.isnan(times.hours).all()
    if untimed and times.unread.any() and not time_column:  # "before" stops no untimed work
        notes.append(
            f"The time column holds labels such as {str(column[times.unread].iloc[0])!r}, not "
            "times, so the samples count as untimed. Name a column of times with `time_column=`."
        )
    else:
        refuse_unread(column, times)
        if untimed and not np.isnan(times.day).all():
            notes.append(_ONLY_DATES)
    if "time" in table and (name != "time" or times.unread.any()):
        table["time_label"] = table["time"]
    if "subject" not in table and (people := _subject_column(table, notes)):
        table["subject"] = table[people]
    if not spelling(table, "tissue") and (organs := find(table, TISSUE)):
        table["tissue"] = table[organs]
    given = {key for key in STANDARD[1:] if key in table and not pd.isna(table[key]).all()}
    given |= set() if untimed else {"time"}
    studies = as_text(table["study"]) if "study" in given else np.full(len(names), None)
    studies[pd.isna(studies)] = study
    made = standard_columns({**table, "study": studies}, names, times, given, notes)
    spelled = " ".join(map(str, [name, *table.get(name, [])[:100]]))
    zeitgeber = re.search(r"(?<![a-z])[zc]t(?![a-z])", spelled, re.IGNORECASE)
    return Sheet(
        samples=pd.DataFrame(table | dict.fromkeys(STANDARD) | made | {"study": studies}, names),
        defaulted=frozenset(STANDARD) - given,
        notes=tuple(notes),
        in_hours=times.in_hours,
        on_clock=bool(times.on_clock.any()),
        time_column=name,
        time_unit=spelled_unit(column) if times.in_hours else named_unit(name),
        zeitgeber=zeitgeber[0].upper() if zeitgeber else None,
    )


def _rows(sheet: pd.DataFrame, names: pd.Index, notes: list[str]) -> Columns:
    """The columns, tidied, with the samples' rows in their order and our headers in lower case."""
    table = {str(name).strip(): column for name, column in sheet.items()}
    if len(table) < len(sheet.columns):
        titles = sheet.columns.astype(str).str.strip()
        twice = titles[titles.duplicated()].unique()
        raise InputError(f"The sample sheet has more than one column named {listing(twice)}.")
    ours = {spelling(table, name): name for name in ("sample", "condition", "date", *STANDARD)}
    table = {ours.get(name, name): column for name, column in table.items()}
    key, rows = _find_samples(table, sheet.index, names.tolist())
    if key not in (None, "sample"):
        notes.append(f"Samples were matched to the sheet by its column {key!r}.")
    # A single cell's obs has a `sample` column too, for the sample that the cell came from.
    return {
        "sample_label" if name == "sample" else name: _tidied(column.array[rows], name, notes)
        for name, column in table.items()
        if not name == key == "sample"
    }


def _find_samples(table: Columns, index: pd.Index, names: list[str]) -> tuple[str | None, Any]:
    """The column that names the samples (None for the index), and each one's row."""
    keys = [*(["sample"] * ("sample" in table)), None, *(key for key in table if key != "sample")]
    # Row numbers are no names: they would pair samples 0, 1, 2 with rows in any order.
    numbered = isinstance(index, pd.RangeIndex)
    if numbered and len(index) != len(names):
        keys.remove(None)
    best: list[str] = []
    for fold in (str, str.casefold):
        wanted = list(map(fold, names))
        for key in keys:
            listed = [cell and fold(cell) for cell in as_text(table.get(key, index))]  # type: ignore[arg-type]
            if listed == wanted:
                return key, np.arange(len(names))
            row = {name: at for at, name in enumerate(listed)}
            found = [name in row for name in wanted]
            if all(found) and len(distinct := set(wanted)) == len(names):
                if twice := [n for at, n in enumerate(listed) if row[n] != at and n in distinct]:
                    raise InputError(f"The sample sheet lists {listing(twice)} more than once.")
                return key, np.array([row[name] for name in wanted])
            better = not best or sum(found) > len({*best}.intersection(names))
            if fold is str and better and not (key is None and numbered):
                best = [name for name in row if name]
            if key == "sample" and any(found):
                break
    absent = [name for known in [set(best)] for name in names if name not in known]
    hint = f" It lists {listing(best, 3) or 'no samples'}." if len(absent) == len(names) else ""
    raise InputError(f"The sample sheet has no row for {listing(absent)}.{hint}")


def _tidied(cells: Any, name: str, notes: list[str]) -> Any:
    """Text without stray spaces, and in one spelling: a slip of the shift key splits no group."""
    if cells.dtype.kind != "O":
        return cells.to_numpy() if isinstance(cells, pd.arrays.NumpyExtensionArray) else cells
    cells = [(c.strip() or np.nan) if isinstance(c, str) else c for c in cells.tolist()]
    if forms := respellings(cells):
        cells = [forms.get(cell, cell) for cell in cells]
        changes = listing(f"{typed!r} as {usual!r}" for typed, usual in forms.items())
        notes.append(f"In the column {name}, read {changes}.")
    return np.fromiter(cells, object) if isinstance(cells[0], str) else pd.Series(cells).array


def _subject_column(table: Columns, notes: list[str]) -> str | None:
    """The column that names each sample's donor. One of yes and no says who is a patient."""
    labels = {name: as_text(cells) for name, cells in table.items() if named(name, PERSON)}
    answers = {"yes", "no", "y", "n", "true", "false", "patient", "control", "case", "healthy"}
    found = [n for n, cells in labels.items() if {c.lower() for c in cells if c} - answers]
    if not found:
        return None
    first, *others = (labels[name] for name in found)
    if any((combined(other) != combined(first)).any() for other in others):
        notes.append(f"The subjects could be {listing(found)}. Call one of these `subject`.")
        return None
    notes.append(f"The subjects are those of the column {found[0]!r}.")
    return found[0]


def _time_column(table: Columns, notes: list[str]) -> str:
    """``time``, or else the one column whose header can mean nothing else, as ``Time (h)``."""
    if "time" in table:
        return "time"
    likely = [name for name, cells in table.items() if _holds_times(name, cells)]
    if len(likely) == 1:
        notes.append(f"The times are those of the column {likely[0]!r}.")
        return likely[0]
    if maybe := [repr(name) for name in table if _MAYBE_TIMES.search(name)]:
        notes.append(
            f"The samples count as untimed. If {listing(maybe, 3)} holds their times, name it "
            "with `time_column=`."
        )
    return "time"


def _holds_times(name: str, cells: Any) -> bool:
    # Under these two, bare numbers may only count the time points, or be a qPCR's cycles.
    counting = named(name, "timepoint|ct")
    if not (counting or named(name, f"{_IF_READABLE}((in)?{_UNIT}|zt|ct)?")):
        return named(name, _HOURS)
    times = read_times(pd.Series(cells, name=name))
    return not times.unread.any() and (times.in_hours or not counting)
