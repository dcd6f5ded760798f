"""Are a pool's cells out of step with each other, or is each one weak?

Either shrinks the rhythm of their sum. Only cells that are out of step also differ from each
other in the cycle's plane, by more than their counts explain. So the pool's place and its cells'
scatter are weighed together, on a grid of mean phase, shape and amplitude. Angles are in radians.
"""

import numpy as np

from genedial.cells.place import Place
from genedial.cells.scatter import CellScatter
from genedial.cells.shapes import CHANCE, MOMENTS, SPLIT, SPREAD_OF, SPREADS, mixed
from genedial.cycle.grid import GRID, STEPS, tempered
from genedial.cycle.priors import Priors

AMPLITUDES = np.r_[0.04:0.4:0.08, np.geomspace(0.44, 3, 22), 3.4, 4, 4.8, 5.8, 7]
_ANGLES = 2 * np.pi * GRID[::2]
_EXCESSES = np.array([0.4, 1.0, 2.0, 4.0])  # multiples of the expected overdispersion
_EXCESS_PRIOR = np.log([0.25, 0.4, 0.25, 0.1], dtype=np.float32)
_WIDTHS = np.gradient(AMPLITUDES)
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
    place: Place, scatter: CellScatter | None, priors: Priors, one_donor: bool
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """From a pool's place and its cells' scatter, four sets of probabilities.

    They are of its mean phase and of its cells' phases, on the grid; of ``SPREADS``; and of
    ``AMPLITUDES``.
    """
    grid = _of_place(place, _log_prior(priors, one_donor), priors.pool_donor_sd)
    likely = np.flatnonzero(grid > grid.max() - _NEGLIGIBLE)
    logs, (row, amplitude) = grid.ravel()[likely], np.divmod(likely, len(AMPLITUDES))
    if scatter:
        logs += _of_scatter(likely, scatter)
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


def _of_scatter(points: np.ndarray, scatter: CellScatter) -> np.ndarray:
    """Wishart's log-likelihood of the cells' scatter, at these points of the grid."""
    noise = (scatter.counting + scatter.excess * _EXCESSES[:, None, None])[
        :, [0, 1, 0], [0, 1, 1]
    ].T
    xx, yy, xy = noise[..., None].astype(np.float32) + _COVARIANCES.take(points, axis=1)[:, None]
    seen = scatter.covariance.astype(np.float32)
    determinant = xx * yy - xy * xy
    trace = (yy * seen[0, 0] + xx * seen[1, 1] - 2 * xy * seen[0, 1]) / determinant
    logs = _EXCESS_PRIOR[:, None] - scatter.cells / 2 * (np.log(determinant) + trace)
    top = logs.max(axis=0)
    return top + np.log(np.exp(np.maximum(logs - top, -50)).sum(axis=0))
