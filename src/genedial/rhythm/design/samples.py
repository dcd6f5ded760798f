"""A study's design, as the tests of rhythm see it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from genedial.data import Dataset
from genedial.errors import InputError, listing
from genedial.stats.groups import means_by, sums_by

_MOST_CATEGORIES, _MOST_NUMBERED_CATEGORIES = 200, 12


@dataclass(frozen=True, eq=False)
class Design:
    """Timed samples, and what ties them together."""

    data: Dataset
    series: np.ndarray  # a code per sample, each with its own level; lone subjects share one
    names: np.ndarray  # of those codes
    subject: np.ndarray  # a code per sample, shared by repeated measures
    covariates: np.ndarray  # samples × columns, standardised
    expressed: np.ndarray  # which genes are tested
    depth: np.ndarray | None  # for counts, the reads that a log2 value of 0 stands for, by sample
    weights: np.ndarray  # the precision of each sample (one column) or of each value
    notes: tuple[str, ...] = ()
    shares: bool = False  # whether these are TPM or the like, with about 1 added before the log

    @property
    def values(self) -> np.ndarray:
        return self.data.values

    @cached_property
    def time(self) -> np.ndarray:
        return self.data.time

    def take(self, rows: np.ndarray) -> Self:
        """The samples that a mask picks."""
        series, kept = pd.factorize(self.series[rows])
        return replace(
            self,
            data=self.data.take(rows),
            series=series,
            names=self.names[kept],
            subject=self.subject[rows],
            covariates=self.covariates[rows],
            depth=None if self.depth is None else self.depth[rows],
            weights=self.weights[rows],
        )

    def with_values(self, values: np.ndarray) -> Self:
        """The same samples with any other columns of values, each sample at its mean weight."""
        data = replace(self.data.with_values(values), genes=pd.RangeIndex(len(values.T)))
        weights = self.weights if self.weights.shape[1] == 1 else self.weights[:, self.expressed]
        weights = np.mean(weights / weights.mean(axis=0), axis=1, keepdims=True)
        expressed = np.ones(values.shape[1], bool)
        return replace(self, data=data, expressed=expressed, depth=None, weights=weights)

    @cached_property
    def subjects(self) -> int:
        return len(np.unique(self.subject))

    @cached_property
    def between_subjects(self) -> bool:
        """Whether there are subjects with repeated measures to judge a rhythm across."""
        return self.subjects > 1 and np.mean(np.bincount(self.subject)[self.subject] > 1) > 0.5

    def turns(self, period: float) -> np.ndarray:
        """Times as shares of the cycle, rounded so that those whole cycles apart are equal."""
        return np.round(self.time / period % 1, 9) % 1


def design_of(
    data: Dataset,
    covariates: Sequence[str] = (),
    groups: Sequence[str] = (),
    depth: np.ndarray | None = None,
) -> Design:
    """The design of ``complete`` samples. No series reaches across the ``groups``.

    Both they and ``covariates`` are columns of the sheet.
    """
    series, names = series_of(data, groups)
    alone, notes = ~varies_within(codes_of(data, "study", "series", *groups), data.time), []
    if alone.any():
        draw = codes_of(data, "study", "subject", "time", *groups, *covariates)
        unit = pd.factorize(np.where(alone, draw, -1 - np.arange(len(data))))[0]
        if len(first := np.unique(unit, return_index=True)[1]) < len(data):
            # Counting a subject's replicates as subjects would overstate the evidence.
            notes.append("Samples of one subject at its only time were averaged.")
            data = data.take(first).with_values(means_by(data.values, unit))
            depth = None if depth is None else sums_by(depth, unit)
            series, names = series_of(data, groups)

    columns, said = covariate_columns(data, covariates)
    subject = codes_of(data, "study", "subject")
    every, equal = np.ones(len(data.genes), bool), np.ones((len(data), 1))
    return Design(data, series, names, subject, columns, every, depth, equal, (*notes, *said))


def covariate_columns(data: Dataset, names: Sequence[str]) -> tuple[np.ndarray, list[str]]:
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


def complete(data: Dataset, columns: Sequence[str] = ()) -> tuple[Dataset, list[str]]:
    """Leave out the samples that lack a time or one of ``columns``, and say so."""
    timed = np.isfinite(data.time)
    if not timed.any():
        raise InputError(
            "No sample has a time. Give a sample sheet with a `time` column, "
            "or name the column with `genedial.read(data, time_column=)`."
        )
    known = np.all([timed, *(data.samples[name].notna().to_numpy() for name in columns)], axis=0)
    if known.all():
        return data, []
    lacking = " or ".join(["time", *columns])
    if not known.any():
        raise InputError(f"Every sample lacks its {lacking}.")
    note = f"Left out for lack of {lacking}: {listing(data.samples.index[~known])}."
    return data.take(known), [note]


def codes_of(data: Dataset, *columns: str) -> np.ndarray:
    """0, 1, … for the combinations of values in these columns of the sheet."""
    cells = [[""] * len(data), *(map(str, data.samples[name].tolist()) for name in columns)]
    seen: dict[tuple, int] = {}  # for a sheet's few rows, much quicker than pandas
    return np.array([seen.setdefault(row, len(seen)) for row in zip(*cells, strict=True)])


def varies_within(codes: np.ndarray, values: np.ndarray) -> np.ndarray:
    """For each sample, whether its group has more than one of the ``values``, such as times."""
    _, first, group = np.unique(codes, return_index=True, return_inverse=True)
    return np.bincount(group, values != values[first][group])[group] > 0


def series_of(data: Dataset, groups: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """Pool lone samples by condition or, where a condition is just a time point, by study."""
    sheet, codes = data.samples, codes_of(data, "study", "series", *groups)
    names = sheet["series"].to_numpy(object, copy=True)
    for column in filter(sheet.__contains__, ("condition", "study")):
        if not (alone := ~varies_within(codes, data.time)).any():
            break
        codes = np.where(alone, codes.max() + 1 + codes_of(data, "study", column, *groups), codes)
        names[alone] = sheet[column].to_numpy(object)[alone]
    codes = pd.factorize(codes)[0]
    return codes, names[np.unique(codes, return_index=True)[1]].astype(str)
