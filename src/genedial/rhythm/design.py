"""A study's design, as the tests of rhythm see it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from genedial.data import Dataset
from genedial.errors import InputError, listing
from genedial.stats.groups import means_by

_MOST_CATEGORIES, _MOST_NUMBERED_CATEGORIES = 200, 12


@dataclass(frozen=True, eq=False)
class Design:
    """Timed samples, and what ties them together.

    Attributes
    ----------
    series
        A code per sample; each series has its own level. Subjects seen at only one time form a
        series together.
    names
        The name of each series code.
    subject
        A code per sample, shared by repeated measures.
    covariates
        Samples × columns, standardised.
    """

    data: Dataset
    time: np.ndarray
    series: np.ndarray
    names: np.ndarray
    subject: np.ndarray
    covariates: np.ndarray
    notes: tuple[str, ...] = ()

    @property
    def values(self) -> np.ndarray:
        return self.data.values

    def take(self, rows: np.ndarray) -> Self:
        """The samples that a mask picks."""
        series, kept = pd.factorize(self.series[rows])
        return replace(
            self,
            data=self.data.take(rows),
            time=self.time[rows],
            series=series,
            names=self.names[kept],
            subject=pd.factorize(self.subject[rows])[0],
            covariates=self.covariates[rows],
        )

    @property
    def subjects(self) -> int:
        return int(self.subject.max()) + 1

    @property
    def repeated(self) -> bool:
        """Whether most samples share their subject with another."""
        return bool(np.mean(np.bincount(self.subject)[self.subject] > 1) > 0.5)

    def coverage(self, period: float) -> float:
        """The share of the cycle that is left when the widest gap between samples is cut out."""
        turns = np.unique(self.turns(period))
        return float(1 - np.diff(turns, append=turns[0] + 1).max())

    def turns(self, period: float) -> np.ndarray:
        """Times as shares of the cycle, rounded so that those whole cycles apart are equal."""
        return np.round(self.time / period % 1, 9) % 1


def design_of(
    data: Dataset, time: np.ndarray, covariates: Sequence[str] = (), *, by: str | None = None
) -> Design:
    """The design of the samples that have a time, every covariate and a group.

    No series reaches across the groups of the column ``by``.
    """
    covariates = [str(data.column(name).name) for name in covariates]
    groups = [] if by is None else [str(data.column(by).name)]
    data, time, notes = _complete(data, time, [*covariates, *groups])

    alone = ~_spans_times(_codes(data.samples, "study", "series", *groups), time)
    draw = _codes(data.samples.assign(time=time), "study", "subject", "time", *groups, *covariates)
    unit = pd.factorize(np.where(alone, draw, -1 - np.arange(len(data))))[0]
    first = np.unique(unit, return_index=True)[1]
    if len(first) < len(data):
        # Counting a subject's replicates as subjects would overstate the evidence.
        notes.append("Samples of one subject at its only time were averaged.")
        data = replace(data.take(first), values=means_by(data.values, unit))
        time = time[first]

    columns, said = _covariates(data, covariates)
    series, names = _series(data.samples, time, groups)
    subject = _codes(data.samples, "study", "subject")
    return Design(data, time, series, names, subject, columns, (*data.notes, *notes, *said))


def _complete(
    data: Dataset, time: np.ndarray, columns: list[str]
) -> tuple[Dataset, np.ndarray, list[str]]:
    """Leave out the samples that lack a time or one of ``columns``, and say so."""
    timed = np.isfinite(time)
    if not timed.any():
        raise InputError(
            "No sample has a time. Give a sample sheet with a `time` column, "
            "or name the column with `time_column=`."
        )
    known = timed & data.samples[columns].notna().all(axis=1).to_numpy()
    if known.all():
        return data, time, []
    lacking = " or ".join(["time", *columns])
    if not known.any():
        raise InputError(f"Every sample lacks its {lacking}.")
    note = f"Left out for lack of {lacking}: {listing(data.samples.index[~known])}."
    return data.take(known), time[known], [note]


def _codes(sheet: pd.DataFrame, *columns: str) -> np.ndarray:
    """0, 1, … for the combinations of values in ``columns``."""
    codes = np.zeros(len(sheet), np.intp)
    for column in columns:
        codes = pd.factorize(codes * (len(sheet) + 1) + pd.factorize(sheet[column])[0])[0]
    return codes


def _spans_times(codes: np.ndarray, time: np.ndarray) -> np.ndarray:
    """For each sample, whether its group was sampled at more than one time."""
    _, first, group = np.unique(codes, return_index=True, return_inverse=True)
    return np.bincount(group, time != time[first][group])[group] > 0


def _series(
    sheet: pd.DataFrame, time: np.ndarray, groups: list[str]
) -> tuple[np.ndarray, np.ndarray]:
    """Pool lone samples by condition or, where a condition is just a time point, by study."""
    codes = _codes(sheet, "study", "series", *groups)
    names = sheet["series"].to_numpy(object, copy=True)
    for column in filter(sheet.__contains__, ("condition", "study")):
        alone = ~_spans_times(codes, time)
        codes = np.where(alone, codes.max() + 1 + _codes(sheet, "study", column, *groups), codes)
        names[alone] = sheet[column].to_numpy(object)[alone]
    codes = pd.factorize(codes)[0]
    return codes, names[np.unique(codes, return_index=True)[1]].astype(str)


def _covariates(data: Dataset, names: Sequence[str]) -> tuple[np.ndarray, list[str]]:
    """A column for each number, and one for each category but the first."""
    columns, notes = [np.empty((len(data), 0))], []
    for name in names:
        column = data.column(name)
        numbers = pd.to_numeric(column.astype(object), errors="coerce").to_numpy(float)
        codes, categories = pd.factorize(column)
        # Batches are often numbered 1, 2, 3, and categories are safe even if a slope was meant.
        few = len(categories) <= min(_MOST_NUMBERED_CATEGORIES, len(data) / 4)
        numeric = np.isfinite(numbers)
        if numeric.all() and not (few and np.all(numbers % 1 == 0)):
            columns.append(numbers[:, None])
            notes.append(f"Adjusted for {name} as a number.")
            continue
        if numeric.mean() > 0.5 and not few:
            odd = listing(column[~numeric].unique())
            raise InputError(f"{name} holds numbers, but also {odd}. Mend or blank those cells.")
        if len(categories) > _MOST_CATEGORIES:
            raise InputError(
                f"{name} has over {_MOST_CATEGORIES} categories, too many to adjust for."
            )
        columns.append(np.eye(len(categories))[codes, 1:])
        notes.append(f"Adjusted for {name} as {len(categories)} categories.")
    matrix = np.hstack(columns)
    matrix = matrix[:, np.ptp(matrix, axis=0) > 0]
    return (matrix - matrix.mean(axis=0)) / matrix.std(axis=0), notes
