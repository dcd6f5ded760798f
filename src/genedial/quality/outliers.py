"""Samples that resemble no others.

Each is measured against its nearest neighbours and not against the mean, so tissues, genotypes and
batches may differ as they like without being named in advance.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from genedial.quality.expressed import Passed, thinned
from genedial.quality.labels import Labels
from genedial.quality.result import Findings

FEWEST_SAMPLES = 6
_FEWEST_GENES = 4
_LARGE = 12  # samples
_GENES = 1500
_NEIGHBOURS = 5
_LANDMARKS = 500
_MOST_PER_GENE = 10  # times its usual difference: a few wild genes spoil only themselves
_RATIO = 2.3


def find(passed: Passed, labels: Labels) -> tuple[np.ndarray, Findings]:
    """Each sample's isolation, and the outliers."""
    ratio, nearest = isolation(passed.values)
    # Distances over a few genes scatter more.
    limit = _RATIO * (1 + 3 / np.sqrt(np.clip(passed.values.shape[1], 1, _GENES)))
    return ratio, {
        passed.rows[row]: ("outlier", f"is {ratio[row]:.1f} times as far from the rest as is usual")
        for row in np.flatnonzero(ratio > limit).tolist()
        if not _rare_kind(passed.sheet, labels.codes[passed.rows], row, nearest[row])
    }


def find_within(passed: Passed, labels: Labels) -> tuple[np.ndarray, Findings]:
    """The same within each large group or subject, which may be quieter than the whole study."""
    subject = pd.factorize(passed.sheet["subject"])[0]
    kind = labels.codes[passed.rows] * len(subject) + subject
    kind = np.where(_sizes(kind) >= _LARGE, kind, -1 - labels.codes[passed.rows])
    ratio, found = np.full(len(kind), np.nan), Findings()
    some = replace(passed, values=thinned(passed.values, _GENES))
    for code in np.unique(kind[(_sizes(kind) >= _LARGE) & (_sizes(kind) < len(kind))]):
        ratio[kind == code], named = find(some.take(kind == code), labels)
        found |= named
    return ratio, found


def isolation(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """How many times further each sample is from its neighbours than is usual, and the nearest.

    This is a local outlier factor (Breunig 2000) on the second neighbour, so that two samples
    spoiled in the same way do not vouch for each other.
    """
    count, genes = values.shape
    if count < FEWEST_SAMPLES or genes < _FEWEST_GENES:
        return np.full(count, np.nan), np.arange(count)
    values, everyone = thinned(values, _GENES), np.arange(count)
    landmarks = everyone[:: 1 + count // _LANDMARKS]
    near = neighbours(values, everyone, landmarks)
    gaps = np.abs(values - values[near[:, 1]])
    usual = np.sort(gaps[landmarks], axis=0)[len(landmarks) // 2]
    usual += np.median(usual) / 2 + 1e-6
    ratio = _ratio(gaps, usual, near)
    if len(landmarks) < count:  # a small group may have no landmark of its own
        far = np.flatnonzero(ratio > _RATIO)
        near[far] = neighbours(values, far, everyone)
        gaps[far] = np.abs(values[far] - values[near[far, 1]])
        ratio = _ratio(gaps, usual, near)
    return ratio, near[:, 0]


def _rare_kind(sheet: pd.DataFrame, group: np.ndarray, row: int, nearest: int) -> bool:
    """Whether the sheet says that this sample is of a kind too rare to have neighbours."""
    if (group == group[row]).sum() < 3 and np.median(_sizes(group)) >= 3:
        return True
    for _, column in sheet.drop(columns="time").items():
        codes = pd.factorize(column)[0]
        pair = (codes == codes[row]).sum() == 2 and codes[nearest] == codes[row]
        if pair and codes.min() >= 0 and codes.max() < len(codes) / 4:
            return True
    return False


def _sizes(codes: np.ndarray) -> np.ndarray:
    """How many samples have each sample's code."""
    _, which, sizes = np.unique(codes, return_inverse=True, return_counts=True)
    return sizes[which]


def neighbours(values: np.ndarray, rows: np.ndarray, among: np.ndarray) -> np.ndarray:
    """The few samples of ``among`` that are nearest to each of ``rows``, the nearest first."""
    others = values[among]
    distance = np.einsum("ij,ij->i", others, others) - 2 * values[rows] @ others.T
    distance[rows[:, None] == among] = np.inf
    return among[np.argsort(distance, axis=1)[:, :_NEIGHBOURS]]


def _ratio(gaps: np.ndarray, usual: np.ndarray, near: np.ndarray) -> np.ndarray:
    distance = np.linalg.norm(np.minimum(gaps / usual, _MOST_PER_GENE), axis=1)
    around = np.maximum(np.median(distance[near], axis=1), np.median(distance))
    return distance / np.where(around > 0, around, np.inf)
