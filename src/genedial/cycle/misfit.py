"""Mahalanobis distances from the curves at every phase of the grid, and densities from them."""

from dataclasses import dataclass
from math import lgamma
from typing import Self

import numpy as np

from genedial.cycle.curves import precision
from genedial.cycle.grid import grid_basis


@dataclass(frozen=True)
class Misfit:
    """At amplitude a the squared distance is ``own − 2a·cross + a²·energy``, a row per series.

    Log-densities leave out a constant that depends only on the number of dimensions.
    """

    own: np.ndarray
    cross: np.ndarray
    energy: np.ndarray
    log_det: float | np.ndarray
    dimensions: float

    @classmethod
    def of(cls, x: np.ndarray, curves: np.ndarray, covariance: np.ndarray) -> Self:
        """For ``x`` (series × genes) and ``curves`` (series or 1 × terms × genes)."""
        inverse, log_det = precision(covariance)
        x, curves = x[:, None], curves[:, None]
        weighed = _times(x, inverse), _times(curves, inverse)
        return cls(*products(x, curves, *weighed), log_det, len(covariance) - 1)

    @classmethod
    def from_zero(cls, x: np.ndarray, covariance: np.ndarray) -> Self:
        """For ``x`` with no curve to follow. Use it at amplitude 0."""
        inverse, log_det = precision(covariance)
        own = np.vecdot(x, x @ inverse)[:, None]
        return cls(own, own, own, log_det, len(covariance) - 1)

    def at(self, amplitude: float = 1.0, times: float = 1.0) -> np.ndarray:
        """Series × grid; or a column at amplitude 0, where phase has no effect."""
        if not amplitude:
            return times * self.own
        cross, energy = -2 * times * amplitude, times * amplitude**2
        return cross * self.cross + times * self.own + energy * self.energy

    def gaussian(self, amplitude: float = 1.0) -> np.ndarray:
        return self.at(amplitude, -0.5) + self.log_det / 2

    def student(self, tails: float, amplitude: float = 1.0, share: float = 1.0) -> np.ndarray:
        """Student's log-density, with the evidence cut to a ``share`` of its dimensions."""
        half, dimensions = tails / 2, share * self.dimensions / 2
        constant = lgamma(half + dimensions) - lgamma(half) - dimensions * np.log(half)
        logs = self.at(amplitude, share / tails) + 1
        np.log(np.maximum(logs, 1, out=logs), out=logs)
        logs *= -(half + dimensions)
        return logs + (constant + share * self.log_det / 2)


@dataclass(frozen=True)
class MeanAndChanges:
    """Draws as two independent parts: their weighted mean, and their changes about it.

    Offsets that the draws share reach only the mean, whose own noise has covariance ``noise``.
    """

    mean: np.ndarray
    curves: np.ndarray
    noise: np.ndarray
    changes: Misfit

    @classmethod
    def of(cls, x: np.ndarray, curves: np.ndarray, present: np.ndarray, noise: np.ndarray) -> Self:
        """For ``x`` (series × draws × genes), its ``curves`` and the mask (draws × genes)."""
        weighed_x, weighed_curves = np.empty_like(x), np.empty_like(curves)
        total, log_det = np.zeros_like(noise), 0.0
        pattern = row_codes(present)
        for same in (np.flatnonzero(pattern == code) for code in range(pattern.max() + 1)):
            inverse, part = precision(noise, present[same[0]])
            weighed_x[:, same] = _times(x[:, same], inverse)
            weighed_curves[:, same] = _times(curves[:, same], inverse)
            total += len(same) * inverse
            log_det += len(same) * part
        mean_noise = np.linalg.inv(total)
        mean, mean_curves = (_times(w.sum(axis=1), mean_noise) for w in (weighed_x, weighed_curves))
        changes = Misfit(
            *products(x - mean[:, None], curves - mean_curves[:, None], weighed_x, weighed_curves),
            log_det - np.linalg.slogdet(total)[1],
            present.sum() - present.any(axis=1).sum() - (len(noise) - 1),
        )
        return cls(mean, mean_curves, mean_noise, changes)


def products(
    x: np.ndarray, curves: np.ndarray, weighed_x: np.ndarray, weighed_curves: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """``own``, ``cross`` and ``energy``: inner products over draws and genes."""
    own = np.einsum("sng,sng->s", x, weighed_x)[:, None]
    if not (terms := curves.shape[2]):
        return own, own, own
    basis = grid_basis(terms // 2)
    if len(curves) == 1:  # one matrix product is several times quicker
        cross = x.reshape(len(x), -1) @ weighed_curves[0].mT.reshape(-1, terms) @ basis
    else:
        cross = np.einsum("sng,sntg->st", x, weighed_curves) @ basis
    energy = np.einsum("snug,sntg->sut", curves, weighed_curves).reshape(-1, terms**2)
    return own, cross, energy @ (basis[:, None] * basis).reshape(terms**2, -1)


def _times(stack: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """``stack @ matrix`` as one matrix product, not one per item."""
    return (stack.reshape(-1, len(matrix)) @ matrix).reshape(stack.shape)


def row_codes(rows: np.ndarray) -> np.ndarray:
    """0, 1, … for the distinct rows of a matrix."""
    if (rows == rows[0]).all():
        return np.zeros(len(rows), int)
    whole = np.ascontiguousarray(rows).view(f"V{rows.shape[1] * rows.itemsize}")
    return np.unique(whole.ravel(), return_inverse=True)[1]
