"""The phase and arc of each cell of a pool, and of the pool itself."""

from typing import NamedTuple

import numpy as np

from genedial import circular
from genedial.cells.place import Place
from genedial.cells.scatter import CellScatter
from genedial.cells.shapes import SPREADS, wrapped_normal
from genedial.cells.synchrony import AMPLITUDES, synchrony
from genedial.cycle.counts import UNIT, CountCurves, count_log_likelihood
from genedial.cycle.grid import STEPS, tempered
from genedial.cycle.posterior import arcs, radius
from genedial.cycle.priors import Priors

LEVEL = 0.9
VAGUE_ARC = 2 / 3  # of the cycle
_FLAT = 0.05  # the mean resultant length under which there is no phase to give
_BLOCK = 500  # cells
_LAGS = (np.arange(STEPS) - np.arange(STEPS)[:, None]) % STEPS


class Pool(NamedTuple):
    """One pool, as one set of genes shows it. Only some sets give their cells ``arcs``."""

    curves: CountCurves
    place: Place
    scatter: CellScatter | None
    rates: np.ndarray
    scores: np.ndarray
    totals: np.ndarray
    arcs: bool


def pool_phases(
    priors: Priors, time_sd: float, one_donor: bool, pool: Pool
) -> tuple[np.ndarray, np.ndarray]:
    """Each cell's phase and the half-width of its arc, as shares of the cycle; and the pool's fit.

    That is the same two for the cells' mean, then the spread and the amplitude, each with the ends
    of its interval. A cell's prior is how its own pool's phases are spread, so one hour stays one
    hour. ``time_sd`` is the SD of the hour about a tissue's own phase, in radians.
    """
    curves, place, scatter, rates, scores, totals, with_arcs = pool
    phase, density, spread, amplitudes = synchrony(place, scatter, priors, one_donor)
    amplitude = float(amplitudes @ AMPLITUDES)
    prior = (1 - priors.stray_cells) * density + priors.stray_cells / STEPS
    expected = curves.expected(rates, amplitude, prior)
    # An error in the pool's place turns all its cells together, the more so if they are weak.
    turn = np.sqrt(np.trace(place.covariance) / 2) / AMPLITUDES
    blur = (amplitudes @ wrapped_normal(np.minimum(np.hypot(time_sd, turn), 4)))[_LAGS]
    cells = np.empty((len(totals), 2), np.float32)
    temperature = curves.moments(rates).temperature(totals)
    scores, totals = scores / temperature[:, None], totals / temperature
    for start in range(0, len(cells), _BLOCK):
        rows = slice(start, start + _BLOCK)
        logs = count_log_likelihood(scores[rows], totals[rows], amplitude, expected) + np.log(prior)
        cells[rows] = _arcs(tempered(logs), blur, with_arcs)
    mean = _arcs(phase[None], wrapped_normal(np.array([time_sd]))[0, _LAGS], with_arcs)[0]
    # The widest spreads all look alike and pull the median up, but not the mean resultant's SD.
    sd = np.sqrt(-2 * np.log(spread @ np.exp(-(SPREADS**2) / 2)))
    median, lower, upper = _quantiles(SPREADS, spread)
    spread = np.array([np.clip(sd, lower, median), lower, upper]) / (2 * np.pi)
    return cells, np.concatenate([mean, spread, _quantiles(AMPLITUDES, amplitudes)])


def _arcs(posterior: np.ndarray, blur: np.ndarray, wanted: bool) -> np.ndarray:
    mean = posterior @ (blur @ UNIT)
    phase = np.where(np.hypot(*mean.T) < _FLAT, np.nan, circular.from_unit(mean, 1.0))
    half = radius(arcs(posterior @ blur)[1], LEVEL) if wanted else np.full(len(phase), np.nan)
    return np.column_stack([phase, half])


def _quantiles(values: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
    edges = np.concatenate([[0], (values[1:] + values[:-1]) / 2, values[-1:]])
    levels = [0.5, (1 - LEVEL) / 2, (1 + LEVEL) / 2]
    return np.interp(levels, np.append(0, probabilities.cumsum()), edges)
