"""The healthy cycle: in each projection, a Gaussian that moves round the day."""

from functools import cached_property
from typing import Annotated, Self

import numpy as np
from pydantic import model_validator

from genedial import circular
from genedial.clocks.timeteller.curves import GRID, STEPS
from genedial.record import Array, Record, Shape

STEADY_PER_DIMENSION = 2  # samples that one time needs for a covariance of its own
_LEAST_VARIANCE = 1e-8
_ROWS = 64  # a product this small stays in cache, and BLAS wakes no threads for it
_LARGEST = 1e6  # standardised values are nowhere near it


class Gaussians(Record):
    """The Gaussians of the training times, as seen in each projection.

    Attributes
    ----------
    knots
        The training times, as rising shares of the cycle.
    projections
        Orthonormal columns that take a standardised sample to a few dimensions.
    """

    knots: Annotated[Array, Shape("knots")]
    projections: Annotated[Array, Shape("views", "genes", "dimensions")]
    means: Annotated[Array, Shape("knots", "views", "dimensions")]
    covariances: Annotated[Array, Shape("knots", "views", "dimensions", "dimensions")]

    @model_validator(mode="after")
    def _check(self) -> Self:
        if len(self.knots) < 3 or (np.diff(self.knots, append=self.knots[0] + 1) < 1e-6).any():
            raise ValueError("knots must be three or more rising shares of one cycle")
        if max(np.abs(array).max() for _, array in self) > _LARGEST:
            raise ValueError("a number is out of range")
        if not np.allclose(self.projections.mT @ self.projections, np.eye(self.means.shape[-1])):
            raise ValueError("projections must be orthonormal")
        symmetric = np.allclose(self.covariances, self.covariances.mT)
        if not symmetric or np.linalg.eigvalsh(self.covariances).min() < -_LEAST_VARIANCE:
            raise ValueError("covariances must be symmetric and positive")
        return self

    @classmethod
    def fit(
        cls, points: np.ndarray, share: np.ndarray, label: np.ndarray, dimensions: int, local: bool
    ) -> Self:
        """Fit standardised samples, taken at shares of the cycle and labelled with their bins.

        Projections are not centred, and covariances have the divisor N, as in the paper.
        """
        knots = np.array([circular.mean(share[label == index], 1) for index in np.unique(label)])
        groups = [points[label == index] for index in np.argsort(knots)]
        views = groups if local else [points]
        projections = np.array(
            [np.linalg.svd(x, full_matrices=False).Vh[:dimensions].T for x in views]
        )
        means = np.array([group.mean(axis=0) @ projections for group in groups])
        residuals = [(group - group.mean(axis=0)) @ projections for group in groups]
        scatter = np.array([residual.mT @ residual for residual in residuals])
        count = np.array([len(group) for group in groups]).reshape(-1, 1, 1, 1)
        # A handful of samples gives a nearly singular covariance: make them up from all times'.
        borrowed = np.maximum(STEADY_PER_DIMENSION * dimensions - count, 0)
        pooled = scatter.sum(axis=0) / (len(points) - len(groups))
        covariances = (scatter + borrowed * pooled) / (count + borrowed)
        return cls(
            knots=np.sort(knots), projections=projections, means=means, covariances=covariances
        )

    def gaussians(self, at: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Means, variances and their axes at shares of the cycle, each times × projections × …"""
        variances, axes = np.linalg.eigh(periodic_pchip(self.knots, self.covariances, at))
        # Entries interpolated one by one need not make a positive definite matrix.
        variances = np.maximum(variances, _LEAST_VARIANCE)
        return periodic_pchip(self.knots, self.means, at), variances, axes

    @cached_property
    def _pairs(self) -> tuple[np.ndarray, ...]:
        return np.triu_indices(self.means.shape[-1] + 1)

    @cached_property
    def _quadratics(self) -> np.ndarray:
        """Projections × terms × steps: a log-density is linear in the products of (point, 1)."""
        means, variances, axes = self.gaussians(GRID)
        whiten = axes.mT / np.sqrt(variances)[..., None]
        affine = np.concatenate([whiten, -whiten @ means[..., None]], axis=-1)
        form = affine.mT @ affine
        form[..., -1, -1] += np.log(2 * np.pi * variances).sum(axis=-1)
        first, second = self._pairs
        terms = form[..., first, second] * np.where(first == second, -0.5, -1)
        return np.ascontiguousarray(terms.transpose(1, 2, 0))

    def loglik(self, standardised: np.ndarray, floor: float) -> np.ndarray:
        """Samples × steps: each projection's log-density, floored, then averaged."""
        views, _, dimensions = self.projections.shape
        points = np.ones((views, dimensions + 1, len(standardised)))
        np.matmul(self.projections.mT, standardised.T, out=points[:, :-1])
        first, second = self._pairs
        products = (points[:, first] * points[:, second]).mT
        total = np.empty((len(standardised), STEPS))
        for start in range(0, len(total), _ROWS):
            density = products[:, start : start + _ROWS] @ self._quadratics
            np.maximum(density, floor, out=density).sum(axis=0, out=total[start : start + _ROWS])
        total *= 1 / views
        return total


def periodic_pchip(knots: np.ndarray, values: np.ndarray, at: np.ndarray) -> np.ndarray:
    """Fritsch and Butland's shape-preserving cubic along the first axis, with period 1.

    SciPy's ``PchipInterpolator`` is not periodic, and prediction must not import it.
    """
    flat = values.reshape(len(knots), -1)
    width = np.diff(knots, append=knots[0] + 1)[:, None]
    secant = (np.roll(flat, -1, axis=0) - flat) / width
    last_width, last_secant = np.roll(width, 1, axis=0), np.roll(secant, 1, axis=0)
    product = 3 * (width + last_width) * secant * last_secant
    weighted = (2 * width + last_width) * secant + (width + 2 * last_width) * last_secant
    slope = np.divide(product, weighted, out=np.zeros_like(flat), where=product > 0)

    at = knots[0] + (at - knots[0]) % 1
    piece = np.searchsorted(knots, at, side="right") - 1
    since = (at - knots[piece])[:, None]
    share, chord = since / width[piece], secant[piece]
    start, end = slope[piece] - chord, np.roll(slope, -1, axis=0)[piece] - chord
    curve = flat[piece] + since * (chord + (1 - share) * (start * (1 - share) - end * share))
    return curve.reshape(len(at), *values.shape[1:])
