"""Each sample's time, read from the study's own rhythmic genes."""

import numpy as np
import pandas as pd

from genedial import circular
from genedial.quality.expressed import Passed
from genedial.quality.labels import Labels
from genedial.quality.mislabels import FEWEST_GENES, mislabelled
from genedial.quality.projection import project
from genedial.quality.result import Findings

_FEWEST_SAMPLES = 8
_NEAR = 1 / 8  # of a cycle: healthy animals differ by as much
_READABLE = 1 / 8  # of a cycle, in the median sample; guessing gives 1/4


def wrong_times(passed: Passed, labels: Labels, period: float) -> tuple[np.ndarray, Findings]:
    """The time that each sample reads as (NaN if none can be read), and those far from their own.

    Each group is read by its own rhythms; those too small for that are read together.
    """
    time, group = passed.sheet["time"].to_numpy(float), labels.codes[passed.rows]
    read, wrong = np.full(len(time), np.nan), np.zeros(len(time), bool)
    timed = np.isfinite(time)
    if timed.sum() < _FEWEST_SAMPLES or passed.values.shape[1] < FEWEST_GENES:
        return read, {}
    pool = np.where(np.bincount(group, timed)[group] >= _FEWEST_SAMPLES, group, -1)
    block = _blocks(passed.sheet, group, time)
    for code in np.unique(pool):
        if (rows := (pool == code) & timed).sum() >= _FEWEST_SAMPLES:
            own = np.unique(block[rows], return_inverse=True)[1]
            read[rows], wrong[rows] = _read(passed.take(rows), time[rows], own, period)
    how = "is labelled time {:.4g} but reads as {:.1f}"
    return read, {
        passed.rows[row]: ("wrong time", how.format(time[row], read[row]))
        for row in np.flatnonzero(wrong)
    }


def _read(
    passed: Passed, time: np.ndarray, block: np.ndarray, period: float
) -> tuple[np.ndarray, np.ndarray]:
    def best_label(place: np.ndarray) -> np.ndarray:
        phase, radius = circular.from_unit(place, period), np.hypot(*place.T)
        # Near the centre is a stopped clock, and far outside is no clock's doing.
        elsewhere = (circular.distance(phase, own, period) > _NEAR * period) & (radius > 0.5)
        return circular.to_unit(np.where(elsewhere & (radius < 2), phase, np.nan), period)

    own = time + _chronotypes(passed.values, time, block, period)
    labels = circular.to_unit(own, period)
    place, wrong = mislabelled(passed, labels, best_label, block=block, kind=block)
    phase = circular.from_unit(place, period)
    if np.mean(circular.distance(phase, time, period) < _READABLE * period) < 0.5:
        return np.full(len(time), np.nan), np.zeros(len(time), bool)
    return phase, wrong


def _chronotypes(
    values: np.ndarray, time: np.ndarray, block: np.ndarray, period: float
) -> np.ndarray:
    """How far each sample's block runs ahead, where its samples agree on that; otherwise 0.

    Left in, early and late subjects would pass for noise in the reading, and hide a swap.
    """
    if not block.any():
        return np.zeros(len(time))
    place = project(values, circular.to_unit(time, period), block, np.ones(len(time), bool))
    ahead = pd.Series(circular.difference(circular.from_unit(place, period), time, period))
    usual = ahead.groupby(block).transform("median")
    spread = (ahead - usual).abs().groupby(block).transform("median")
    return np.where((usual.abs() > 3 * spread) & (np.bincount(block)[block] >= 5), usual, 0)


def _blocks(sheet: pd.DataFrame, group: np.ndarray, time: np.ndarray) -> np.ndarray:
    """The samples that share a level of each gene.

    Groups are divided by series, and by any other words of the sheet, such as a strain or a batch,
    wherever the parts are still time courses.
    """
    moment, block = np.unique(time, return_inverse=True)[1], np.zeros(len(time), int)
    words = sheet.select_dtypes(exclude="number").drop(columns="series", errors="ignore")
    divisions = [(group, 3), (sheet["series"], 3), *((cells, 6) for _, cells in words.items())]
    for division, fewest in divisions:
        part = pd.factorize(block * (len(time) + 1) + pd.factorize(division)[0] + 1)[0]
        times = np.bincount(np.unique(part * len(time) + moment) // len(time))
        course = (times >= 3) & (np.bincount(part) >= fewest)
        block = pd.factorize(np.where(course[part], part, -1 - block))[0]
    return block
