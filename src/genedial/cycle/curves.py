"""The healthy cycle of a panel: where each gene sits, how it moves, and how it varies."""

from typing import Annotated, Self

import numpy as np
from pydantic import Field, model_validator

from genedial import circular
from genedial.cycle.priors import Priors
from genedial.record import Array, Record, Shape

SAMPLE_SHIFT = 100.0  # the variance of a shift of a whole sample; so large that it says nothing
_MOST_LOG2 = 1e6


class Cycle(Record):
    """The parameters of x = level + offset + curve(phase) + shift + noise, in log2.

    Attributes
    ----------
    curve
        Each gene's coefficients of cos, sin, cos 2·, sin 2·, … of the phase.
    noise
        The covariance between genes of what differs from draw to draw.
    offset
        The covariance of what the draws of a series share: its subject's and its study's part.
    """

    level: Annotated[Array, Shape("genes")]
    curve: Annotated[Array, Shape("terms", "genes")]
    noise: Annotated[Array, Shape("genes", "genes")]
    offset: Annotated[Array, Shape("genes", "genes")]
    priors: Priors = Field(default_factory=Priors)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if len(self.curve) % 2:
            raise ValueError("curve needs a cosine and a sine for each harmonic")
        if max(np.abs(part).max() for name, part in self if name != "priors") > _MOST_LOG2:
            raise ValueError("the values are far too large for log2 expression")
        for matrix in (self.noise, self.offset):
            if not np.allclose(matrix, matrix.T) or np.linalg.eigvalsh(matrix)[0] <= 0:
                raise ValueError("noise and offset must be covariance matrices")
        return self

    @property
    def new_platform_offset(self) -> np.ndarray:
        """``offset``, widened for a platform that training did not see."""
        return self.offset + self.priors.new_platform_sd**2 * np.eye(len(self.level))

    @property
    def rhythmic_variance(self) -> np.ndarray:
        """The variance of each gene's curve round the cycle."""
        return (self.curve**2).sum(axis=0) / 2

    def spread(self, *, new_platform: bool = False) -> np.ndarray:
        """The covariance of one healthy sample about the curves."""
        return self.noise + (self.new_platform_offset if new_platform else self.offset)

    def shares(self) -> np.ndarray:
        """Each gene's share of the information on phase, were it measured alone."""
        signal = self.rhythmic_variance / np.diag(self.spread())
        return signal / (signal.sum() or 1)

    def basis(self, phase: np.ndarray) -> np.ndarray:
        """The harmonics of each phase, in a new last axis."""
        return circular.harmonics(phase, len(self.curve) // 2, 1.0)

    def at(self, phase: np.ndarray) -> np.ndarray:
        """The expected values at each phase, with genes in a new last axis."""
        return self.level + self.basis(phase) @ self.curve

    def advanced(self, by: np.ndarray) -> np.ndarray:
        """For each of ``by``, the coefficients of the curve φ ↦ curve(φ + by)."""
        return advanced(self.curve, by)

    def turned(self, by: float) -> "Cycle":
        return self.model_copy(update={"curve": self.advanced(np.array(by))})

    def keep(self, genes: np.ndarray) -> "Cycle":
        """The cycle of some of the genes; for Gaussians, that is exact marginalisation."""
        both = np.ix_(genes, genes)
        parts = {"level": self.level[genes], "curve": self.curve[:, genes]}
        parts |= {"noise": self.noise[both], "offset": self.offset[both]}
        return self.model_copy(update=parts)

    def updated(self, genes: np.ndarray, part: "Cycle") -> "Cycle":
        """This cycle with ``part`` in place of some of its genes, which the rest now ignore."""
        level, curve = self.level.copy(), self.curve.copy()
        noise, offset = np.diag(np.diag(self.noise)), np.diag(np.diag(self.offset))
        level[genes], curve[:, genes] = part.level, part.curve
        noise[np.ix_(genes, genes)], offset[np.ix_(genes, genes)] = part.noise, part.offset
        return Cycle.model_construct(
            level=level, curve=curve, noise=noise, offset=offset, priors=self.priors
        )

    def deviations(self, values: np.ndarray) -> np.ndarray:
        """Values less the genes' levels and each sample's own mean; 0 where missing."""
        present = ~np.isnan(values)
        x = np.where(present, values - self.level, 0)
        shift = x.sum(axis=-1, keepdims=True) / np.maximum(present.sum(axis=-1, keepdims=True), 1)
        return (x - shift) * present


def advanced(curve: np.ndarray, by: np.ndarray) -> np.ndarray:
    """As ``Cycle.advanced``, for any stack of curves (… × terms × genes) that fits ``by``."""
    turn = circular.harmonics(by, curve.shape[-2] // 2, 1.0)[..., None]
    cos, sin, a, b = (part[..., odd::2, :] for part in (turn, curve) for odd in (0, 1))
    both = np.stack([cos * a + sin * b, cos * b - sin * a], axis=-2)
    return both.reshape(*np.shape(by), *curve.shape[-2:])


def precision(
    covariance: np.ndarray, present: np.ndarray | None = None
) -> tuple[np.ndarray, float]:
    """The inverse covariance of the genes present, padded with zeros, and its log-determinant.

    A free shift of the whole sample is allowed for.
    """
    both = np.s_[:] if present is None or present.all() else np.ix_(present, present)
    inverse = np.zeros_like(covariance)
    inverse[both] = np.linalg.inv(covariance[both] + SAMPLE_SHIFT)
    return inverse, np.linalg.slogdet(inverse[both])[1]


def covariance_of(residuals: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The weighted covariance about 0 of rows with gaps; always positive semi-definite."""
    filled = np.nan_to_num(residuals)
    total = np.sqrt(np.maximum(weights @ ~np.isnan(residuals), 1e-12))
    return (filled.T * weights) @ filled / np.outer(total, total)


def shrunk(covariance: np.ndarray, correlations: float, variances: float = 0.0) -> np.ndarray:
    """Pull the correlations toward 0, and the variances toward their geometric mean, by shares."""
    variance = np.diag(covariance)
    # The floor keeps a gene that happens never to vary from outweighing all the others.
    variance = np.maximum(variance, 0.02 * np.median(variance) + 1e-8)
    correlation = (1 - correlations) * covariance / np.sqrt(np.outer(variance, variance))
    np.fill_diagonal(correlation, 1)
    sd = np.sqrt(variance ** (1 - variances) * np.exp(np.log(variance).mean() * variances))
    return (correlation + correlation.T) / 2 * np.outer(sd, sd)
