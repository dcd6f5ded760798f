"""Samples that fit another label far better than their own, where the rest fit theirs."""

from collections.abc import Callable, Iterator

import numpy as np

from genedial.quality.expressed import thinned
from genedial.quality.outliers import neighbours
from genedial.quality.projection import project

# Twice the log likelihood ratio that names a sample alone, and each of two that changed places.
_ALONE, _IN_A_SWAP = 16, 10
_ASIDE = 6  # times the median squared error, for being set aside and read again
_SMALL = 0.25  # a squared distance: halfway to the other group, or 2 hours of 24
_ROUNDS = 4
_GENES = 1000


def mislabelled(
    values: np.ndarray,
    labels: np.ndarray,
    best_label: Callable[[np.ndarray], np.ndarray],
    sheet: dict,
    *,
    block: np.ndarray,
    kind: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Each sample's place among the labels, and whether its own label is wrong.

    ``best_label`` gives the label that each place is at, or NaN if it is at none or near its own.
    Each ``block`` has its own levels of the genes. Samples of different ``kind`` may scatter
    differently, as tumours and normal tissue do.
    """
    count, dimensions = labels.shape
    first, place = _placed(values, labels, block)
    error, best = _squared(place - labels), best_label(place)
    gained = error - _squared(place - best)
    # An error that appears only once others are set aside comes of the gap that they leave.
    gained[_squared(first - labels) < error / 4] = np.nan
    candidates = [row for row in np.argsort(-error)[: _most(count)] if gained[row] > 0]
    far = _squared(best - labels) > dimensions**2 / 2  # biology alone often makes up to 6 h of 24
    paired = np.clip(2 + 2 * np.log(count), _IN_A_SWAP, _ALONE)  # among many, chance makes pairs

    wrong = np.zeros(count, bool)
    # As in Rosner's test for outliers, the most that stand out together from all the rest.
    for named in range(len(candidates), 0, -1):
        rows, rest = np.array(candidates[:named]), ~np.isnan(error)
        rest[rows] = False
        if rest.sum() < 3:
            continue
        by_kind = np.bincount(kind, np.where(rest, error, 0)) / np.bincount(kind, rest).clip(1)
        scatter = np.maximum(by_kind[kind[rows]], error[rest].mean()) + 1e-9
        evidence = rest.sum() * dimensions * np.log1p(gained[rows] / scatter / rest.sum())
        if (evidence > paired).all():
            sure = (far[rows] & (evidence > _ALONE)) | _exchanged(place[rows], labels[rows])
            if sure.any():
                wrong[rows[sure]] = ~_shared(rows[sure], error, values, sheet, labels, kind)
                break
    return place, wrong


def _placed(
    values: np.ndarray, labels: np.ndarray, block: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each sample's place as taught by all the others, and by those that are not in doubt."""
    aside, places = np.zeros(len(values), bool), dict[bytes, np.ndarray]()
    while aside.tobytes() not in places and len(places) < _ROUNDS:
        place = places[aside.tobytes()] = project(values, labels, block, ~aside)
        error = _squared(place - labels)
        if np.isnan(error).all():
            break
        rank = np.argsort(np.argsort(-error))
        limit = max(_ASIDE * np.nanmedian(error) / labels.shape[1], _SMALL)
        aside = (rank < _most(len(values))) & (error > limit)
        if len(places) == 1:
            # In a small study a swap hides itself: it blurs every sample, and above all the
            # replicates of the two.
            aside |= (rank < min(len(values) // 3, 4)) & (error > _SMALL * labels.shape[1] ** 2)
        # A swap blurs its whole block, which must keep enough samples to give its own levels.
        order, sizes = np.lexsort((-error, block)), np.bincount(block)
        first = (np.cumsum(sizes) - sizes)[block]
        worst = np.argsort(order) - first < sizes[block] // 3
        aside &= worst | (error > error[order][first] / 4)
    return next(iter(places.values())), places.get(aside.tobytes(), place)


def _squared(differences: np.ndarray) -> np.ndarray:
    return (differences**2).sum(axis=-1)


def _most(count: int) -> int:
    """How many labels may be wrong before the study is no guide to which."""
    return max(2, count // 5)


def _exchanged(place: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Which samples lie at the label of another, which lies at theirs."""
    distance = _squared(place[:, None] - labels)
    nearer = distance < np.diag(distance)[:, None] / 4
    return (nearer & nearer.T).any(axis=1)


def _shared(
    rows: np.ndarray,
    error: np.ndarray,
    values: np.ndarray,
    sheet: dict,
    labels: np.ndarray,
    kind: np.ndarray,
) -> np.ndarray:
    """For each row, whether most of some set of samples like it are off too.

    That is biology and no slip: a night worker, a knock-out, the hour before a treatment.
    """
    known = ~np.isnan(error)
    values = thinned(values, _GENES)
    near = neighbours(values[rows], values, (rows[:, None] == np.arange(len(values))) | ~known).T

    def likes(row: int, nearest: np.ndarray) -> Iterator[np.ndarray]:
        yield nearest
        if labels.shape[1] == 2 and np.allclose(labels[nearest[0]], labels[row]):
            yield nearest[:1]  # a twin from the same hour
        for name, codes in sheet.items():
            level = known & (codes == codes[row]) & (codes >= 0)
            level[row] = False
            for alike in (level, level & (kind == kind[row])):
                if alike.sum() >= (1 if name == "time" else 2):
                    yield alike

    return np.array(
        [
            any((error[alike] > error[row] / 4).mean() > 0.5 for alike in likes(row, nearest))
            for row, nearest in zip(rows, near, strict=True)
        ]
    )
