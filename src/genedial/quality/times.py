"""Each sample's time, read from the study's own rhythmic genes."""

import numpy as np
import pandas as pd

from genedial import circular
from genedial.quality.labels import Labels
from genedial.quality.libraries import Findings
from genedial.quality.mislabels import Witnesses, mislabelled
from genedial.stats.groups import combined

_FEWEST_SAMPLES = 8
_READABLE = 1 / 8  # of a cycle, in the median sample; guessing gives 1/4


def wrong_times(
    witnesses: Witnesses, rows: np.ndarray, labels: Labels, period: float
) -> tuple[np.ndarray, Findings]:
    """The time that each sample reads as (NaN if none can be read), and those far from their own.

    Each group is read by its own rhythms; those too small for that are read together.
    """
    time, group = labels.data.time, labels.codes
    read, wrong = np.full(len(time), np.nan), np.zeros(len(time), bool)
    rows = rows[np.isfinite(time[rows])]
    if len(rows) < _FEWEST_SAMPLES:
        return read, {}
    pool = np.where(np.bincount(group[rows])[group[rows]] >= _FEWEST_SAMPLES, group[rows], -1)
    block = _blocks(labels, rows)
    for code in np.unique(pool):
        if len(some := rows[pool == code]) >= _FEWEST_SAMPLES:
            own = pd.factorize(block[pool == code])[0]
            points = circular.to_unit(time[some], period)
            place, named = mislabelled(witnesses, some, points, own)
            phase = circular.from_unit(place, period)
            if np.mean(circular.distance(phase, time[some], period) < _READABLE * period) >= 0.5:
                read[some], wrong[some] = phase, named
    how = "is labelled time {:.4g} but reads as {:.1f}"
    return read, {
        int(r): ("wrong time", how.format(time[r], read[r])) for r in np.flatnonzero(wrong)
    }


def _blocks(labels: Labels, rows: np.ndarray) -> np.ndarray:
    """The samples that share a level of each gene.

    Groups are divided by series, and by any other words of the sheet, such as a strain or a batch,
    wherever the parts are still time courses.
    """
    sheet, block = labels.sheet, np.zeros(len(rows), int)
    words = [name for name, kind in labels.data.samples.dtypes.items() if kind.kind not in "fiu"]
    divisions = [(labels.codes, 3), (sheet["series"], 3), *((sheet[str(w)], 6) for w in words)]
    for division, fewest in divisions:
        if (part := combined(block, division[rows])).max() == block.max():
            continue
        moments = np.unique(combined(part, sheet["time"][rows]), return_index=True)[1]
        times = np.bincount(part[moments])
        course = (times >= 3) & (np.bincount(part) >= fewest)
        block = pd.factorize(np.where(course[part], part, -1 - block))[0]
    return block
