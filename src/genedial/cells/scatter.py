"""How far a pool's cells lie from each other in the plane of the cycle."""

from typing import NamedTuple

import numpy as np

from genedial.cycle.counts import ScoreMoments

_MOST_CELLS = 400  # further cells would only magnify the model's own faults
_FAR = 20.0  # a cell's squared distance, beyond which it counts as no further


class CellScatter(NamedTuple):
    """Their covariance, as precise as that of so many Gaussian ``cells``; and its noise's parts."""

    covariance: np.ndarray
    cells: float
    counting: np.ndarray
    excess: np.ndarray


def scatter_of(scores: np.ndarray, totals: np.ndarray, moments: ScoreMoments) -> CellScatter | None:
    """None if too few cells or genes have counts."""
    scores, totals = scores[totals > 0], totals[totals > 0]
    if (count := len(totals)) < 3 or not np.linalg.cond(moments.slope) < 1e6:
        return None
    inverse = np.linalg.inv(moments.slope)
    steps = (scores / totals[:, None] - moments.mean) @ inverse
    weights = totals / moments.variance(totals)
    weights /= weights.sum()
    counting = inverse @ moments.counting @ inverse * (weights @ (1 / totals))
    noise = counting + (excess := inverse @ moments.excess @ inverse)

    steps = (steps - weights @ steps) * np.sqrt(weights * count)[:, None]
    distance = (steps @ np.linalg.inv((steps.T @ steps + noise) / count) * steps).sum(axis=1)
    # Where a cell has few counts of these genes, far cells are the rule and must count in full.
    far = _FAR * max(1, np.trace(noise))
    steps = steps * np.sqrt(far / np.maximum(distance, far))[:, None]
    cells = (count - 1) * 4 / max(4, np.minimum(distance, far).var())
    return CellScatter(
        steps.T @ steps / (count - 1), 1 / (1 / cells + 1 / _MOST_CELLS), counting, excess
    )
