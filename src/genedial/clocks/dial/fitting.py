"""Learn a cycle from timed samples."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from genedial import circular
from genedial.clocks.dial.cycle import GRID, Cycle, covariance_of, shrunk
from genedial.clocks.draws import Draws
from genedial.clocks.estimator import Training
from genedial.clocks.folds import subject_codes

RIDGE = 0.05  # zeroes any harmonic that the sampling times cannot see
_ROUNDS = 4
_NOISE_SHRINKAGE = 0.2
_OFFSET_VARIANCE_SHRINKAGE = 0.5
_GAIN_SD = 0.3  # how much a platform or a sample stretches the contrast between genes
_SWING_VARIANCE = 0.1  # how much of the cycle's own swing counts as noise
_LEAST_REPEATS = 10  # fewer further draws of the same series cannot tell noise from offsets


@dataclass(frozen=True)
class Course:
    """Training samples: draws pooled by series, with their known phases, subjects and studies."""

    draws: Draws
    phase: np.ndarray
    subject: np.ndarray
    study: np.ndarray

    @classmethod
    def of(cls, training: Training, period: float) -> Self:
        """Where a draw's time is not recorded, its phase stands in for it."""
        data, phase = training.data, training.phase / period
        time = data.time / period if np.isfinite(data.time).all() else phase
        study = pd.factorize(data.samples["study"], sort=True)[0]
        draws = Draws.pooled(data.values, time, data.series_codes())
        return cls(draws, phase, subject_codes(data), study)

    def take(self, rows: np.ndarray) -> Self:
        about = self.phase[rows], self.subject[rows], self.study[rows]
        return type(self)(self.draws.take(rows), *about)

    def keep(self, genes: np.ndarray | slice) -> Self:
        return replace(self, draws=replace(self.draws, values=self.draws.values[:, genes]))

    def within_series(self, rows: np.ndarray) -> np.ndarray:
        """Each column less its mean in each series."""
        return replace(self.draws, values=rows).centred()

    def within_study(self, rows: np.ndarray) -> np.ndarray:
        """Each column less its mean in each study."""
        return Draws.pooled(rows, self.phase, self.study).centred()

    def levelled(self, rows: np.ndarray) -> np.ndarray:
        """Take out the study's level, and as much of the series' as its length can show.

        This is the random-effects transform, so a study with one draw per subject still counts.
        """
        between = 1 / np.sqrt(1 + 3.0 * self.draws.sizes[self.draws.group])[:, None]
        return (1 - between) * self.within_series(rows) + between * self.within_study(rows)


def _regress(basis: np.ndarray, values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Weighted least squares for each gene on the samples that have it; terms × genes."""
    terms = basis.shape[1]
    weighted = basis * weights[:, None]
    pairs = (weighted[:, :, None] * basis[:, None, :]).reshape(len(basis), -1)
    normal = ((~np.isnan(values)).T @ pairs).reshape(-1, terms, terms)
    normal += RIDGE * np.eye(terms)
    return np.linalg.solve(normal, (np.nan_to_num(values).T @ weighted)[..., None])[..., 0].T


def fit_cycle(course: Course, harmonics: int) -> Cycle:
    """The curves, and the covariances of what they leave within and between series."""
    curve, phase, series_weights = _fit_curves(course, harmonics)
    residuals = course.draws.values - circular.harmonics(phase, harmonics, 1.0) @ curve
    level = _level(residuals)
    residuals = residuals - level
    residuals -= _mean(residuals)[:, None]

    noise = _noise(course, residuals, series_weights[course.draws.group])
    noise = shrunk(noise + _SWING_VARIANCE * curve[:2].T @ curve[:2], _NOISE_SHRINKAGE)
    offset = covariance_of(course.draws.means(residuals), series_weights) + noise
    doubt = len(level) / (len(level) + len(np.unique(course.subject)))
    stretch = _GAIN_SD * (level - level.mean())
    offset = shrunk(offset, doubt, _OFFSET_VARIANCE_SHRINKAGE) + np.outer(stretch, stretch)
    return Cycle.model_construct(level=level, curve=curve, noise=noise, offset=offset)


def _fit_curves(course: Course, harmonics: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The curves, each draw's phase once its series is shifted onto them, and each series' weight.

    The shifts keep early and late subjects from blurring the curves. A noisy series weighs less.
    """
    series, sizes = course.draws.group, course.draws.sizes
    values = course.levelled(course.draws.values)
    phase, weights = course.phase, np.ones(len(sizes))
    for remaining in reversed(range(_ROUNDS)):
        basis = course.levelled(circular.harmonics(phase, harmonics, 1.0))
        curve = _regress(basis, values, weights[series])
        squares = (values - basis @ curve) ** 2
        variance = _mean(squares.T * weights[series]) + 1e-8
        weights = (sizes + 1) / (np.bincount(series, _mean(squares)) / variance.mean() + 1)
        weights /= weights[series].mean()
        if remaining:
            phase = course.phase + _shifts(course, curve, variance, weights)[series]
    return curve, phase, weights


def _mean(rows: np.ndarray) -> np.ndarray:
    """The mean of each row's values; 0 for a row that has none."""
    return np.nansum(rows, axis=1) / np.maximum((~np.isnan(rows)).sum(axis=1), 1)


def _level(residuals: np.ndarray) -> np.ndarray:
    """The genes' levels in an additive fit of genes and samples, which gaps make iterative."""
    level = _mean(residuals.T)
    for _ in range(5):
        level = _mean((residuals - _mean(residuals - level)[:, None]).T)
    return level


def _noise(course: Course, residuals: np.ndarray, weights: np.ndarray) -> np.ndarray:
    within = course.within_series(residuals)
    repeats = len(within) - len(course.draws.sizes)
    if repeats < _LEAST_REPEATS:
        return covariance_of(course.within_study(residuals), weights) / 2
    return covariance_of(within, weights) * len(within) / repeats


def _shifts(
    course: Course, curve: np.ndarray, variance: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """For each series, the shift at which the curves correlate best with its draws."""
    draws, count = course.draws, len(curve) // 2
    now = course.within_series(circular.harmonics(course.phase, count, 1.0))
    # Shifting a phase rotates its harmonics: basis(φ + δ) = basis(φ) @ rotation[δ].
    turns = circular.harmonics(GRID[:, None] + GRID, count, 1.0)
    rotation = np.linalg.pinv(turns[0]) @ turns
    weighed = curve / variance
    match = draws.sums(now[:, :, None] * (np.nan_to_num(draws.centred()) @ weighed.T)[:, None])
    spread = draws.sums(now[:, :, None] * now[:, None])
    energy = rotation @ (weighed @ curve.T) @ rotation.transpose(0, 2, 1)
    fit = np.einsum("sij,dij->sd", match, rotation) / np.sqrt(
        np.einsum("sij,dij->sd", spread, energy) + 1e-9
    )
    known = (draws.sizes > 2) & (np.einsum("sii->s", spread) > 1)
    shift = GRID[fit.argmax(axis=1)]
    hands, say = circular.to_unit(shift, 1.0), known * weights
    # A series far from the rest may be mislabelled, and must not move the hour for all.
    say = say * np.exp(2 * hands @ circular.to_unit(circular.from_unit(say @ hands, 1.0), 1.0))
    centre = circular.from_unit(say @ hands, 1.0)
    return np.where(known, shift - centre, 0)
