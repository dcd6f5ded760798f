"""Summaries of a cohort's phases and arcs."""

import numpy as np

from genedial import circular
from genedial.cycle.grid import GRID


def mean_phase(posterior: np.ndarray) -> np.ndarray:
    """The circular mean of each row."""
    return circular.from_unit(posterior @ circular.to_unit(GRID, 1.0), 1.0)


def widest_gap(phase: np.ndarray) -> float:
    """The longest stretch of the cycle in which no known phase lies."""
    phase = np.sort(circular.wrap(phase[~np.isnan(phase)], 1.0))
    return float(np.diff(phase, append=phase[0] + 1).max()) if len(phase) else 1.0


def are_vague(lower: np.ndarray, upper: np.ndarray, period: float) -> bool:
    """Whether most of these arcs take in two thirds of the cycle, or are missing."""
    return bool(np.mean(circular.arc_length(lower, upper, period) < period * 2 / 3) < 0.5)


def span(phase: np.ndarray, lower: np.ndarray, upper: np.ndarray, period: float) -> float:
    """The shortest arc with nine in ten of the phases; NaN if their own arcs are too vague."""
    if are_vague(lower, upper, period) or not len(phase := np.sort(phase[~np.isnan(phase)])):
        return np.nan
    last = np.roll(phase, 1 - int(np.ceil(0.9 * len(phase))))
    return float(((last - phase) % period).min())


def arc_ends(phase: np.ndarray, half: np.ndarray, period: float) -> dict[str, np.ndarray]:
    """The columns ``phase lower upper``, from phases and half-widths as shares of the cycle."""
    lower, upper = (circular.wrap((phase + side * half) * period, period) for side in (-1, 1))
    return {
        "phase": circular.wrap(phase * period, period),
        "lower": np.where(half >= 0.5, 0, lower),
        "upper": np.where(half >= 0.5, period, upper),
    }
