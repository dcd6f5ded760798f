"""Cosinor: least-squares waves, their tests, and intervals for peak and amplitude."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from genedial import circular
from genedial.rhythm.design import Design
from genedial.rhythm.moderation import moderated
from genedial.rhythm.regression import OK, TOO_FEW, LinearFit, regress

CONFIDENCE = 0.95
FEWEST_SUBJECTS = 3

Columns = dict[str, np.ndarray]


@dataclass(frozen=True, eq=False)
class WaveFit:
    """By gene: coefficients, their covariance and its degrees of freedom, and a test of them."""

    coefficients: np.ndarray
    covariance: np.ndarray
    df: np.ndarray
    p_value: np.ndarray
    level: np.ndarray
    status: np.ndarray

    def margin(self, gradient: np.ndarray, confidence: float = CONFIDENCE) -> np.ndarray:
        """Half the width of the interval for ``gradient`` · coefficients."""
        variance = np.einsum("gi,gij,gj->g", gradient, self.covariance, gradient)
        kinds, kind = np.unique(self.df.round(2), return_inverse=True)
        return special.stdtrit(kinds, (1 + confidence) / 2)[kind] * np.sqrt(np.abs(variance))


def between_subjects(design: Design) -> bool:
    """Whether there are enough subjects with repeated measures to judge a rhythm across them."""
    return design.repeated and design.subjects >= FEWEST_SUBJECTS


def estimate(
    design: Design,
    terms: np.ndarray,
    *,
    nuisance: np.ndarray,
    between: bool,
    hotelling: bool = False,
    moderate: bool = True,
) -> WaveFit:
    """Fit ``terms``, and test whether all their coefficients are zero.

    The F test takes the error to be the same in every direction, as it is for a gene with no
    rhythm. ``hotelling`` does not, and needs ``between`` (see ``regress``).
    """
    fit = regress(design, terms, nuisance=nuisance, between_subjects=between)
    size, variance, df = terms.shape[1], fit.variance, fit.df
    if hotelling:
        p_value = _hotelling(fit)
    else:
        if moderate:
            variance, df = moderated(variance, df, fit.level)
        with np.errstate(divide="ignore", invalid="ignore"):
            p_value = special.fdtrc(size, df, np.mean(fit.effects**2, axis=1) / variance)
    # Chronotypes scatter a real rhythm in phase more than in size, so keep the full matrix.
    scatter = fit.scatter if between else variance[:, None, None] * np.eye(size)
    untested = np.isnan(p_value) & (fit.status == OK)
    return WaveFit(
        np.where(untested[:, None], np.nan, fit.coefficients),
        fit.to_terms @ scatter @ fit.to_terms.mT,
        fit.df / size if between else df,
        p_value,
        fit.level,
        np.where(untested, TOO_FEW, fit.status),
    )


def _hotelling(fit: LinearFit) -> np.ndarray:
    size = fit.effects.shape[1]
    df = fit.df / size
    left = np.where(df - size + 1 > 0.5, df - size + 1, np.nan)
    return special.fdtrc(size, left, mahalanobis(fit.effects, fit.scatter) * left / (df * size))


def mahalanobis(vectors: np.ndarray, covariance: np.ndarray) -> np.ndarray:
    """The squared length of each vector in units of its covariance; NaN stays NaN."""
    # Data without noise give a covariance of zero.
    scale = np.einsum("gii->g", covariance) + 1e-12 * (vectors**2).sum(axis=1) + 1e-200
    ridged = covariance + 1e-12 * scale[:, None, None] * np.eye(vectors.shape[1])
    return (vectors * np.linalg.solve(ridged, vectors[..., None])[..., 0]).sum(axis=1)


def cosinor(
    design: Design,
    period: float,
    *,
    harmonics: int = 1,
    population: bool = False,
    moderate: bool = True,
) -> WaveFit:
    """Each gene's wave, as coefficients of ``circular.harmonics``."""
    return estimate(
        design,
        circular.harmonics(design.time, harmonics, period),
        nuisance=design.covariates,
        between=between_subjects(design),
        hotelling=population,
        moderate=moderate,
    )


def describe(wave: WaveFit, period: float) -> Columns:
    """The peak, amplitude and mesor of each wave, with intervals by the delta method."""
    harmonics = wave.coefficients.shape[1] // 2
    top, bottom = _summit(wave.coefficients), _summit(-wave.coefficients)
    half_range = (_basis(top, harmonics) - _basis(bottom, harmonics)) / 2
    amplitude = np.einsum("gi,gi->g", wave.coefficients, half_range)
    margin = wave.margin(half_range)

    curvature = np.einsum("gi,gi->g", wave.coefficients, _basis(top, harmonics, 2))
    with np.errstate(divide="ignore", invalid="ignore"):
        sine = wave.margin(_basis(top, harmonics, 1)) / np.abs(curvature)
    # The angle that the error subtends; once it takes in zero amplitude, any peak is possible.
    to_time = period / (2 * np.pi)
    peak, reach = top * to_time, np.arcsin(np.minimum(sine, 1)) * to_time
    return {
        "peak": circular.wrap(peak, period),
        "amplitude": amplitude,
        "mesor": wave.level,
        "peak_lower": np.where(sine >= 1, 0, circular.wrap(peak - reach, period)),
        "peak_upper": np.where(sine >= 1, period, circular.wrap(peak + reach, period)),
        "amplitude_lower": np.maximum(amplitude - margin, 0),
        "amplitude_upper": amplitude + margin,
    }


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
