"""Each sample's time, read from the study's own rhythmic genes."""

import numpy as np
import pandas as pd

from genedial import circular
from genedial.quality.labels import Labels, divided
from genedial.quality.libraries import Findings
from genedial.quality.mislabels import mislabelled
from genedial.quality.outliers import FEWEST_GENES
from genedial.quality.projection import project

_FEWEST_SAMPLES = 8
_NEAR = 1 / 8  # of a cycle: healthy animals differ by as much
_READABLE = 1 / 8  # of a cycle, in the median sample; guessing gives 1/4


def wrong_times(
    values: np.ndarray, rows: np.ndarray, labels: Labels, period: float
) -> tuple[np.ndarray, Findings]:
    """The time that each sample reads as (NaN if none can be read), and those far from their own.

    Each group is read by its own rhythms; those too small for that are read together.
    """
    time, group = labels.data.time, labels.codes
    read, wrong = np.full(len(time), np.nan), np.zeros(len(time), bool)
    rows = rows[np.isfinite(time[rows])]
    if len(rows) < _FEWEST_SAMPLES or values.shape[1] < FEWEST_GENES:
        return read, {}
    pool = np.where(np.bincount(group[rows])[group[rows]] >= _FEWEST_SAMPLES, group[rows], -1)
    block = _blocks(labels, rows)
    for code in np.unique(pool):
        if len(some := rows[pool == code]) >= _FEWEST_SAMPLES:
            own = pd.factorize(block[pool == code])[0]
            sheet = {name: codes[some] for name, codes in labels.sheet.items()}
            read[some], wrong[some] = _read(values[some], sheet, time[some], own, period)
    how = "is labelled time {:.4g} but reads as {:.1f}"
    return read, {r: ("wrong time", how.format(time[r], read[r])) for r in np.flatnonzero(wrong)}


def _read(
    values: np.ndarray, sheet: dict, time: np.ndarray, block: np.ndarray, period: float
) -> tuple[np.ndarray, np.ndarray]:
    def best_label(place: np.ndarray) -> np.ndarray:
        phase, radius = circular.from_unit(place, period), np.hypot(*place.T)
        # Near the centre is a stopped clock, and far outside is no clock's doing.
        elsewhere = (circular.distance(phase, own, period) > _NEAR * period) & (radius > 0.5)
        return circular.to_unit(np.where(elsewhere & (radius < 2), phase, np.nan), period)

    own = time + _chronotypes(values, time, block, period)
    labels = circular.to_unit(own, period)
    place, wrong = mislabelled(values, labels, best_label, sheet, block=block, kind=block)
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


def _blocks(labels: Labels, rows: np.ndarray) -> np.ndarray:
    """The samples that share a level of each gene.

    Groups are divided by series, and by any other words of the sheet, such as a strain or a batch,
    wherever the parts are still time courses.
    """
    sheet, block = labels.sheet, np.zeros(len(rows), int)
    words = [name for name, kind in labels.data.samples.dtypes.items() if kind.kind not in "fiu"]
    divisions = [(labels.codes, 3), (sheet["series"], 3), *((sheet[str(w)], 6) for w in words)]
    for division, fewest in divisions:
        if (part := divided(block, division[rows])).max() == block.max():
            continue
        moments = np.unique(divided(part, sheet["time"][rows]), return_index=True)[1]
        times = np.bincount(part[moments])
        course = (times >= 3) & (np.bincount(part) >= fewest)
        block = pd.factorize(np.where(course[part], part, -1 - block))[0]
    return block
