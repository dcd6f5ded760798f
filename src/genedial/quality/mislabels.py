"""Samples that fit another label far better than their own, where the rest fit theirs."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from genedial.quality.projection import project

FEWEST_GENES = 4
# Twice the log likelihood ratio that names a sample. Biology moves a sample a short way far more
# often than a long way, so more is asked of a near label: 16 for the furthest, 28 for 4 h of 24.
_EVIDENCE, _IF_NEAR = 12, 4
_DOUBT = 6  # the same, for being set aside and read again
_SMALL = 0.25  # a squared distance: halfway to the other group, or 2 hours of 24
_ROUNDS = 4


def mislabelled(
    values: np.ndarray,
    labels: np.ndarray,
    block: np.ndarray,
    best_label: Callable[[np.ndarray], np.ndarray],
    sheet: pd.DataFrame,
    kind: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Each sample's place among the labels, and whether its own label is wrong.

    ``best_label`` gives the label that each place is at, or NaN if it is at none or too near its
    own. Samples of different ``kind`` may scatter differently, as tumours and normal tissue do.
    """
    count = len(values)
    place = _placed(values, labels, block)
    error = ((place - labels) ** 2).sum(axis=1)
    worst = np.argsort(-error)[: _most(count)]
    best = best_label(place)
    gained = error - ((place - best) ** 2).sum(axis=1)
    width = labels.shape[1]  # of the labels: 1 from group to group, 2 across the circle
    needed = _EVIDENCE + _IF_NEAR * width**2 / ((best - labels) ** 2).sum(axis=1)
    candidates = [row for row in worst if gained[row] > 0]
    wrong = np.zeros(count, bool)
    # As in Rosner's test for outliers, the most that stand out together from all the rest.
    for named in range(len(candidates), 0, -1):
        rows, rest = np.array(candidates[:named]), ~np.isnan(error)
        rest[rows] = False
        by_kind = np.bincount(kind, np.where(rest, error, 0)) / np.bincount(kind, rest).clip(1)
        variance = np.maximum(by_kind[kind[rows]], error[rest].mean()) / labels.shape[1]
        freedom = rest.sum() * labels.shape[1]
        evidence = freedom * np.log1p(gained[rows] / (variance + 1e-9) / freedom)
        if (evidence > needed[rows]).all():
            wrong[[row for row in rows if not _shared(row, error, sheet, kind)]] = True
            break
    return place, wrong


def _placed(values: np.ndarray, labels: np.ndarray, block: np.ndarray) -> np.ndarray:
    """Each sample's place, as taught by those others that are not in doubt themselves."""
    aside, places = np.zeros(len(values), bool), dict[bytes, np.ndarray]()
    while aside.tobytes() not in places and len(places) < _ROUNDS:
        place = places[aside.tobytes()] = project(values, labels, block, ~aside)
        error = ((place - labels) ** 2).sum(axis=1)
        if np.isnan(error).all():
            break
        rank = np.argsort(np.argsort(-error))
        limit = max(_DOUBT * np.nanmedian(error) / labels.shape[1], _SMALL)
        aside = (rank < _most(len(values))) & (error > limit)
        if len(places) == 1:
            # In a small study a swap hides itself: it blurs every sample, and above all the
            # replicates of the two.
            aside |= (rank < min(len(values) // 3, 4)) & (error > _SMALL * labels.shape[1] ** 2)
    return places.get(aside.tobytes(), place)


def _most(count: int) -> int:
    """How many labels may be wrong before the study is no guide to which."""
    return max(2, count // 5)


def _shared(row: int, error: np.ndarray, sheet: pd.DataFrame, kind: np.ndarray) -> bool:
    """Whether most samples that are like this one, in some column of the sheet, are off too.

    That is biology and no slip: a night worker, a knock-out, the hour before a treatment.
    """
    others = ~np.isnan(error) & (np.arange(len(error)) != row)
    for name, column in sheet.items():
        codes = pd.factorize(column)[0]
        level = others & (codes == codes[row]) & (codes >= 0)
        for alike in (level, level & (kind == kind[row])):
            enough = alike.sum() >= (1 if name == "time" else 2)
            if enough and (error[alike] > error[row] / 4).mean() > 0.5:
                return True
    return False
