"""Samples that fit another label far better than their own, where the rest fit theirs."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from genedial.quality.projection import project

FEWEST_GENES = 4
_EVIDENCE = 30  # twice the log likelihood ratio, in a large study
_DOUBT = 6  # the same, for being set aside and read again
_ROUNDS = 3


def mislabelled(
    values: np.ndarray,
    labels: np.ndarray,
    block: np.ndarray,
    best_label: Callable[[np.ndarray], np.ndarray],
    sheet: pd.DataFrame,
    kind: np.ndarray | None = None,
) -> tuple[np.ndarray, np.ndarray]:
    """Each sample's place among the labels, and whether its own label is wrong.

    ``best_label`` gives the label that each place is at, or NaN if it is at none or too near its
    own. Samples of different ``kind`` may scatter differently, as tumours and normal tissue do.
    """
    count = len(values)
    kind = np.zeros(count, int) if kind is None else kind
    aside, most = np.zeros(count, bool), max(2, count // 5)
    for round_ in range(_ROUNDS):  # the two halves of a swap hide each other until both are aside
        place = project(values, labels, block, ~aside)
        error = ((place - labels) ** 2).sum(axis=1)
        if np.isnan(error).mean() > 0.5:
            return place, np.zeros(count, bool)
        worst = np.argsort(-error)[:most]
        doubted = np.zeros(count, bool)
        doubted[worst] = error[worst] > max(_DOUBT * np.nanmedian(error) / labels.shape[1], 0.25)
        if (doubted == aside).all() or round_ == _ROUNDS - 1:
            break
        aside = doubted

    gained = error - ((place - best_label(place)) ** 2).sum(axis=1)
    candidates = [row for row in worst if gained[row] > 0]
    wrong = np.zeros(count, bool)
    # As in Rosner's test for outliers, the most that stand out together from all the rest.
    for named in range(len(candidates), 0, -1):
        rows, rest = np.array(candidates[:named]), ~np.isnan(error)
        rest[rows] = False
        by_kind = np.bincount(kind, np.where(rest, error, 0)) / np.bincount(kind, rest).clip(1)
        variance = np.maximum(by_kind[kind[rows]], error[rest].mean()) / labels.shape[1]
        if (gained[rows] > _EVIDENCE * (1 + 5 / rest.sum()) * variance).all():
            wrong[[row for row in rows if not _shared(row, error, sheet, kind)]] = True
            break
    return place, wrong


def _shared(row: int, error: np.ndarray, sheet: pd.DataFrame, kind: np.ndarray) -> bool:
    """Whether most samples that are like this one, in some column of the sheet, are off too.

    That is biology and no slip: a night worker, a knock-out, the hour before a treatment.
    """
    for name, column in sheet.items():
        codes = pd.factorize(column)[0]
        alike = (codes == codes[row]) & (kind == kind[row]) & ~np.isnan(error)
        alike[row] = False
        enough = codes[row] >= 0 and alike.sum() >= (1 if name == "time" else 2)
        if enough and (error[alike] > error[row] / 4).mean() > 0.5:
            return True
    return False
