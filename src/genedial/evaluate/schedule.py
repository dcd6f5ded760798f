"""Sampling schedules: which other draws of its series each held-out sample is read with."""

from dataclasses import dataclass

import numpy as np

from genedial import circular
from genedial.cycle.draws import Draws
from genedial.data import Dataset
from genedial.errors import InputError

WHOLE_SERIES = 0
_BLOCK = 256


@dataclass(frozen=True)
class Schedule:
    """``draws`` per prediction, ``gap`` hours apart; by default, spread evenly round the cycle."""

    draws: int
    gap: float | None = None

    @classmethod
    def asked(cls, draws: int | None, gap: float | None) -> "Schedule | None":
        """The schedule that these options name, or None if neither is given."""
        if draws is not None and not 0 <= draws <= 100:
            raise InputError(f"`draws=` must be from 1 to 100, or 0 for whole series, not {draws}.")
        if gap is not None and not 0 < gap < np.inf:
            raise InputError(f"The gap between draws must be a positive number of hours: {gap}.")
        if gap is not None and draws in (0, 1):
            raise InputError("`gap=` needs two or more draws.")
        return None if draws is gap is None else cls(2 if draws is None else draws, gap)

    def arrange(self, data: Dataset, period: float) -> tuple[np.ndarray, Draws]:
        """The samples in each row, and their groups. Row i is sample i; its partners follow."""
        count = len(data)
        empty = np.empty((count, 0))
        pooled = Draws.pooled(empty, data.time, data.series_codes())
        if self.draws == WHOLE_SERIES:
            return np.arange(count), pooled
        # Ties go by name, so that the order of the file does not matter.
        order = np.lexsort((data.samples.index.to_numpy(str), pooled.group))
        rows, group = [np.arange(count)], [np.arange(count)]
        gaps = (self.gap or period / self.draws) * np.arange(1, self.draws)
        for members in np.split(order, np.cumsum(pooled.sizes)[:-1]) if len(gaps) else ():
            for partner in _partners(pooled.time[members], gaps[: len(members) - 1], period):
                rows.append(members[partner])
                group.append(members)
        sample = np.concatenate(rows)
        return sample, Draws(empty[sample], pooled.time[sample], np.concatenate(group))

    def describe(self, period: float) -> str:
        if self.draws < 2:
            return "one draw" if self.draws else "whole series"
        return f"{self.draws} draws {self.gap or period / self.draws:g} h apart"


def _partners(time: np.ndarray, gaps: np.ndarray, period: float) -> np.ndarray:
    """For each gap, and each draw of a series, the other draw nearest to that gap from it."""
    chosen = np.empty((len(gaps), len(time)), int)
    for start in range(0, len(time), _BLOCK):
        own = np.arange(start, min(start + _BLOCK, len(time)))
        lag = time - time[own, None]
        taken = np.arange(len(time)) == own[:, None]
        for index, gap in enumerate(gaps):
            miss = circular.distance(lag, gap, period)
            if len(gaps) == 1:  # a pair is the same pair whichever draw comes first
                miss = np.minimum(miss, circular.distance(-lag, gap, period))
            # Among equals, prefer that gap in elapsed time too, and then the later draw.
            miss = miss.round(6) + 1e-7 * np.tanh(np.abs(np.abs(lag) - gap)) + 1e-9 * (lag < 0)
            chosen[index, own] = np.where(taken, np.inf, miss).argmin(axis=1)
            taken[np.arange(len(own)), chosen[index, own]] = True
    return chosen
