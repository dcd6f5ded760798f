"""Who each sample came from, which time course it belongs to, and when in it it was taken."""

import re
from contextlib import suppress

import numpy as np
import pandas as pd

from genedial.data.cells import is_missing
from genedial.data.columns import as_text
from genedial.data.times import SERIAL_ZERO, Times, read_times
from genedial.errors import InputError, listing

VISIT_GAP = 3  # days
# Samples that differ in one of these columns have different clocks, whoever they came from.
_OWN_CLOCK = re.compile(r"(tissue|organ|(brain )?region|cell ?(type|line)|genotype|strain)( type)?")
# A sheet that does not name its series may number its subjects afresh within each of these.
_ARM = re.compile(r"sex|treatment|diet")


def fill(table: pd.DataFrame, times: Times, given: set[str], study: str, notes: list[str]) -> None:
    """Write ``time``, ``subject``, ``series`` and ``study`` into a sheet indexed by sample."""
    names = table.index.to_numpy(object)
    studies = as_text(table["study"]) if "study" in given else np.full(len(table), None)
    studies[pd.isna(studies)] = study
    subject = _labels(table["subject"], notes) if "subject" in given else names
    splits = "subject" in given and "series" not in given
    day = _days(table, times, splits, notes)
    if "series" in given:
        series = _apart(_labels(table["series"], notes), table, [_OWN_CLOCK], notes)
    elif splits:
        series = _within(subject, table["condition"]) if "condition" in table else subject
        series = _apart(series, table, [_OWN_CLOCK, _ARM], notes)
        series = _visits(series, studies, day, names, notes)
    else:
        series = names
    table["time"] = _elapsed(times, day, series, studies)
    if times.on_clock.any() and np.isnan(day).all():
        course = series if given & {"subject", "series"} else table.get("condition", studies)
        table["time"] = _past_midnight(times, _codes(np.asarray(course), studies), notes)
    table["subject"], table["series"], table["study"] = subject, series, studies
    if "date" not in table and not np.isnan(day).all():  # the times no longer show their dates
        dates = np.datetime64("0000-12-31") + day.astype("timedelta64[D]")
        table["date"] = np.where(np.isnan(day), None, dates.astype(str))
    if {"subject", "series"} <= given:
        _note_shared_series(table, notes)


def _labels(column: pd.Series, notes: list[str]) -> np.ndarray:
    """A column's labels. A sample without one gets its own, and so is pooled with no other."""
    labels = as_text(column)
    codes, distinct = pd.factorize(labels)
    blank = np.array([*map(is_missing, distinct), True])[codes]
    if blank.any():
        labels[blank] = [f"{sample} (no {column.name})" for sample in column.index[blank]]
        notes.append(
            f"For lack of a {column.name}, these stand alone: {listing(column.index[blank])}."
        )
    return labels


def _apart(
    series: np.ndarray, table: pd.DataFrame, kinds: list[re.Pattern[str]], notes: list[str]
) -> np.ndarray:
    """Split the series whose samples differ in a column of one of these kinds."""
    for name, column in table.items():
        if not any(
            kind.fullmatch(re.sub(r"[_.-]|:ch1$", " ", name.lower()).strip()) for kind in kinds
        ):
            continue
        codes = pd.factorize(series)[0]
        mixed = (pd.Series(as_text(column)).groupby(codes).nunique().to_numpy() > 1)[codes]
        if mixed.any():
            notes.append(f"Samples that differ in {name} count as separate series.")
            series = np.where(mixed, _within(series, column), series)
    return series


def _within(subject: np.ndarray, column: pd.Series) -> np.ndarray:
    states = as_text(column)
    codes = _codes(subject, np.where(pd.isna(states), "", states))
    first = np.unique(codes, return_index=True)[1]
    pairs = zip(subject[first], states[first], strict=True)
    return np.array([f"{who} {state}" if state else who for who, state in pairs], object)[codes]


def _days(table: pd.DataFrame, times: Times, splits: bool, notes: list[str]) -> np.ndarray:
    """Each sample's date, from its time or else from the ``date`` column."""
    if "date" not in table or not np.isnan(times.day).all():
        return times.day
    column = pd.Series(as_text(table["date"]), table.index, name="date")
    if column.dropna().str.fullmatch(r"[3-6]\d{4}").all():  # a spreadsheet's day numbers
        return column.astype(float).to_numpy() + SERIAL_ZERO
    if not splits:  # the dates then settle nothing that is worth stopping for
        with suppress(InputError):
            return read_times(column).day
        return times.day
    day = read_times(column).day
    if (partial := np.isnan(day) & column.notna().to_numpy()).any():
        notes.append(
            f"Dates such as {column[partial].iloc[0]!r} are not full dates, like 2024-03-01, so "
            "they do not mark visits. A series column can."
        )
    return day


def _codes(labels: np.ndarray, within: np.ndarray) -> np.ndarray:
    """Number the distinct pairs of a label and what it is within."""
    outer, distinct = pd.factorize(within)
    return pd.factorize(pd.factorize(labels)[0] * len(distinct) + outer)[0]


def _visits(
    series: np.ndarray, studies: np.ndarray, day: np.ndarray, names: np.ndarray, notes: list[str]
) -> np.ndarray:
    """Split each series wherever more than ``VISIT_GAP`` days pass between its draws."""
    if np.isnan(day).all():
        return series
    draws = pd.DataFrame({"code": _codes(series, studies), "day": day}).sort_values("day")
    draws["new"] = draws.groupby("code")["day"].diff() > VISIT_GAP
    starts = draws.groupby("code")["new"]
    visit = starts.cumsum().sort_index().to_numpy() + 1
    split = np.flatnonzero(starts.transform("any").sort_index())
    if not split.size:
        return series
    notes.append(
        f"Draws more than {VISIT_GAP} days apart count as separate visits, for "
        f"{listing(pd.unique(series[split]))}."
    )
    series = series.copy()
    series[split] = [
        f"{names[at]} (no date)" if np.isnan(day[at]) else f"{series[at]} visit {visit[at]}"
        for at in split.tolist()
    ]
    return series


def _elapsed(times: Times, day: np.ndarray, series: np.ndarray, studies: np.ndarray) -> np.ndarray:
    """Dated times as hours from a series' first midnight, which keeps the time of day mod 24."""
    # A bare number may be ZT or elapsed time already, so a date adds nothing to it.
    day = np.where(times.on_clock | ~np.isnan(times.day), day, np.nan)
    if np.isnan(day).all():
        return times.hours
    codes = _codes(series, studies)
    if codes.max() + 1 == len(codes):  # every sample is alone, so the study is the time course
        codes = pd.factorize(studies)[0]
    first = pd.Series(day).groupby(codes).transform("min").to_numpy()
    return times.hours + 24 * np.nan_to_num(day - first)


def _past_midnight(times: Times, course: np.ndarray, notes: list[str]) -> np.ndarray:
    """Undated times of day, with 24 added to those that follow their time course's midnight."""
    hours = times.hours.copy()
    clocked = np.flatnonzero(times.on_clock)
    for rows in pd.Series(clocked).groupby(course[clocked]).indices.values():
        rows = clocked[rows]
        hours[rows] += 24 * (hours[rows] < _start(pd.unique(hours[rows])))
    if (hours > times.hours).any():
        notes.append("Some time courses run past midnight, so there 02:00 counts as 26 h.")
    return hours


def _start(hours: np.ndarray) -> float:
    """When a course began: at its first sample if in order over midnight, or after a pause."""
    ordered = np.sort(hours)
    pauses = np.diff(ordered, prepend=ordered[-1] - 24)
    steps = np.diff((hours - hours[0]) % 24)
    in_order = len(hours) > 2 and ((steps > 0) & (steps <= 12)).all()
    if in_order and hours[0] > ordered[0]:
        return hours[0]
    # One lost sample doubles a pause.
    long = len(hours) > 3 and pauses.max() > 2 * np.sort(pauses)[-2]
    return ordered[pauses.argmax()] if long else 0


def _note_shared_series(table: pd.DataFrame, notes: list[str]) -> None:
    codes = _codes(table["series"].to_numpy(), table["study"].to_numpy())
    subject = pd.factorize(table["subject"])[0]
    one = np.empty(codes.max() + 1, subject.dtype)
    one[codes] = subject
    if (mixed := one[codes] != subject).any():
        notes.append(
            f"A series is one time course, but {listing(table['series'][mixed].unique(), 3)} "
            "spans several subjects, whose samples may be pooled."
        )
