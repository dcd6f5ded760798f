"""Samples grouped into the series that are read together."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from genedial import circular
from genedial.data import Dataset
from genedial.stats.groups import centred_by, sums_by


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
        return cls(values, time, series).apart(np.isnan(time))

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

    def apart(self, rows: np.ndarray) -> Self:
        """With each of the rows in this mask in a group of its own."""
        labels = np.where(rows, -1 - np.arange(len(rows)), self.group)
        return replace(self, group=np.unique(labels, return_inverse=True)[1])

    @cached_property
    def sizes(self) -> np.ndarray:
        """How many draws each group has."""
        return np.bincount(self.group)

    def sums(self, rows: np.ndarray) -> np.ndarray:
        """Add up an array with a row per draw to one with a row per group."""
        return sums_by(rows, self.group)

    def centred(self) -> np.ndarray:
        """Each gene less its mean in the group."""
        return centred_by(self.values, self.group)

    def bunching(self, period: float) -> np.ndarray:
        """Per row, the mean resultant length of its group's times: 0 is balanced, 1 is one time."""
        total = self.sums(circular.to_unit(np.nan_to_num(self.time), period))
        return (np.hypot(*total.T) / self.sizes)[self.group]


def subject_codes(data: Dataset) -> np.ndarray:
    """An integer per sample for its subject, numbered in order of name.

    Where the sheet names several series but no subjects, it is the series, since its samples may
    well be one person's.
    """
    sheet = data.samples
    several = not data.sheet_has("subject") and sheet["series"].nunique() > 1
    return pd.factorize(sheet["series" if several else "subject"], sort=True)[0]
