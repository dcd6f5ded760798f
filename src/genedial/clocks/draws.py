"""Samples grouped into the series that are read together, and what a model says of them."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np

from genedial import circular
from genedial.data import Dataset

OK = "ok"


@dataclass(frozen=True)
class Draws:
    """Rows of a model's panel, each in a group of draws from one series.

    Attributes
    ----------
    values
        Rows × genes, in log2. NaN is missing.
    time
        When each row was drawn, in hours. NaN only in a group of one.
    group
        0, 1, …, with none left out; rows with the same number are pooled.
    """

    values: np.ndarray
    time: np.ndarray
    group: np.ndarray

    @classmethod
    def alone(cls, values: np.ndarray, time: np.ndarray) -> Self:
        """Each row in a group of its own."""
        return cls(values, time, np.arange(len(values)))

    @classmethod
    def pooled(cls, values: np.ndarray, time: np.ndarray, series: np.ndarray) -> Self:
        """The timed rows of each series together, and each untimed row alone."""
        labels = np.where(np.isnan(time), -1 - np.arange(len(time)), series)
        return cls(values, time, np.unique(labels, return_inverse=True)[1])

    @classmethod
    def of(cls, data: Dataset) -> Self:
        """All of a data set's genes, pooled by series."""
        return cls.pooled(data.values, data.time, data.series_codes())

    def __len__(self) -> int:
        return len(self.values)

    def take(self, rows: np.ndarray) -> Self:
        """These rows, with their groups renumbered."""
        group = np.unique(self.group[rows], return_inverse=True)[1]
        return replace(self, values=self.values[rows], time=self.time[rows], group=group)

    @cached_property
    def sizes(self) -> np.ndarray:
        """How many draws each group has."""
        return np.bincount(self.group)

    def sums(self, rows: np.ndarray) -> np.ndarray:
        """Add up an array with a row per draw to one with a row per group."""
        order = np.argsort(self.group, kind="stable")
        return np.add.reduceat(rows[order], np.cumsum(self.sizes) - self.sizes)

    def means(self, rows: np.ndarray) -> np.ndarray:
        """Each column's mean over the draws of each group that have it; NaN where none has."""
        present = ~np.isnan(rows)
        counts = self.sums(present.astype(np.int32))
        return self.sums(np.where(present, rows, 0)) / np.where(counts, counts, np.nan)

    def centred(self) -> np.ndarray:
        """Each gene less its mean in the group."""
        return self.values - self.means(self.values)[self.group]

    def bunching(self, period: float) -> np.ndarray:
        """Per row, the mean resultant length of its group's times: 0 is balanced, 1 is one time."""
        total = self.sums(circular.to_unit(np.nan_to_num(self.time), period))
        return (np.hypot(*total.T) / self.sizes)[self.group]


@dataclass(frozen=True)
class Estimate:
    """A model's answer for each row of some draws.

    Attributes
    ----------
    status
        ``OK``, or why the row has no phase. The phase of such a row is ignored.
    columns
        What else the method reports, such as ``lower`` and ``upper``, or ``theta``.
    """

    phase: np.ndarray
    status: np.ndarray
    columns: dict[str, np.ndarray] = field(default_factory=dict)

    def take(self, rows: np.ndarray) -> "Estimate":
        columns = {name: column[rows] for name, column in self.columns.items()}
        return Estimate(self.phase[rows], self.status[rows], columns)

    @staticmethod
    def join(parts: "list[Estimate]") -> "Estimate":
        """The rows of several estimates by one method, end to end."""
        return Estimate(
            np.concatenate([part.phase for part in parts]),
            np.concatenate([part.status for part in parts]),
            {name: np.concatenate([p.columns[name] for p in parts]) for name in parts[0].columns},
        )


def statuses(count: int, reasons: dict[str, np.ndarray]) -> np.ndarray:
    """Per row, the first reason whose mask holds, else ``OK``."""
    status = np.empty(count, object)
    status[:] = OK
    for reason, mask in reversed(reasons.items()):
        status[mask] = reason
    return status
