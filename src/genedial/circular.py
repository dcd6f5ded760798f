"""Arithmetic on a cycle. Times are in the unit of ``period``, which is 24 hours by default."""

import numpy as np
from numpy.typing import ArrayLike

DAY = 24.0


def wrap(time: ArrayLike, period: float = DAY) -> np.ndarray:
    """Reduce times to [0, period)."""
    left = np.subtract(time, np.floor(np.divide(time, period)) * period)  # quicker than np.mod
    # Rounding can leave the period itself, or a hair under 0.
    return left * ((left > 0) & (left < period)) + 0.0


def difference(a: ArrayLike, b: ArrayLike, period: float = DAY) -> np.ndarray:
    """How far ``a`` is ahead of ``b``, in (−period/2, period/2]."""
    return period / 2 - wrap(period / 2 - np.subtract(a, b), period)


def distance(a: ArrayLike, b: ArrayLike, period: float = DAY) -> np.ndarray:
    """The shorter way round between two times, in [0, period/2]."""
    return np.abs(difference(a, b, period))


def to_unit(time: ArrayLike, period: float = DAY) -> np.ndarray:
    """Times as points (cos, sin) on the unit circle, in a new last axis."""
    return harmonics(time, 1, period)


def from_unit(point: np.ndarray, period: float = DAY) -> np.ndarray:
    """The times that points (cos, sin) point to, whatever their length."""
    return wrap(np.arctan2(point[..., 1], point[..., 0]) * (period / (2 * np.pi)), period)


def harmonics(time: ArrayLike, count: int, period: float = DAY) -> np.ndarray:
    """cos ωt, sin ωt, cos 2ωt, sin 2ωt, … in a new last axis."""
    angle = np.multiply.outer(np.asarray(time), np.arange(1, count + 1) * (2 * np.pi / period))
    return np.stack([np.cos(angle), np.sin(angle)], axis=-1).reshape(*angle.shape[:-1], 2 * count)


def mean(time: ArrayLike, period: float = DAY) -> float:
    """The circular mean: 23 and 1 average to 0."""
    return float(from_unit(to_unit(time, period).mean(axis=0), period))


def resultant(time: ArrayLike, period: float = DAY) -> float:
    """The mean resultant length: 1 when all times agree, 0 when they balance round the cycle."""
    return float(np.hypot(*to_unit(time, period).mean(axis=0)))


def on_arc(time: ArrayLike, lower: ArrayLike, upper: ArrayLike, period: float = DAY) -> np.ndarray:
    """Whether each time is on the arc forward from ``lower`` to ``upper``."""
    return wrap(np.subtract(time, lower), period) <= arc_length(lower, upper, period)


def arc_length(lower: ArrayLike, upper: ArrayLike, period: float = DAY) -> np.ndarray:
    """The length of the arc forward from ``lower`` to ``upper``; 0 to ``period`` is the cycle."""
    span = np.subtract(upper, lower)
    return np.where(span >= period, period, wrap(span, period))
