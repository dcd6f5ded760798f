"""Each sample's time, read from the study's own rhythmic genes."""

import numpy as np
import pandas as pd

from genedial import circular
from genedial.quality.mislabels import FEWEST_GENES, mislabelled

_FEWEST_SAMPLES = 8
_NEAR = 1 / 8  # of a cycle: healthy animals differ by as much
_READABLE = 1 / 8  # of a cycle, in the median sample; guessing gives 1/4


def read_times(
    values: np.ndarray, sheet: pd.DataFrame, group: np.ndarray, period: float
) -> tuple[np.ndarray, np.ndarray]:
    """The time that each sample reads as (NaN if none can be read), and whether its own is wrong.

    Each group is read by its own rhythms; those too small for that are read together.
    """
    time = sheet["time"].to_numpy(float)
    read, wrong = np.full(len(time), np.nan), np.zeros(len(time), bool)
    timed = np.isfinite(time)
    pool = np.where(np.bincount(group, timed)[group] >= _FEWEST_SAMPLES, group, -1)
    block = _blocks(sheet, group)
    for code in np.unique(pool):
        rows = np.flatnonzero((pool == code) & timed)
        if len(rows) >= _FEWEST_SAMPLES and values.shape[1] >= FEWEST_GENES:
            own = np.unique(block[rows], return_inverse=True)[1]
            read[rows], wrong[rows] = _read(values[rows], time[rows], own, sheet.iloc[rows], period)
    return read, wrong


def _read(
    values: np.ndarray, time: np.ndarray, block: np.ndarray, sheet: pd.DataFrame, period: float
) -> tuple[np.ndarray, np.ndarray]:
    def best_label(place: np.ndarray) -> np.ndarray:
        phase, radius = circular.from_unit(place, period), np.hypot(*place.T)
        # Near the centre is a stopped clock, and far outside is no clock's doing.
        elsewhere = (circular.distance(phase, time, period) > _NEAR * period) & (radius > 0.5)
        return circular.to_unit(np.where(elsewhere & (radius < 2), phase, np.nan), period)

    place, wrong = mislabelled(values, circular.to_unit(time, period), block, best_label, sheet)
    phase = circular.from_unit(place, period)
    if np.mean(circular.distance(phase, time, period) < _READABLE * period) < 0.5:
        return np.full(len(time), np.nan), np.zeros(len(time), bool)
    return phase, wrong


def _blocks(sheet: pd.DataFrame, group: np.ndarray) -> np.ndarray:
    """The samples that share a level: each series of three times or more, else each group."""
    series = pd.factorize(pd.factorize(sheet["series"])[0] * (group.max() + 1) + group)[0]
    visits = np.unique(series * len(series) + pd.factorize(sheet["time"])[0].clip(0))
    followed = np.bincount(visits // len(series))[series] >= 3
    return np.where(followed, series, -1 - group)
