"""Fitted waves: their peak and amplitude, and the intervals of both."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from genedial import circular
from genedial.rhythm.fit.inference import bilinear, t_quantile
from genedial.stats.fdr import q_values

OK, CONSTANT, TOO_FEW, UNEXPRESSED = "ok", "constant", "too few values", "not expressed"
Columns = dict[str, np.ndarray]


class WaveShape(NamedTuple):
    """By gene: the angle of the peak in radians, half the range, and the gradients of both."""

    angle: np.ndarray
    amplitude: np.ndarray
    to_angle: np.ndarray
    to_amplitude: np.ndarray


@dataclass(frozen=True, eq=False)
class WaveFit:
    """By gene: coefficients, their covariance and its degrees of freedom, and a test of them.

    Where errors are judged between subjects, ``subjects`` has their codes and ``pulls`` (genes ×
    subjects × the coefficients and the level) how far each moves the fit. ``lent_df`` is what
    moderation added to the test's degrees of freedom.
    """

    coefficients: np.ndarray
    covariance: np.ndarray
    df: np.ndarray
    p_value: np.ndarray
    level: np.ndarray
    level_variance: np.ndarray
    status: np.ndarray
    subjects: np.ndarray | None = None
    pulls: np.ndarray = field(default_factory=lambda: np.empty(0))
    lent_df: np.ndarray = field(default_factory=lambda: np.empty(0))

    @cached_property
    def shape(self) -> WaveShape:
        waves, top = self.coefficients, _summit(self.coefficients)
        order = np.arange(1, waves.shape[1] // 2 + 1)
        highest = _basis(top, order)
        lowest = -highest if len(order) == 1 else _basis(_summit(-waves), order)
        half_range, slope = (highest - lowest) / 2, (highest.view(complex) * 1j * order).view(float)
        bend = np.einsum("gi,gi,i->g", waves, highest, order.repeat(2) ** 2)
        amplitude = np.einsum("gi,gi->g", waves, half_range)
        return WaveShape(top, amplitude, slope / np.maximum(bend, 1e-100)[:, None], half_range)

    @cached_property
    def q_value(self) -> np.ndarray:
        return q_values(self.p_value)

    @cached_property
    def critical(self) -> np.ndarray:
        """How many standard errors reach to the end of an interval."""
        return t_quantile(self.df)

    @cached_property
    def full_rank_covariance(self) -> np.ndarray:
        """The covariance, made the same in every direction where it comes from a few subjects."""
        size = self.coefficients.shape[1]
        even = (np.einsum("gii->g", self.covariance) / size + 1e-12)[:, None, None] * np.eye(size)
        return self.covariance + 1e-9 * even if self.subjects is None else even

    def variance(self, gradient: np.ndarray) -> np.ndarray:
        """The variance of ``gradient`` · coefficients."""
        return np.abs(bilinear(gradient, self.covariance, gradient))

    def peak(self, period: float) -> np.ndarray:
        return circular.wrap(self.shape.angle * (period / (2 * np.pi)), period)

    def columns(self, period: float) -> Columns:
        """The peak, amplitude and mesor of each wave, with intervals by the delta method."""
        _, amplitude, *gradients = self.shape
        sine, margin = (self.critical * np.sqrt(self.variance(slope)) for slope in gradients)
        # The angle that the error subtends; once it takes in zero amplitude, any peak is possible.
        peak, reach = self.peak(period), np.arcsin(np.minimum(sine, 1)) * period / (2 * np.pi)
        return {
            "peak": peak,
            "amplitude": amplitude,
            "mesor": self.level,
            "peak_lower": np.where(sine >= 1, 0, circular.wrap(peak - reach, period)),
            "peak_upper": np.where(sine >= 1, period, circular.wrap(peak + reach, period)),
            "amplitude_lower": np.maximum(amplitude - margin, 0),
            "amplitude_upper": amplitude + margin,
        }


def _basis(angle: np.ndarray, order: np.ndarray, derivative: int = 0) -> np.ndarray:
    """A derivative of the harmonics of these orders with respect to the angle."""
    return ((1j * order) ** derivative * np.exp(1j * np.multiply.outer(angle, order))).view(float)


def _summit(waves: np.ndarray) -> np.ndarray:
    """The angle at which each wave is highest: the best of a grid, polished by Newton's method."""
    if len(order := np.arange(1, waves.shape[1] // 2 + 1)) == 1:
        return np.arctan2(waves[:, 1], waves[:, 0])
    grid, step = np.linspace(0, 2 * np.pi, 48 * len(order), endpoint=False, retstep=True)
    angle = grid[np.argmax(waves @ _basis(grid, order).T, axis=1)]
    for _ in range(3):
        slope, bend = (np.sum(waves * _basis(angle, order, d), axis=1) for d in (1, 2))
        angle = angle + np.clip(slope / np.maximum(-bend, 1e-12), -step, step)
    return angle


def vertex(before: np.ndarray, top: np.ndarray, after: np.ndarray) -> np.ndarray:
    """How many steps past ``top`` the parabola through three even points peaks, within ±½."""
    bend = np.maximum(2 * top - before - after, 1e-12)
    return np.clip((after - before) / (2 * bend), -0.5, 0.5)
