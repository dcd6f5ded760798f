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
from genedial.cycle.priors import Priors

AMPLITUDES = np.r_[0.04:0.4:0.08, np.geomspace(0.44, 3, 22), 3.4, 4, 4.8, 5.8, 7]
_ANGLES = 2 * np.pi * GRID[::2]
_EXCESSES = np.array([0.4, 1.0, 2.0, 4.0])  # multiples of the expected overdispersion
_EXCESS_PRIOR = np.log([0.25, 0.4, 0.25, 0.1], dtype=np.float32)
# Most clocks are about as strong as the model's. Some are weak, to any degree, and a few are
# far stronger, where the nearest tissue's rhythms are faint.
_USUAL = np.exp(-(np.log(AMPLITUDES / 1.1) ** 2) / (2 * 0.35**2)) / AMPLITUDES
_UNUSUAL = np.where(AMPLITUDES < 1, 1, 0.2 / AMPLITUDES**2)
_OFF_THE_CIRCLE = 0.15  # how far a donor lies from where its phase puts it, per unit of its rhythm
_MOST_CELLS = 400  # further cells would only magnify the model's own faults
_FAR = 20.0  # a cell's squared distance, beyond which it counts as no further
_NEGLIGIBLE = 11.0  # a log-probability


def _covariances() -> np.ndarray:
    """That of the cells' places (xx, yy and xy), at each point of the grid."""
    along, across = (
        np.outer(part, AMPLITUDES**2).ravel() for part in (SHAPES.along, SHAPES.across)
    )
    even, uneven = (along + across) / 2, (along - across) / 2
    cos, sin = (np.outer(wave(2 * _ANGLES), uneven) for wave in (np.cos, np.sin))
    return np.array([even + cos, even - cos, sin], np.float32).reshape(3, -1)


_COVARIANCES = _covariances()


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
    place: Place, scores: np.ndarray, totals: np.ndarray, moments: ScoreMoments, priors: Priors
) -> Synchrony:
    """From a pool's place, and its cells' scores and total counts."""
    grid = _of_place(place, _log_prior(priors))
    likely = np.flatnonzero(grid > grid.max() - _NEGLIGIBLE)
    logs, (row, amplitude) = grid.ravel()[likely], np.divmod(likely, len(AMPLITUDES))
    if np.count_nonzero(seen := totals > 0) > 2 and np.linalg.cond(moments.slope) < 1e6:
        logs += _of_scatter(likely, scores[seen], totals[seen], moments)
    chances = tempered(logs[None])[0]
    by_shape = np.bincount(row, chances, grid[..., 0].size)
    by_shape = by_shape.reshape(grid.shape[:2])
    phase = np.interp(GRID, GRID[::2], by_shape.sum(axis=1), period=1) * len(_ANGLES) / STEPS
    spread = np.bincount(SHAPES.spread, by_shape.sum(axis=0), len(SPREADS))
    return Synchrony(
        phase,
        spread,
        np.bincount(amplitude, chances, len(AMPLITUDES)),
        SHAPES.mixed(_ANGLES, by_shape),
    )


def _log_prior(priors: Priors) -> np.ndarray:
    """For shapes × amplitudes."""
    shape = SHAPES.prior * np.where(SHAPES.split, priors.split_cells, 1 - priors.split_cells)
    amplitude = (1 - priors.weak_cells) * _USUAL + priors.weak_cells * _UNUSUAL
    return np.log(np.outer(shape, np.gradient(AMPLITUDES) * amplitude))


def _of_place(place: Place, log_prior: np.ndarray) -> np.ndarray:
    """The log-posterior given the place alone, for angles × shapes × amplitudes."""
    variance, axes = np.linalg.eigh(place.covariance)
    radius, at = (SHAPES.resultant[:, None] * AMPLITUDES).ravel(), place.centre @ axes
    towards = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)]) @ axes
    total = variance[:, None] + (_OFF_THE_CIRCLE * radius) ** 2
    # The square of (at − towards × radius), multiplied out, so that one product makes the grid.
    constant = (at[:, None] ** 2 / total + np.log(total)).sum(axis=0) / -2 + log_prior.ravel()
    of_angle = np.column_stack([towards * at, -(towards**2) / 2, np.ones(len(towards))])
    logs = of_angle @ np.vstack([radius / total, radius**2 / total, constant])
    return logs.reshape(len(_ANGLES), *log_prior.shape)


def _of_scatter(
    points: np.ndarray,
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

    noise = (counting + excess * _EXCESSES[:, None, None])[:, [0, 1, 0], [0, 1, 1]].T
    xx, yy, xy = noise[..., None].astype(np.float32) + _COVARIANCES.take(points, axis=1)[:, None]
    scatter = scatter.astype(np.float32)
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
    return steps.T @ steps / (count - 1), float(1 / (1 / cells + 1 / _MOST_CELLS))
