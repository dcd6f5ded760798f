"""A study's design, as the tests of rhythm see it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from genedial.data import Dataset
from genedial.errors import InputError, listing
from genedial.rhythm.design.covariates import covariate_columns
from genedial.stats.groups import means_by, sums_by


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
    expressed
        Which genes are tested.
    depth
        For counts, the reads that a log2 value of 0 stands for in each sample.
    weights
        The precision of each sample (one column) or of each value.
    shares
        Whether the values are TPM or the like, to which about 1 was added before the logarithm.
    """

    data: Dataset
    time: np.ndarray
    series: np.ndarray
    names: np.ndarray
    subject: np.ndarray
    covariates: np.ndarray
    expressed: np.ndarray
    depth: np.ndarray | None
    weights: np.ndarray
    notes: tuple[str, ...] = ()
    shares: bool = False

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
            subject=self.subject[rows],
            covariates=self.covariates[rows],
            depth=None if self.depth is None else self.depth[rows],
            weights=self.weights[rows],
        )

    def with_values(self, values: np.ndarray) -> Self:
        """The same samples with any other columns of values, each sample at its mean weight."""
        data = self.data.keep(np.zeros(values.shape[1], int)).with_values(values)
        weights = self.weights if self.weights.shape[1] == 1 else self.weights[:, self.expressed]
        weights = np.mean(weights / weights.mean(axis=0), axis=1, keepdims=True)
        expressed = np.ones(values.shape[1], bool)
        return replace(self, data=data, expressed=expressed, depth=None, weights=weights)

    @property
    def subjects(self) -> int:
        return len(np.unique(self.subject))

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
    data: Dataset,
    time: np.ndarray,
    covariates: Sequence[str] = (),
    *,
    groups: Sequence[str] = (),
    depth: np.ndarray | None = None,
) -> Design:
    """The design of the samples that have a time, every covariate and a group.

    No series reaches across the ``groups``. Both they and ``covariates`` are columns of the sheet.
    """
    data, time, notes = complete(data, time, [*covariates, *groups])

    alone = ~spans_times(codes_of(data.samples, "study", "series", *groups), time)
    draw = codes_of(data.samples, "study", "subject", *groups, *covariates)
    draw = draw * len(time) + np.unique(time, return_inverse=True)[1]
    unit = pd.factorize(np.where(alone, draw, -1 - np.arange(len(data))))[0]
    first = np.unique(unit, return_index=True)[1]
    if len(first) < len(data):
        # Counting a subject's replicates as subjects would overstate the evidence.
        notes.append("Samples of one subject at its only time were averaged.")
        data, time = data.take(first).with_values(means_by(data.values, unit)), time[first]
        depth = None if depth is None else sums_by(depth, unit)

    columns, said = covariate_columns(data, covariates)
    series, names = series_of(data.samples, time, groups)
    subject = codes_of(data.samples, "study", "subject")
    every, equal = np.ones(len(data.genes), bool), np.ones((len(data), 1))
    return Design(data, time, series, names, subject, columns, every, depth, equal, (*notes, *said))


def complete(
    data: Dataset, time: np.ndarray, columns: list[str]
) -> tuple[Dataset, np.ndarray, list[str]]:
    """Leave out the samples that lack a time or one of ``columns``, and say so."""
    timed = np.isfinite(time)
    if not timed.any():
        raise InputError(
            "No sample has a time. Give a sample sheet with a `time` column, "
            "or name the column with `time_column=`."
        )
    known = np.all([timed, *(data.samples[name].notna().to_numpy() for name in columns)], axis=0)
    if known.all():
        return data, time, []
    lacking = " or ".join(["time", *columns])
    if not known.any():
        raise InputError(f"Every sample lacks its {lacking}.")
    note = f"Left out for lack of {lacking}: {listing(data.samples.index[~known])}."
    return data.take(known), time[known], [note]


def codes_of(sheet: pd.DataFrame, *columns: str) -> np.ndarray:
    """0, 1, … for the combinations of values in ``columns``."""
    seen: dict[tuple, int] = {}  # for a sheet's few rows, much quicker than pandas
    rows = zip([""] * len(sheet), *(map(str, np.asarray(sheet[c])) for c in columns), strict=True)
    return np.array([seen.setdefault(row, len(seen)) for row in rows])


def spans_times(codes: np.ndarray, time: np.ndarray) -> np.ndarray:
    """For each sample, whether its group was sampled at more than one time."""
    _, first, group = np.unique(codes, return_index=True, return_inverse=True)
    return np.bincount(group, time != time[first][group])[group] > 0


def series_of(
    sheet: pd.DataFrame, time: np.ndarray, groups: Sequence[str]
) -> tuple[np.ndarray, np.ndarray]:
    """Pool lone samples by condition or, where a condition is just a time point, by study."""
    codes = codes_of(sheet, "study", "series", *groups)
    names = sheet["series"].to_numpy(object, copy=True)
    for column in filter(sheet.__contains__, ("condition", "study")):
        if not (alone := ~spans_times(codes, time)).any():
            break
        codes = np.where(alone, codes.max() + 1 + codes_of(sheet, "study", column, *groups), codes)
        names[alone] = sheet[column].to_numpy(object)[alone]
    codes = pd.factorize(codes)[0]
    return codes, names[np.unique(codes, return_index=True)[1]].astype(str)
