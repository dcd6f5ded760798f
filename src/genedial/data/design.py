"""Who each sample came from, which time course it belongs to, and when in it it was taken."""

from contextlib import suppress
from datetime import date

import numpy as np
import pandas as pd

from genedial.data.columns import as_text
from genedial.data.times import Times, read_times
from genedial.errors import InputError, listing

VISIT_GAP = 3  # days
_UNNAMED = ["NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "None", "unknown", "-", "?"]


def fill(table: pd.DataFrame, times: Times, given: set[str], study: str, notes: list[str]) -> None:
    """Write ``time``, ``subject``, ``series`` and ``study`` into a sheet indexed by sample."""
    names = table.index.to_numpy(object)
    studies = as_text(table["study"]) if "study" in given else np.full(len(table), None)
    studies[pd.isna(studies)] = study
    subject = _labels(table["subject"], notes) if "subject" in given else names
    splits = "subject" in given and "series" not in given
    day = _days(table, times, splits, notes)
    if "series" in given:
        series = _labels(table["series"], notes)
    elif splits:
        series = _visits(_within_condition(subject, table), studies, day, names, notes)
    else:
        series = names
    table["time"] = _elapsed(times, day, series, studies)
    table["subject"], table["series"], table["study"] = subject, series, studies
    if "date" not in table and not np.isnan(day).all():  # the times no longer show their dates
        dates = np.datetime64("0000-12-31") + day.astype("timedelta64[D]")
        table["date"] = np.where(np.isnan(day), None, dates.astype(str))
    if {"subject", "series"} <= given:
        _note_shared_series(table, notes)


def _labels(column: pd.Series, notes: list[str]) -> np.ndarray:
    """A column's labels. A sample without one gets its own, and so is pooled with no other."""
    labels = as_text(column)
    blank = pd.isna(labels) | pd.Index(labels, object).isin(_UNNAMED)
    if blank.any():
        labels[blank] = [f"{sample} (no {column.name})" for sample in column.index[blank]]
        notes.append(
            f"For lack of a {column.name}, these stand alone: {listing(column.index[blank])}."
        )
    return labels


def _within_condition(subject: np.ndarray, table: pd.DataFrame) -> np.ndarray:
    if "condition" not in table:
        return subject
    states = as_text(table["condition"])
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
        return column.astype(float).to_numpy() + date(1899, 12, 30).toordinal()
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
