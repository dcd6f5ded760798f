"""Summaries of a cohort's phases and arcs."""

import numpy as np

from genedial import circular
from genedial.cycle.grid import GRID


def mean_phase(posterior: np.ndarray) -> np.ndarray:
    """The circular mean of each row."""
    return circular.from_unit(posterior @ circular.to_unit(GRID, 1.0), 1.0)


def widest_gap(phase: np.ndarray) -> float:
    """The longest stretch of the cycle in which no sample lies."""
    phase = np.sort(circular.wrap(phase, 1.0))
    return float(np.diff(phase, append=phase[0] + 1).max())


def are_vague(lower: np.ndarray, upper: np.ndarray, period: float) -> bool:
    """Whether most of these arcs take in two thirds of the cycle, or are missing."""
    return bool(np.mean(circular.arc_length(lower, upper, period) < period * 2 / 3) < 0.5)


def widened(
    lower: np.ndarray, upper: np.ndarray, margin: float | np.ndarray, period: float
) -> tuple[np.ndarray, np.ndarray]:
    """Arcs with a margin, which is a share of the cycle, added at each end."""
    whole = circular.arc_length(lower, upper, period) >= (1 - 2 * margin) * period
    lower, upper = (
        circular.wrap(end, period) for end in (lower - margin * period, upper + margin * period)
    )
    return np.where(whole, 0, lower), np.where(whole, period, upper)
