"""Cosinor: least-squares waves, their tests, and intervals for peak and amplitude."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from genedial import circular
from genedial.rhythm.design import Design
from genedial.rhythm.fit.moderation import moderated
from genedial.rhythm.fit.regression import OK, TOO_FEW, regress
from genedial.rhythm.fit.shape import WaveShape
from genedial.rhythm.fit.wald import bilinear, f_tail, hotelling, mahalanobis, t_quantile
from genedial.stats.fdr import q_values

Columns = dict[str, np.ndarray]


@dataclass(frozen=True, eq=False)
class WaveFit:
    """By gene: coefficients, their covariance and its degrees of freedom, and a test of them.

    Where errors are judged between subjects, ``subjects`` has their codes and ``pulls`` (genes ×
    subjects × the coefficients and the level) how far each moves the fit.
    """

    coefficients: np.ndarray
    covariance: np.ndarray
    df: np.ndarray
    p_value: np.ndarray
    level: np.ndarray
    level_variance: np.ndarray
    status: np.ndarray
    subjects: np.ndarray | None = None
    pulls: np.ndarray | None = None

    @cached_property
    def shape(self) -> WaveShape:
        return WaveShape.of(self.coefficients)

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

    def margin(self, gradient: np.ndarray) -> np.ndarray:
        """Half the width of the interval for ``gradient`` · coefficients."""
        return self.critical * np.sqrt(self.variance(gradient))


def between_subjects(design: Design) -> bool:
    """Whether there are subjects with repeated measures to judge a rhythm across."""
    return design.repeated and design.subjects > 1


def cosinor(
    design: Design,
    period: float,
    *,
    harmonics: int = 1,
    population: bool = False,
    moderate: bool = True,
) -> WaveFit:
    """Each gene's wave, as coefficients of ``circular.harmonics``, and a test that all are zero.

    The F test takes the error to be the same in every direction, as it is for a gene with no
    rhythm. The ``population`` test is Hotelling's, which does not.
    """
    terms, between = circular.harmonics(design.time, harmonics, period), between_subjects(design)
    fit, size = regress(design, terms, between_subjects=between), 2 * harmonics
    coefficients, variance, df = fit.coefficients, fit.variance, fit.df
    if moderate:
        variance, df = moderated(variance, df, fit.level)
    with np.errstate(divide="ignore", invalid="ignore"):
        p_value = f_tail(np.einsum("gi,gi->g", fit.effects, fit.effects) / variance, size, df)
    if between:  # chronotypes scatter a rhythm in phase more than in size: keep the full matrix
        pulls = np.dstack([fit.pulls[..., :size] @ fit.to_terms.mT, fit.pulls[..., size]])
        scatter, subjects, df = pulls.mT @ pulls, np.unique(design.subject), fit.df / size
        covariance, level_variance = scatter[:, :size, :size], scatter[:, size, size]
    else:
        covariance = np.einsum("gik,gjk->gij", fit.to_terms * variance[:, None, None], fit.to_terms)
        level_variance, subjects, pulls = variance * fit.level_scale, None, None
    status = fit.status
    if population:
        p_value = hotelling(mahalanobis(coefficients, covariance), size, df)
        untested = np.isnan(p_value) & (status == OK)
        status[untested], coefficients[untested] = TOO_FEW, np.nan
    return WaveFit(
        coefficients, covariance, df, p_value, fit.level, level_variance, status, subjects, pulls
    )


def describe(wave: WaveFit, period: float) -> Columns:
    """The peak, amplitude and mesor of each wave, with intervals by the delta method."""
    shape, to_time = wave.shape, period / (2 * np.pi)
    margin, sine = wave.margin(shape.to_amplitude), wave.margin(shape.to_angle)
    # The angle that the error subtends; once it takes in zero amplitude, any peak is possible.
    peak, reach = shape.angle * to_time, np.arcsin(np.minimum(sine, 1)) * to_time
    return {
        "peak": circular.wrap(peak, period),
        "amplitude": shape.amplitude,
        "mesor": wave.level,
        "peak_lower": np.where(sine >= 1, 0, circular.wrap(peak - reach, period)),
        "peak_upper": np.where(sine >= 1, period, circular.wrap(peak + reach, period)),
        "amplitude_lower": np.maximum(shape.amplitude - margin, 0),
        "amplitude_upper": shape.amplitude + margin,
    }
