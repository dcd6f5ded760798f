"""How badly a healthy cycle explains single samples."""

from dataclasses import dataclass

import numpy as np

from genedial import circular
from genedial.cycle.curves import Cycle
from genedial.cycle.draws import Draws
from genedial.cycle.grid import GRID, log_mean
from genedial.cycle.likelihood import alike
from genedial.cycle.misfit import Misfit


@dataclass(frozen=True)
class Scores:
    """Root-mean-square standardised residuals, about 1 if healthy; NaN with under three genes.

    Attributes
    ----------
    untimed
        At the best phase.
    timed
        At the best phase, with its distance from the expected one, if known, counted in.
    free
        At the best phase and the best amplitude, which are ``phase`` and ``amplitude``.
    log_odds
        The log odds for a clock whose genes may be anywhere in their range, against a healthy one.
    """

    timed: np.ndarray
    untimed: np.ndarray
    free: np.ndarray
    phase: np.ndarray
    amplitude: np.ndarray
    log_odds: np.ndarray


def score(
    cycle: Cycle, spread: np.ndarray, values: np.ndarray, expected: np.ndarray, stress: float = 1.0
) -> Scores:
    """Score each row. ``expected`` is its phase by the clock (a fraction of the cycle) or NaN.

    Timing and loss of amplitude are two dimensions among many; each counts ``stress`` times.
    """
    found = np.full((6, len(values)), np.nan)
    for block, present in alike(Draws.alone(values, expected)):
        rows, genes = block[:, 0], np.flatnonzero(present[0])
        if len(genes) >= 3:
            part = cycle.keep(genes)
            x = part.deviations(values[np.ix_(rows, genes)])
            found[:, rows] = _score(part, spread[np.ix_(genes, genes)], x, expected[rows], stress)
    return Scores(*found)


def _score(
    cycle: Cycle, spread: np.ndarray, x: np.ndarray, expected: np.ndarray, stress: float
) -> np.ndarray:
    misfit = Misfit.of(x, cycle.curve[None], spread)
    stray = (
        np.nan_to_num(circular.distance(GRID, expected[:, None], 1.0) / cycle.priors.time_sd) ** 2
    )
    gains = np.maximum(misfit.cross, 0) / (misfit.energy + 1e-12)
    freed = misfit.own - gains * misfit.cross
    lost = np.minimum(misfit.cross - misfit.energy, 0) ** 2 / (misfit.energy + 1e-12)
    distance = misfit.at() + (stress - 1) * lost
    least = [(distance + stress * stray).min(axis=1), distance.min(axis=1), freed.min(axis=1)]
    best = freed.argmin(axis=1)

    anywhere = spread + cycle.curve.T @ cycle.curve / 2 + np.diag(2 * cycle.rhythmic_variance)
    healthy = log_mean(misfit.student(cycle.priors.tails) - stray / 2) - log_mean(-stray / 2)
    log_odds = Misfit.from_zero(x, anywhere).student(cycle.priors.tails, 0) - healthy
    scores = np.sqrt(np.maximum(least, 1e-12) / misfit.dimensions)
    return np.vstack([scores, GRID[best], gains[np.arange(len(x)), best], log_odds.T])
