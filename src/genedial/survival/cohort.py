"""One row per patient, from a table of scores and a clinical table."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from genedial.data.cells import Mark
from genedial.data.columns import as_text, meeting, spelling
from genedial.errors import InputError, listing
from genedial.survival import fields

Repeats = Literal["refuse", "first", "mean"]
_IDENTIFIER = re.compile(r"(?<![a-z])id$|^(sample|patient|subject)$|barcode", re.IGNORECASE)
_PATIENT_COLUMNS = ("patient", "patient_id", "patient id", "subject", "subject_id", "case_id")


class Records:
    """The rows of a table, each with its row of the clinical table, as they are narrowed down.

    Attributes
    ----------
    left_out
        The names of the samples that were set aside, by the reason.
    """

    def __init__(
        self, table: pd.DataFrame, clinical: pd.DataFrame | None, on: str | None, mark: Mark | None
    ) -> None:
        for given in [table] if clinical is None else [table, clinical]:
            if not isinstance(given, pd.DataFrame) or not given.columns.is_unique:
                raise InputError("Each table must be a DataFrame with distinct headers.")
            if given.empty:
                raise InputError(f"The {'' if given is table else 'clinical '}table has no rows.")
        self.mark = mark
        self.left_out: dict[str, list[str]] = {}
        self.notes: list[str] = []
        names = _names(table, "sample")
        self.names = (
            "row " + pd.RangeIndex(1, len(table) + 1).astype(str) if names is None else names
        )
        self._tables = [(table, np.arange(len(table)))]
        if clinical is not None:
            ours = _names(table, on) if on else names
            rows = _join(ours, _names(clinical, on or "sample"), on or "sample")
            self._tables.insert(0, (clinical, rows))
            self.leave_out(rows < 0, "no row in the clinical table")

    def find(self, name: str, *, own_first: bool = False) -> pd.Series | None:
        """A column of either table. If both have it, the clinical one's unless ``own_first``."""
        for table, rows in self._tables[:: -1 if own_first else 1]:
            if (found := spelling(table, name)) is not None:
                return pd.Series(table[found].array.take(rows), self.names, name=found)
        return None

    def column(self, name: str, *, own_first: bool = False) -> pd.Series:
        """``find``, for a column that must be there."""
        if (found := self.find(name, own_first=own_first)) is None:
            headers = dict.fromkeys(c for table, _ in self._tables[::-1] for c in table.columns)
            raise InputError(
                f"There is no column {name!r}; the columns are {listing(headers, 25)}."
            )
        return found

    def keep(self, kept: np.ndarray) -> None:
        """Narrow down to the rows of a mask."""
        self.names = self.names[kept]
        self._tables = [(table, rows[kept]) for table, rows in self._tables]

    def leave_out(self, rows: np.ndarray, reason: str) -> None:
        """Drop the rows of a mask, and say so."""
        if rows.any():
            names = self.left_out[reason] = self.names[rows].tolist()
            self.notes.append(f"Left out {len(names):,} with {reason}: {listing(names)}.")
            self.keep(~rows)


def _names(table: pd.DataFrame, column: str) -> pd.Index | None:
    """What names a table's rows: this column, the index, or a first column of identifiers."""
    if (found := spelling(table, column)) is not None:
        return pd.Index(as_text(table[found]), object)
    if not pd.api.types.is_integer_dtype(table.index) or table.index.name:
        return pd.Index(as_text(table.index), object)
    first = table.iloc[:, 0]
    if _IDENTIFIER.search(str(first.name)) or (first.is_unique and not fields.is_numeric(first)):
        return pd.Index(as_text(first), object)
    return None


def _join(ours: pd.Index | None, theirs: pd.Index | None, on: str) -> np.ndarray:
    """Each sample's row of the clinical table; -1 if it has none."""
    advice = "Name the column that joins them with `on=`."
    if ours is None or theirs is None:
        raise InputError(f"Both tables need a column {on!r}. {advice}")
    listed = np.flatnonzero(theirs.isin(ours) & theirs.notna())
    if not listed.size:
        raise InputError(
            f"The tables share no {on}: one has {listing(ours, 3)} and the other "
            f"{listing(theirs, 3)}. {advice}"
        )
    theirs = theirs[listed]
    if theirs.has_duplicates:
        twice = theirs[theirs.duplicated()].unique()
        raise InputError(f"The clinical table lists {listing(twice)} more than once.")
    return np.append(listed, -1)[theirs.get_indexer(ours)]


@dataclass(frozen=True, eq=False)
class Patients:
    """The patients to analyse; ``records`` has the rest of their columns."""

    score: np.ndarray
    time: np.ndarray
    event: np.ndarray
    records: Records


def gather(
    records: Records,
    *,
    score: str,
    duration: str,
    event: str,
    event_value: Sequence[object],
    where: Mapping[str, object],
    patient: str | None,
    repeats: Repeats,
    undetermined: bool,
) -> Patients:
    """Narrow the records down to one usable row per patient."""
    for name, allowed in where.items():
        column = records.column(name.removesuffix("!"))
        records.keep(meeting(column.to_frame(), {name: allowed}))
    call = records.find("call", own_first=True)
    if call is not None and not undetermined and score.casefold() == "score":
        _leave_out_undetermined(records, as_text(call) == "undetermined")
    values = np.stack(
        [
            fields.numbers(records.column(score, own_first=True), records.mark),
            fields.numbers(records.column(duration), records.mark),
            fields.flags(records.column(event), fields.EVENT, event_value),
        ]
    )
    flaws = {
        f"a blank {score}": np.isnan(values[0]),
        f"a missing {duration}": np.isnan(values[1]),
        f"a negative {duration}": values[1] < 0,
        f"a missing {event}": np.isnan(values[2]),
    }
    usable = np.ones(values.shape[1], bool)
    for reason, flawed in flaws.items():
        records.leave_out(flawed[usable], reason)
        usable &= ~flawed
    values = values[:, usable]
    if not values[2].any():
        found = f"None of the {values.shape[1]:,} usable rows has an event in {event}."
        raise InputError(" ".join([found, *records.notes]))
    values = _one_per_patient(records, values, patient, repeats)
    if (instant := values[1] == 0).any():
        records.notes.append(
            f"Kept {instant.sum():,} whose {duration} is zero: {listing(records.names[instant])}."
        )
    return Patients(values[0], values[1], values[2] > 0, records)


def _leave_out_undetermined(records: Records, undetermined: np.ndarray) -> None:
    """The score of a clock that ``check`` could not judge is mostly noise."""
    advice = "`keep_undetermined=True` analyses their scores all the same."
    if undetermined.all():
        raise InputError(f"All {len(undetermined):,} clocks are undetermined. {advice}")
    records.leave_out(undetermined, "an undetermined clock")
    if undetermined.any():
        records.notes[-1] += f" {advice}"


def _one_per_patient(
    records: Records, values: np.ndarray, patient: str | None, repeats: Repeats
) -> np.ndarray:
    """A patient counted twice would make every interval too narrow."""
    if repeats not in ("refuse", "first", "mean"):
        raise InputError(f"`repeats=` must be refuse, first or mean, not {repeats!r}.")
    columns = [records.column(patient)] if patient else map(records.find, _PATIENT_COLUMNS)
    column = next((found for found in columns if found is not None), None)
    who = records.names.to_numpy() if column is None else fields.labels(column)
    number = pd.factorize(who)[0]
    unnamed = number < 0
    number[unnamed] = number.max() + 1 + np.arange(unnamed.sum())
    first = np.unique(number, return_index=True)[1][number]
    again = first != np.arange(len(first))
    if not again.any():
        return values
    repeated = pd.unique(who[again])
    if repeats == "refuse":
        raise InputError(
            f"Repeated patients ({len(repeated):,}): {listing(repeated)}. Each may count once: "
            'pick rows with `where=`, or give `repeats="first"` or `repeats="mean"`.'
        )
    if repeats == "mean":
        if (differs := (values[1:] != values[1:, first]).any(axis=0)).any():
            raise InputError(f"The rows of {listing(pd.unique(who[differs]))} differ in outcome.")
        values[0] = (np.bincount(number, values[0]) / np.bincount(number))[number]
        records.notes.append(f"Scores are averaged within repeated patients: {listing(repeated)}.")
    records.leave_out(again, "a patient who has an earlier row")
    return values[:, ~again]
