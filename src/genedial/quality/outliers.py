"""Samples that resemble no others.

Each is measured against its nearest neighbours and not against the mean, so tissues, genotypes and
batches may differ as they like without being named in advance.
"""

import numpy as np

from genedial.quality.expressed import median, thinned
from genedial.quality.labels import Labels, sizes
from genedial.quality.libraries import Findings
from genedial.stats.groups import combined

FEWEST_SAMPLES = 6
FEWEST_GENES = 4
GENES = 1500
_LARGE = 12  # samples
_NEIGHBOURS = 5
_LANDMARKS = 500
_POLLED = 64  # samples
_MOST_PER_GENE = 10  # times its usual difference: a few wild genes spoil only themselves
_RATIO = 2.3
_AT_A_GLANCE = 1.6  # the least ratio that an outlier shows in a hundred genes
_GLANCED = 50  # genes


def find(values: np.ndarray, rows: np.ndarray, labels: Labels) -> tuple[np.ndarray, Findings]:
    """The isolation of the samples at ``rows``, whose ``values`` these are, and the outliers."""
    if len(rows) < FEWEST_SAMPLES or values.shape[1] < FEWEST_GENES:
        return np.full(len(rows), np.nan), {}
    ratio, nearest = _isolation(thinned(values, GENES))
    # Distances over a few genes scatter more.
    limit = _RATIO * (1 + 3 / np.sqrt(min(values.shape[1], GENES)))
    return ratio, {
        rows[row]: ("outlier", f"is {ratio[row]:.1f} times as far from the rest as is usual")
        for row in np.flatnonzero(ratio > limit).tolist()
        if not _rare_kind(labels, rows, row, nearest[row])
    }


def may_have(values: np.ndarray) -> bool:
    """Whether a glance at a few genes leaves room for an outlier, and so for a look at many."""
    return values.shape[1] < _GLANCED or _isolation(values)[0].max() > _AT_A_GLANCE


def large_parts(rows: np.ndarray, labels: Labels) -> list[np.ndarray]:
    """The rows of each large subject or group, which may be quieter than the whole study."""
    part = combined(labels.codes, labels.sheet["subject"])[rows]
    part = np.where(sizes(part) >= _LARGE, part, -1 - labels.codes[rows])
    large = (sizes(part) >= _LARGE) & (sizes(part) < len(rows))
    return [rows[part == code] for code in np.unique(part[large])]


def neighbours(values: np.ndarray, others: np.ndarray, same: np.ndarray) -> np.ndarray:
    """The few ``others`` nearest to each sample, in order, but none that is the ``same``."""
    nearness = values @ others.T
    nearness -= np.einsum("ij,ij->i", others, others) / 2
    nearness[same] = -np.inf
    near = np.empty((_NEIGHBOURS, len(values)), int)
    for nearest in near:  # quicker than sorting
        nearest[:] = nearness.argmax(axis=1)
        nearness[np.arange(len(values)), nearest] = -np.inf
    return near


def _isolation(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """How many times further each sample is from its neighbours than is usual, and the nearest.

    This is a local outlier factor (Breunig 2000) on the second neighbour, so that two samples
    spoiled in the same way do not vouch for each other.
    """
    everyone, step = np.arange(len(values)), 1 + len(values) // _LANDMARKS
    near = step * neighbours(values, values[::step], everyone[:, None] == everyone[::step])
    gaps = np.abs(values - values[near[1]])
    polled = gaps[:: 1 + len(gaps) // _POLLED]
    usual = np.sort(polled, axis=0)[len(polled) // 2]
    usual += median(usual) / 2 + 1e-6
    ratio = _ratio(gaps, usual, near)
    if step > 1:  # a small group may have no landmark of its own
        far = np.flatnonzero(ratio > _RATIO)
        near[:, far] = neighbours(values[far], values, far[:, None] == everyone)
        gaps[far] = np.abs(values[far] - values[near[1, far]])
        ratio = _ratio(gaps, usual, near)
    return ratio, near[0]


def _ratio(gaps: np.ndarray, usual: np.ndarray, near: np.ndarray) -> np.ndarray:
    capped = np.minimum(gaps / usual, _MOST_PER_GENE)
    distance = np.sqrt(np.einsum("ij,ij->i", capped, capped))
    around = np.maximum(median(distance[near]), median(distance))
    return distance / np.where(around > 0, around, np.inf)


def _rare_kind(labels: Labels, rows: np.ndarray, row: int, nearest: int) -> bool:
    """Whether the sheet says that this sample is of a kind too rare to have neighbours."""
    if (peers := sizes(labels.codes[rows]))[row] < 3 <= median(peers):
        return True
    for name, cells in labels.sheet.items():
        codes, peers = cells[rows], sizes(cells[rows])
        usually_more = median(peers) >= 3 if name == "time" else len(set(codes)) < len(rows) / 4 + 1
        if peers[row] == 2 and codes[nearest] == codes[row] and codes.min() >= 0 and usually_more:
            return True
    return False
