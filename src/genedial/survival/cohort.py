"""One row per patient, from a table of scores and a clinical table."""

import re
from collections.abc import Sequence
from typing import Literal

import numpy as np
import pandas as pd

from genedial.data.cells import Mark
from genedial.data.columns import as_text, spelling
from genedial.errors import InputError, listing
from genedial.stats.groups import means_by
from genedial.survival import fields

Repeats = Literal["refuse", "first", "mean"]
_IDENTIFIER = re.compile(r"(?<![a-z])id$|^(sample|patient|subject)$|barcode", re.IGNORECASE)
_PATIENT_COLUMNS = ("patient", "patient_id", "patient id", "subject", "subject_id", "case_id")


class Patients:
    """The rows of a table, each with its row of the clinical table, as they are narrowed down.

    Attributes
    ----------
    score, time, event
        What ``measure`` found for each.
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
        self.score, self.time = np.zeros((2, len(table)))
        self.event: np.ndarray = np.zeros(len(table), bool)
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
        self.score, self.time, self.event = self.score[kept], self.time[kept], self.event[kept]
        self._tables = [(table, rows[kept]) for table, rows in self._tables]

    def leave_out(self, rows: np.ndarray, reason: str, advice: str = "") -> None:
        """Drop the rows of a mask, and say so."""
        if rows.any():
            names = self.left_out[reason] = self.names[rows].tolist()
            self.notes.append(f"Left out {len(names):,} with {reason}: {listing(names)}.{advice}")
            self.keep(~rows)

    def note_missing(self, name: str, values: np.ndarray, effect: str) -> None:
        """Name those who stay although they lack this value."""
        if len(names := self.names[np.isnan(values)]):
            self.notes.append(f"{len(names):,} have no {name} and are {effect}: {listing(names)}.")

    def leave_out_undetermined(self) -> None:
        """The score of a clock that ``check`` could not judge is mostly noise."""
        advice = " `keep_undetermined=True` analyses their scores all the same."
        if (call := self.find("call", own_first=True)) is not None:
            if (undetermined := as_text(call) == "undetermined").all():
                raise InputError(f"All {len(call):,} clocks are undetermined.{advice}")
            self.leave_out(undetermined, "an undetermined clock", advice)

    def measure(self, score: str, duration: str, event: str, event_value: Sequence[object]) -> None:
        """Read these three columns, and leave out the rows that lack any."""
        self.score = fields.numbers(self.column(score, own_first=True), self.mark)
        self.time = fields.numbers(self.column(duration), self.mark)
        self.event = fields.flags(self.column(event), fields.EVENT, event_value)
        self.leave_out(np.isnan(self.score), f"a blank {score}")
        self.leave_out(np.isnan(self.time), f"a missing {duration}")
        self.leave_out(self.time < 0, f"a negative {duration}")
        self.leave_out(np.isnan(self.event), f"a missing {event}")
        self.event = self.event > 0
        if not self.event.any():
            found = f"None of the {len(self.names):,} usable rows has an event in {event}."
            raise InputError(" ".join([found, *self.notes]))

    def count_once(self, patient: str | None, repeats: Repeats) -> None:
        """A patient counted twice would make every interval too narrow."""
        if repeats not in ("refuse", "first", "mean"):
            raise InputError(f"`repeats=` must be refuse, first or mean, not {repeats!r}.")
        columns = [self.column(patient)] if patient else map(self.find, _PATIENT_COLUMNS)
        column = next((found for found in columns if found is not None), None)
        who = self.names.to_numpy() if column is None else fields.labels(column)
        number, rows = pd.factorize(who)[0], np.arange(len(who))
        _, first, number = np.unique(
            np.where(number < 0, -1 - rows, number), return_index=True, return_inverse=True
        )
        if not (again := (first := first[number]) != rows).any():
            return
        repeated = pd.unique(who[again])
        if repeats == "refuse":
            raise InputError(
                f"Repeated patients ({len(repeated):,}): {listing(repeated)}. Each may count once: "
                'pick rows with `where=`, or give `repeats="first"` or `repeats="mean"`.'
            )
        if repeats == "mean":
            differing = who[(self.time != self.time[first]) | (self.event != self.event[first])]
            if len(differing):
                raise InputError(f"The rows of {listing(pd.unique(differing))} differ in outcome.")
            self.score = means_by(self.score, number)[number]
            self.notes.append(f"Scores are averaged within repeated patients: {listing(repeated)}.")
        self.leave_out(again, "a patient who has an earlier row")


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
