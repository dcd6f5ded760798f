"""Who each sample came from, which time course it belongs to, and when in it it was taken."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from genedial.data.cells import is_missing
from genedial.data.columns import as_text
from genedial.data.times import SERIAL_ZERO, Times, read_times
from genedial.data.titles import TISSUE, named
from genedial.errors import InputError, listing
from genedial.stats.groups import combined

VISIT_GAP = 3  # days
# Samples that differ in one of these columns have different clocks, whoever they came from.
_OWN_CLOCK = f"{TISSUE}|site|(sample|specimen|cell)type|cellline|genotype|strain"
# A sheet that does not name its series may number its subjects afresh within each of these.
_ARM = "sex|treatment|diet"
_NUMBERED = r"[^\s_,;]*\d[^\s_,;]*|[_,;]"  # all but the tissue of "liver_ZT4,rep2"


def standard_columns(
    table: Mapping[str, Any], names: pd.Index, times: Times, given: set[str], notes: list[str]
) -> dict[str, np.ndarray]:
    """``time``, ``subject`` and ``series`` for a sheet that has its ``study``; and any dates."""
    samples, studies = names.to_numpy(object), table["study"]
    subject = _labels(table, "subject", samples, notes) if "subject" in given else samples
    splits = "subject" in given and "series" not in given
    day = _days(table, names, times, splits, notes)
    series = samples
    if "series" in given:
        series = _apart(_labels(table, "series", samples, notes), table, _OWN_CLOCK, notes)
        if "subject" in given and (mixed := _mixed(combined(series, studies), subject)).any():
            notes.append(
                f"A series is one time course, but {listing(pd.unique(series[mixed]), 3)} "
                "spans several subjects, whose samples may be pooled."
            )
    elif splits:
        series = _within(subject, table["condition"]) if "condition" in table else subject
        series = _apart(series, table, f"{_OWN_CLOCK}|{_ARM}", notes)
        series = _visits(series, studies, day, samples, notes)
    if "source_name" in table and given & {"subject", "series"}:
        series = _by_source(series, table["source_name"], times.hours, notes)
    made = {"time": _elapsed(times, day, series, studies), "subject": subject, "series": series}
    if not np.isnan(day).all():
        if "date" not in table:  # the times no longer show their dates
            dates = np.datetime64("0000-12-31") + day.astype("timedelta64[D]")
            made["date"] = np.where(np.isnan(day), None, dates.astype(str))
    elif times.on_clock.any():
        course = series if given & {"subject", "series"} else table.get("condition", studies)
        made["time"] = _past_midnight(times, combined(np.asarray(course), studies), notes)
    return made


def _labels(table: Mapping[str, Any], name: str, samples: np.ndarray, notes: list[str]) -> Any:
    """A column's labels. A sample without one gets its own, and so is pooled with no other."""
    labels = as_text(table[name])
    kinds, distinct = pd.factorize(labels)
    if (blank := np.array([*map(is_missing, distinct), True])[kinds]).any():
        labels[blank] = [f"{sample} (no {name})" for sample in samples[blank]]
        notes.append(f"For lack of a {name}, these stand alone: {listing(samples[blank])}.")
    return labels


def _mixed(group: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Which rows are in a group, 0, 1, …, that has several labels. Blanks do not count."""
    kinds = pd.factorize(labels)[0]
    one = np.full(group.max() + 1, -1)
    np.maximum.at(one, group, kinds)
    return np.isin(group, group[(kinds >= 0) & (kinds != one[group])])


def _apart(series: np.ndarray, table: Mapping[str, Any], kinds: str, notes: list[str]) -> Any:
    """Split the series whose samples differ in a column of these kinds."""
    for name in (name for name in table if named(name, f"({kinds})(ch1)?")):
        if (mixed := _mixed(pd.factorize(series)[0], as_text(table[name]))).any():
            notes.append(f"Samples that differ in {name} count as separate series.")
            series = np.where(mixed, _within(series, table[name]), series)
    return series


def _by_source(series: np.ndarray, column: Any, hours: np.ndarray, notes: list[str]) -> Any:
    """GEO's source may name the tissue, or only the time. Two at one time must be tissues."""
    words = as_text(pd.Series(as_text(column)).str.replace(_NUMBERED, "", regex=True))
    if not (_mixed(combined(series, hours), words) & ~np.isnan(hours)).any():
        return series
    return _apart(series, {"source_name": words}, "sourcename", notes)


def _within(subject: np.ndarray, column: Any) -> np.ndarray:
    pairs = zip(subject, as_text(column), strict=True)
    return np.array([f"{who} {state}" if state else who for who, state in pairs], object)


def _days(
    table: Mapping[str, Any], names: pd.Index, times: Times, splits: bool, notes: list[str]
) -> np.ndarray:
    """Each sample's date, from its time or else from the ``date`` column."""
    if "date" not in table or not np.isnan(times.day).all():
        return times.day
    column = pd.Series(as_text(table["date"]), names, name="date")
    if column.dropna().str.fullmatch(r"[3-6]\d{4}").all():  # a spreadsheet's day numbers
        return column.astype(float).to_numpy() + SERIAL_ZERO
    try:
        day = read_times(column).day
    except InputError:
        if splits:
            raise
        return times.day  # the dates settle nothing that is worth stopping for
    if splits and (partial := np.isnan(day) & column.notna().to_numpy()).any():
        notes.append(
            f"Dates such as {column[partial].iloc[0]!r} are not full dates, like 2024-03-01, so "
            "they do not mark visits. A series column can."
        )
    return day


def _visits(
    series: np.ndarray, studies: np.ndarray, day: np.ndarray, names: np.ndarray, notes: list[str]
) -> np.ndarray:
    """Split each series wherever more than ``VISIT_GAP`` days pass between its draws."""
    if np.isnan(day).all():
        return series
    draws = pd.DataFrame({"code": combined(series, studies), "day": day}).sort_values("day")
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
    course = combined(series, studies)
    if course.max() + 1 == len(course):  # every sample is alone, so the study is the time course
        course = pd.factorize(studies)[0]
    first = pd.Series(day).groupby(course).transform("min").to_numpy()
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
