"""The peak and amplitude of a wave, and how they change with its coefficients."""

from dataclasses import dataclass
from typing import Self

import numpy as np


@dataclass(frozen=True, eq=False)
class WaveShape:
    """By gene: the angle of the peak in radians, half the range, and the gradients of both."""

    angle: np.ndarray
    amplitude: np.ndarray
    to_angle: np.ndarray
    to_amplitude: np.ndarray

    @classmethod
    def of(cls, coefficients: np.ndarray) -> Self:
        harmonics, top = coefficients.shape[1] // 2, _summit(coefficients)
        highest, order = _basis(top, harmonics), np.arange(1, harmonics + 1)
        lowest = -highest if harmonics == 1 else _basis(_summit(-coefficients), harmonics)
        half_range, slope = (highest - lowest) / 2, (highest.view(complex) * 1j * order).view(float)
        bend = np.einsum("gi,gi,i->g", coefficients, highest, order.repeat(2) ** 2)
        amplitude = np.einsum("gi,gi->g", coefficients, half_range)
        return cls(top, amplitude, slope / np.maximum(bend, 1e-100)[:, None], half_range)


def _basis(angle: np.ndarray, harmonics: int, derivative: int = 0) -> np.ndarray:
    """A derivative of the harmonics with respect to the angle."""
    order = np.arange(1, harmonics + 1)
    waves = (1j * order) ** derivative * np.exp(1j * np.multiply.outer(angle, order))
    return waves.view(float)


def _summit(coefficients: np.ndarray) -> np.ndarray:
    """The angle at which each wave is highest: the best of a grid, polished by Newton's method."""
    harmonics = coefficients.shape[1] // 2
    if harmonics == 1:
        return np.arctan2(coefficients[:, 1], coefficients[:, 0])
    grid, step = np.linspace(0, 2 * np.pi, 48 * harmonics, endpoint=False, retstep=True)
    angle = grid[np.argmax(coefficients @ _basis(grid, harmonics).T, axis=1)]
    for _ in range(3):
        slope, bend = (np.sum(coefficients * _basis(angle, harmonics, d), axis=1) for d in (1, 2))
        angle = angle + np.clip(slope / np.maximum(-bend, 1e-12), -step, step)
    return angle


def vertex(before: np.ndarray, top: np.ndarray, after: np.ndarray) -> np.ndarray:
    """How many steps past ``top`` the parabola through three even points peaks, within ±½."""
    bend = np.maximum(2 * top - before - after, 1e-12)
    return np.clip((after - before) / (2 * bend), -0.5, 0.5)
