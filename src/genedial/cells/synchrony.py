"""Are a pool's cells out of step with each other, or is each one weak?

Either shrinks the rhythm of their sum. Only cells that are out of step also differ from each
other in the cycle's plane, by more than their counts explain. So the pool's place and its cells'
scatter are weighed together, on a grid of mean phase, shape and amplitude. Angles are in radians.
"""

from dataclasses import dataclass

import numpy as np

from genedial.cells.place import Place
from genedial.cells.shapes import SHAPES, SPREADS
from genedial.cycle.counts import ScoreMoments
from genedial.cycle.grid import GRID, STEPS, tempered

AMPLITUDES = np.r_[0.04:0.4:0.08, np.geomspace(0.44, 3, 22)]
_ANGLES = 2 * np.pi * GRID[::2]
_EXCESSES = np.array([0.4, 1.0, 2.0, 4.0])  # multiples of the expected overdispersion
_EXCESS_PRIOR = np.log([0.25, 0.4, 0.25, 0.1])
# Most clocks are about as strong as the model's; one in five is weak, to any degree.
_AMPLITUDE_PRIOR = np.log(
    np.gradient(AMPLITUDES)
    * (0.8 * np.exp(-(np.log(AMPLITUDES / 1.1) ** 2) / 0.245) / AMPLITUDES + 0.2 * (AMPLITUDES < 1))
)
_OFF_THE_CIRCLE = 0.15  # how far a donor lies from where its phase puts it, per unit of its rhythm
_MOST_CELLS = 400  # further cells would only magnify the model's own faults
_FAR = 20.0  # a cell's squared distance, beyond which it counts as no further
_NEGLIGIBLE = 14.0  # a log-probability


@dataclass(frozen=True)
class Synchrony:
    """Probabilities of a pool's mean phase on the grid, of ``SPREADS`` and of ``AMPLITUDES``.

    ``density`` is that of its cells' phases on the grid.
    """

    phase: np.ndarray
    spread: np.ndarray
    amplitude: np.ndarray
    density: np.ndarray


def synchrony(
    place: Place, scores: np.ndarray, totals: np.ndarray, moments: ScoreMoments
) -> Synchrony:
    """From a pool's place, and its cells' scores and total counts."""
    logs = _of_place(place) + np.log(SHAPES.prior)[:, None] + _AMPLITUDE_PRIOR
    if np.count_nonzero(totals) > 2 and np.linalg.cond(moments.slope) < 1e6:
        likely = np.nonzero(logs > logs.max() - _NEGLIGIBLE)
        kept = logs[likely] + _of_scatter(*likely, scores[totals > 0], totals[totals > 0], moments)
        logs.fill(-np.inf)
        logs[likely] = kept
    joint = tempered(logs.reshape(1, -1)).reshape(logs.shape)
    by_shape = joint.sum(axis=2)
    phase = np.interp(GRID, GRID[::2], by_shape.sum(axis=1), period=1) * len(_ANGLES) / STEPS
    spread = np.bincount(SHAPES.spread, by_shape.sum(axis=0), len(SPREADS))
    return Synchrony(phase, spread, joint.sum(axis=(0, 1)), SHAPES.mixed(_ANGLES, by_shape))


def _of_place(place: Place) -> np.ndarray:
    """The log-likelihood of the place, for angles × shapes × amplitudes."""
    variance, axes = np.linalg.eigh(place.covariance)
    radius = SHAPES.resultant[:, None] * AMPLITUDES
    towards = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)]) @ axes
    logs = np.zeros((len(_ANGLES), *radius.shape))
    for axis, at in enumerate(place.centre @ axes):
        total = variance[axis] + (_OFF_THE_CIRCLE * radius) ** 2
        logs -= ((at - towards[:, axis, None, None] * radius) ** 2 / total + np.log(total)) / 2
    return logs


def _of_scatter(
    angle: np.ndarray,
    shape: np.ndarray,
    amplitude: np.ndarray,
    scores: np.ndarray,
    totals: np.ndarray,
    moments: ScoreMoments,
) -> np.ndarray:
    """Wishart's log-likelihood of the cells' scatter, at these points of the grid."""
    inverse = np.linalg.inv(moments.slope)
    steps = (scores / totals[:, None] - moments.mean) @ inverse
    weights = totals / moments.variance(totals)
    weights /= weights.sum()
    counting = inverse @ moments.counting @ inverse * (weights @ (1 / totals))
    excess = inverse @ moments.excess @ inverse
    scatter, cells = _scatter(steps, weights, counting + excess)

    power = AMPLITUDES[amplitude] ** 2
    along, across = power * SHAPES.along[shape], power * SHAPES.across[shape]
    even, uneven = (along + across) / 2, (along - across) / 2
    cos, sin = (uneven * wave(2 * _ANGLES)[angle] for wave in (np.cos, np.sin))
    noise = counting[..., None, None] + excess[..., None, None] * _EXCESSES[:, None]
    xx, yy, xy = noise[0, 0] + even + cos, noise[1, 1] + even - cos, noise[0, 1] + sin
    determinant = xx * yy - xy * xy
    trace = (yy * scatter[0, 0] + xx * scatter[1, 1] - 2 * xy * scatter[0, 1]) / determinant
    logs = _EXCESS_PRIOR[:, None] - cells / 2 * (np.log(determinant) + trace)
    top = logs.max(axis=0)
    return top + np.log(np.exp(np.maximum(logs - top, -50)).sum(axis=0))


def _scatter(steps: np.ndarray, weights: np.ndarray, noise: np.ndarray) -> tuple[np.ndarray, float]:
    """The cells' covariance, and how many Gaussian cells would give it as precisely."""
    count = len(steps)
    steps = (steps - weights @ steps) * np.sqrt(weights * count)[:, None]
    distance = ((steps @ np.linalg.inv(steps.T @ steps / count + noise / count)) * steps).sum(
        axis=1
    )
    # Where a cell has few counts of these genes, far cells are the rule and must count in full.
    far = _FAR * max(1, np.trace(noise))
    steps = steps * np.sqrt(far / np.maximum(distance, far))[:, None]
    cells = (count - 1) * 4 / max(4, np.minimum(distance, far).var())
    return steps.T @ steps / (count - 1), 1 / (1 / cells + 1 / _MOST_CELLS)
