"""Are a pool's cells out of step with each other, or is each one weak?

Either shrinks the rhythm of their sum. Only cells that are out of step also differ from each
other in the cycle's plane, by more than their counts explain. So the pool's place and its cells'
scatter are weighed together, on a grid of mean phase, shape and amplitude. Angles are in radians.
"""

import numpy as np

from genedial.cells.place import Place
from genedial.cells.shapes import CHANCE, MOMENTS, SPLIT, SPREAD_OF, SPREADS, mixed
from genedial.cycle.counts import ScoreMoments
from genedial.cycle.grid import GRID, STEPS, tempered
from genedial.cycle.priors import Priors

AMPLITUDES = np.r_[0.04:0.4:0.08, np.geomspace(0.44, 3, 22), 3.4, 4, 4.8, 5.8, 7]
_ANGLES = 2 * np.pi * GRID[::2]
_EXCESSES = np.array([0.4, 1.0, 2.0, 4.0])  # multiples of the expected overdispersion
_EXCESS_PRIOR = np.log([0.25, 0.4, 0.25, 0.1], dtype=np.float32)
_WIDTHS = np.gradient(AMPLITUDES)
_MOST_CELLS = 400  # further cells would only magnify the model's own faults
_FAR = 20.0  # a cell's squared distance, beyond which it counts as no further
_NEGLIGIBLE = 11.0  # a log-probability


def _covariances() -> np.ndarray:
    """That of the cells' places (xx, yy and xy), at each point of the grid."""
    squared = MOMENTS[:, 1] ** 2
    even, uneven = (
        np.outer(part - squared, AMPLITUDES**2 / 2).ravel() for part in (1, MOMENTS[:, 2])
    )
    cos, sin = (np.outer(wave(2 * _ANGLES), uneven) for wave in (np.cos, np.sin))
    return np.array([even + cos, even - cos, sin], np.float32).reshape(3, -1)


_COVARIANCES = _covariances()


def synchrony(
    place: Place,
    scores: np.ndarray,
    totals: np.ndarray,
    moments: ScoreMoments,
    priors: Priors,
    one_donor: bool,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """From a pool's place and its cells' scores and total counts, four sets of probabilities.

    They are of its mean phase and of its cells' phases, on the grid; of ``SPREADS``; and of
    ``AMPLITUDES``.
    """
    grid = _of_place(place, _log_prior(priors, one_donor), priors.pool_donor_sd)
    likely = np.flatnonzero(grid > grid.max() - _NEGLIGIBLE)
    logs, (row, amplitude) = grid.ravel()[likely], np.divmod(likely, len(AMPLITUDES))
    if np.count_nonzero(seen := totals > 0) > 2 and np.linalg.cond(moments.slope) < 1e6:
        logs += _of_scatter(likely, scores[seen], totals[seen], moments)
    chances = tempered(logs[None])[0]
    by_shape = np.bincount(row, chances, grid[..., 0].size).reshape(grid.shape[:2])
    phase = np.interp(GRID, GRID[::2], by_shape.sum(axis=1), period=1) * len(_ANGLES) / STEPS
    spread = np.bincount(SPREAD_OF, by_shape.sum(axis=0), len(SPREADS))
    return phase, mixed(_ANGLES, by_shape), spread, np.bincount(amplitude, chances, len(AMPLITUDES))


def _log_prior(priors: Priors, one_donor: bool) -> np.ndarray:
    """For shapes × amplitudes."""
    shape = CHANCE * np.where(SPLIT, priors.split_cells, 1 - priors.split_cells)
    if not one_donor:  # then the cells are an untimed cohort, which may well go evenly round
        shape[len(SPREADS) - 1] += priors.cohort_spreads[0] / (1 - priors.cohort_spreads[0])
    # Most clocks are about as strong as the model's. Some are weak, to any degree, and a few are
    # far stronger, where the nearest tissue's rhythms are faint.
    scores = np.log(AMPLITUDES / priors.cell_amplitude) / priors.cell_amplitude_sd
    usual = (1 - priors.weak_cells) * np.exp(-(scores**2) / 2) / AMPLITUDES
    unusual = priors.weak_cells * np.where(AMPLITUDES < 1, 1, 0.2 / AMPLITUDES**2)
    return np.log(np.outer(shape, _WIDTHS * (usual + unusual)))


def _of_place(place: Place, log_prior: np.ndarray, donor_sd: float) -> np.ndarray:
    """The log-posterior given the place alone, for angles × shapes × amplitudes."""
    variance, axes = np.linalg.eigh(place.covariance)
    radius, at = np.outer(MOMENTS[:, 1], AMPLITUDES).ravel(), place.centre @ axes
    towards = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)]) @ axes
    total = variance[:, None] + (donor_sd * radius) ** 2
    # The square of (at − towards × radius), multiplied out, so that one product makes the grid.
    constant = (at[:, None] ** 2 / total + np.log(total)).sum(axis=0) / -2 + log_prior.ravel()
    of_angle = np.column_stack([towards * at, -(towards**2) / 2, np.ones(len(towards))])
    logs = of_angle @ np.vstack([radius / total, radius**2 / total, constant])
    return logs.reshape(len(_ANGLES), *log_prior.shape)


def _of_scatter(
    points: np.ndarray, scores: np.ndarray, totals: np.ndarray, moments: ScoreMoments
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
    inverse = np.linalg.inv((steps.T @ steps + noise) / count)
    distance = (steps @ inverse * steps).sum(axis=1)
    # Where a cell has few counts of these genes, far cells are the rule and must count in full.
    far = _FAR * max(1, np.trace(noise))
    steps = steps * np.sqrt(far / np.maximum(distance, far))[:, None]
    cells = (count - 1) * 4 / max(4, np.minimum(distance, far).var())
    return steps.T @ steps / (count - 1), float(1 / (1 / cells + 1 / _MOST_CELLS))
