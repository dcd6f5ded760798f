"""One course: each gene's mean at each time, and how far the replicates stray from it."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from genedial.stats.groups import centred_by, means_by


@dataclass(frozen=True, eq=False)
class Series:
    """One course: ``values`` is times × genes, with NaN where missing.

    Attributes
    ----------
    errors
        Replicates × genes: their shares in the error of their time's mean. A time's rows, squared,
        add up to its variance. Whole rows keep the noise that a sample's genes share.
    row, subject
        Each replicate's row of ``values``; and its subject, if subjects were followed through time.
    replicated
        Whether those are true replicates, and not only the neighbours that share a bin.
    """

    name: str
    time: np.ndarray
    values: np.ndarray
    genes: pd.Index
    errors: np.ndarray
    row: np.ndarray
    subject: np.ndarray
    replicated: bool
    notes: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.time)

    @property
    def step(self) -> float:
        """The usual time between samples."""
        return float(np.median(np.diff(self.time)))

    def to_frame(self) -> pd.DataFrame:
        """The values, times × genes."""
        return pd.DataFrame(self.values.copy(), pd.Index(self.time, name="time"), self.genes)

    def pooled(self) -> tuple[np.ndarray, int]:
        """Errors whose squares add up to the variance of a usual mean, and their freedom.

        A subject's own level of a gene is no error of the course, and is taken out.
        """
        names, subject = np.unique(self.subject, return_inverse=True)
        times = len(np.unique(self.row))
        freedom = len(self.row) - times - max(len(names) - 1, 0)
        if freedom < 1:
            return self.errors[:0], 0
        errors = centred_by(self.errors, subject) if len(names) > 1 else self.errors
        return errors * np.sqrt((len(self.row) - times) / freedom / times), freedom

    def with_genes(self, columns: np.ndarray) -> Self:
        """The genes at these positions."""
        values, errors = self.values.take(columns, 1), self.errors.take(columns, 1)
        return replace(self, values=values, genes=self.genes[columns], errors=errors)

    def with_course(self, time: np.ndarray, values: np.ndarray) -> Self:
        """The same genes on a course that no replicates lie behind."""
        return replace(self.take(np.zeros(len(self), bool)), time=time, values=values)

    def take(self, rows: np.ndarray) -> Self:
        """The times that a mask picks."""
        kept, times = rows[self.row], replace(self, time=self.time[rows], values=self.values[rows])
        row = rows.cumsum()[self.row[kept]] - 1
        return replace(times, errors=self.errors[kept], row=row, subject=self.subject[kept])

    def centred(self) -> Self:
        """Each gene less its mean."""
        return replace(self, values=self.values - np.nanmean(self.values, axis=0))

    def scaled(self, factors: np.ndarray | float) -> Self:
        """Each gene times its factor."""
        return replace(self, values=self.values * factors, errors=self.errors * factors)

    def standardised(self) -> Self:
        """Each gene with mean 0 and SD 1; a constant one is all 0."""
        varies = np.nanmax(self.values, axis=0) > np.nanmin(self.values, axis=0)
        return self.centred().scaled(1 / np.where(varies, np.nanstd(self.values, axis=0), np.inf))

    def thinned(self, most: int) -> Self:
        """The series averaged into at most this many times."""
        if len(self) <= most:
            return self
        group = np.arange(len(self)) * most // len(self)
        errors = self.errors / np.bincount(group)[group[self.row], None]
        time, values = means_by(self.time, group), means_by(self.values, group)
        return replace(self, time=time, values=values, errors=errors, row=group[self.row])

    def filled(self) -> Self:
        """The series with its missing values interpolated in time."""
        missing = np.isnan(self.values)
        if not missing.any():
            return self
        values = self.values.copy()
        for gene in np.flatnonzero(missing.any(axis=0)):
            known = ~missing[:, gene]
            values[:, gene] = np.interp(self.time, self.time[known], values[known, gene])
        return replace(self, values=values)

    def rows(self, times: np.ndarray, period: float | None = None) -> np.ndarray:
        """Where these times lie, in samples from the first; round a loop if there is a period."""
        own = self.time
        if period:
            own, times = np.append(own, own[0] + period), (times - own[0]) % period + own[0]
        return np.interp(times, own, np.arange(len(own)))

    def at(self, times: np.ndarray, period: float | None = None) -> np.ndarray:
        """The values, interpolated linearly at these times."""
        position = self.rows(times, period)
        left = position.astype(int)
        share, values = (position - left)[:, None], self.filled().values
        return (1 - share) * values[left % len(self)] + share * values[(left + 1) % len(self)]
