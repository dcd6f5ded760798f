"""The phase and arc of each cell of a pool, and of the pool itself."""

from dataclasses import dataclass

import numpy as np

from genedial import circular
from genedial.cells.place import Place
from genedial.cells.shapes import SPREADS, wrapped_normal
from genedial.cells.synchrony import AMPLITUDES, synchrony
from genedial.cycle.counts import UNIT, CountCurves, count_log_likelihood
from genedial.cycle.grid import STEPS, tempered
from genedial.cycle.posterior import arcs, radius
from genedial.cycle.priors import Priors

LEVEL = 0.9
VAGUE_ARC = 2 / 3  # of the cycle
VAGUE_SPREAD = 6 / 24  # an interval this wide says nothing of the spread
_FLAT = 0.1  # the mean resultant length under which there is no phase to give
_BLOCK = 2000  # cells
_LAGS = (np.arange(STEPS) - np.arange(STEPS)[:, None]) % STEPS


@dataclass(frozen=True)
class Pool:
    """One pool, as one set of genes shows it."""

    curves: CountCurves
    place: Place
    rates: np.ndarray
    scores: np.ndarray
    totals: np.ndarray


@dataclass(frozen=True)
class PoolPhases:
    """Phases and spreads are fractions of the cycle.

    Attributes
    ----------
    cells, mean
        The phase and the half-width of its arc, for each cell and for their mean.
    spread, amplitude
        The median, and the ends of the interval.
    """

    cells: np.ndarray
    mean: np.ndarray
    spread: np.ndarray
    amplitude: np.ndarray

    @property
    def has_spread(self) -> bool:
        return bool(self.spread[2] - self.spread[1] <= VAGUE_SPREAD)


def pool_phases(priors: Priors, scatter: float, pool: Pool) -> PoolPhases:
    """Each cell's prior is how its own pool's phases are spread, so one hour stays one hour.

    ``scatter`` is the SD of the hour about a tissue's own phase, in radians.
    """
    moments = pool.curves.moments(pool.rates)
    fit = synchrony(pool.place, pool.scores, pool.totals, moments, priors)
    amplitude = float(fit.amplitude @ AMPLITUDES)
    prior = (1 - priors.stray_cells) * fit.density + priors.stray_cells / STEPS
    expected = pool.curves.expected(pool.rates, amplitude, prior)
    # An error in the pool's place turns all its cells together, the more so if they are weak.
    turn = np.sqrt(np.trace(pool.place.covariance) / 2) / AMPLITUDES
    blur = (fit.amplitude @ wrapped_normal(np.minimum(np.hypot(scatter, turn), 4)))[_LAGS]
    cells = np.empty((len(pool.totals), 2), np.float32)
    for start in range(0, len(cells), _BLOCK):
        rows = slice(start, start + _BLOCK)
        logs = count_log_likelihood(pool.scores[rows], pool.totals[rows], amplitude, expected)
        logs = logs / moments.temperature(pool.totals[rows])[:, None] + np.log(prior)
        cells[rows] = _arcs(tempered(logs) @ blur)
    mean = _arcs(fit.phase[None] @ wrapped_normal(np.array([scatter]))[0, _LAGS])[0]
    spread = _quantiles(SPREADS, fit.spread) / (2 * np.pi)
    return PoolPhases(cells, mean, spread, _quantiles(AMPLITUDES, fit.amplitude))


def arc_ends(phase: np.ndarray, half: np.ndarray, period: float) -> dict[str, np.ndarray]:
    """The columns of a table, in the model's unit. With no phase, the arc is the whole cycle."""
    whole = np.isnan(phase) | (half >= 0.5)
    lower, upper = (circular.wrap((phase + side * half) * period, period) for side in (-1, 1))
    return {
        "phase": circular.wrap(phase * period, period),
        "lower": np.where(whole, 0, lower),
        "upper": np.where(whole, period, upper),
    }


def _arcs(posterior: np.ndarray) -> np.ndarray:
    phase, mass = arcs(posterior)
    flat = np.hypot(*(posterior @ UNIT).T) < _FLAT
    return np.column_stack([np.where(flat, np.nan, phase), radius(mass, LEVEL)])


def _quantiles(values: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
    edges = np.r_[0, (values[1:] + values[:-1]) / 2, values[-1]]
    levels = [0.5, (1 - LEVEL) / 2, (1 + LEVEL) / 2]
    return np.interp(levels, np.r_[0, probabilities.cumsum()], edges)
