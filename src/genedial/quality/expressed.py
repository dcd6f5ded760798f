"""The values on which samples are compared."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from genedial.data import Dataset

_SMALL_PANEL = 2000  # genes; whoever chose so few chose expressed ones
_POLLED_SAMPLES = 200
_POLLED_GENES = 1000


@dataclass(frozen=True)
class Passed:
    """The samples not yet named: their expressed genes, their sheet and their positions."""

    values: np.ndarray
    sheet: pd.DataFrame
    rows: np.ndarray

    def take(self, picked: np.ndarray) -> Self:
        """Those that a mask picks."""
        if picked.all():
            return self
        return type(self)(self.values[picked], self.sheet[picked], self.rows[picked])

    def without(self, named: Iterable[int]) -> Self:
        return self.take(~np.isin(self.rows, list(named)))


def expressed(data: Dataset, rows: np.ndarray) -> np.ndarray:
    """These samples × the expressed genes that vary, each centred, with 0 for a missing value."""
    some = rows[:: 1 + len(rows) // _POLLED_SAMPLES]
    polled = (data.values if len(some) == len(data) else data.values[some]).astype(np.float32)
    lowest, highest = np.fmin.reduce(polled), np.fmax.reduce(polled)
    level, usable = polled.mean(axis=0), highest > lowest
    if gaps := np.isnan(level).any():
        present = (~np.isnan(polled)).sum(axis=0)
        level = np.nansum(polled, axis=0) / np.maximum(present, 1).astype(np.float32)
        usable &= present >= 0.7 * len(polled)
    if usable.sum() > _SMALL_PANEL:
        usable &= level >= np.quantile(level[usable], 0.4)

    genes = np.flatnonzero(usable)
    if len(polled) == len(rows):
        values = polled[:, genes] if polled.flags.f_contiguous else polled.take(genes, axis=1)
    else:
        values, gaps = np.empty((len(rows), len(genes)), np.float32), True
        for place, row in enumerate(rows):
            values[place] = data.values[row, genes]
    values -= level[genes]
    if gaps:
        values[np.isnan(values)] = 0
    if data.scale == "counts" and len(genes) >= 100:  # one abundant gene moves every other's CPM
        values -= np.median(thinned(values, _POLLED_GENES), axis=1, keepdims=True)
    return values


def thinned(values: np.ndarray, most: int) -> np.ndarray:
    """At most so many columns, evenly spaced."""
    return np.ascontiguousarray(values[:, :: max(1, -(-values.shape[1] // most))])
