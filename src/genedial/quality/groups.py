"""Samples that belong to another group than their label says."""

import numpy as np
import pandas as pd

from genedial.quality.expressed import thinned
from genedial.quality.mislabels import FEWEST_GENES, mislabelled
from genedial.stats.groups import sums_by

_SMALLEST = 3  # samples in a group
_FEW_GROUPS = 8
_MOST_PAIRS = 60
_GENES = 1500


def read_groups(values: np.ndarray, sheet: pd.DataFrame, group: np.ndarray) -> dict[int, int]:
    """For each sample that is in the wrong group, a sample of the group that it fits."""
    found: dict[int, int] = {}
    if values.shape[1] < FEWEST_GENES or (np.bincount(group) >= _SMALLEST).sum() < 2:
        return found
    for first, second in _pairs(values, group):
        rows = np.flatnonzero((group == first) | (group == second))
        side = (group[rows] == second).astype(int)
        both = values if len(rows) == len(values) else values[rows]
        for place in np.flatnonzero(_crossed(both, side, sheet.iloc[rows])):
            found.setdefault(rows[place], rows[side != side[place]][0])
    return found


def _crossed(values: np.ndarray, side: np.ndarray, sheet: pd.DataFrame) -> np.ndarray:
    """Which samples of two groups lie with the other."""
    other = 1.0 - side[:, None]

    def best_label(place: np.ndarray) -> np.ndarray:
        return np.where(np.abs(place - other) < 0.4, other, np.nan)

    wrong = mislabelled(values, 1 - other, np.zeros_like(side), best_label, sheet, side)[1]
    if len(np.unique(side[wrong])) == 1:
        # A treated series may start as its controls do. With no replicate to confirm that, only
        # a sample that crossed the other way shows a slip.
        time = sheet["time"].to_numpy(float)
        start = (time == np.fmin.reduce(time)) & (side == side[wrong][0])
        wrong &= ~start | (start.sum() > 1)
    return wrong


def _pairs(values: np.ndarray, group: np.ndarray) -> list[tuple[int, int]]:
    """The pairs of groups between which a sample may have strayed, the likeliest first."""
    sizes = np.bincount(group)
    codes = np.flatnonzero(sizes >= _SMALLEST)
    if len(codes) == 2:
        return [(codes[0], codes[1])]
    rows = np.flatnonzero(sizes[group] >= _SMALLEST)
    own, sizes = np.searchsorted(codes, group[rows]), sizes[codes]
    values = thinned(values, _GENES)[rows]
    means = (sums_by(values, own) / sizes[:, None]).astype(np.float32)
    spread = np.abs(values - means[own]).mean(axis=0)
    spread += np.median(spread) / 2 + 1e-6
    values, means = values / spread, means / spread

    distance = (values**2).sum(axis=1)[:, None] - 2 * values @ means.T + (means**2).sum(axis=1)
    home = distance[np.arange(len(own)), own] * (sizes / (sizes - 1))[own] ** 2  # left out of it
    distance[np.arange(len(own)), own] = np.inf
    rival, closeness = distance.argmin(axis=1), distance.min(axis=1) / (home + 1e-9)
    # Groups that differ in a few genes only are worth a look whenever there is time for it.
    asked = np.argsort(closeness)[: None if len(codes) <= _FEW_GROUPS else (closeness < 1).sum()]
    pairs = np.sort(codes[np.column_stack([own, rival])[asked]], axis=1)
    return list(dict.fromkeys(map(tuple, pairs.tolist())))[:_MOST_PAIRS]
