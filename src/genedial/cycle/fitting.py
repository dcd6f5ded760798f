"""Learn a cycle from timed samples."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from genedial import circular
from genedial.cycle.curves import Cycle, advanced, covariance_of, shrunk
from genedial.cycle.draws import Draws, subject_codes
from genedial.cycle.grid import GRID
from genedial.data import Dataset
from genedial.stats.groups import centred_by, mean_present, means_by
from genedial.stats.harmonic import least_squares

RIDGE = 0.05  # zeroes any harmonic that the sampling times cannot see
_ROUNDS = 4
_NOISE_SHRINKAGE = 0.2
_OFFSET_VARIANCE_SHRINKAGE = 0.5
_GAIN_SD = 0.3  # how much a platform or a sample stretches the contrast between genes
_RHYTHM_AS_NOISE = 0.1  # how much of the cycle's own rhythmic variance counts as noise
_LEAST_REPEATS = 10  # fewer further draws of the same series cannot tell noise from offsets


@dataclass(frozen=True)
class TimedDraws:
    """Training samples: draws pooled by series, with their known phases, subjects and studies."""

    draws: Draws
    phase: np.ndarray
    subject: np.ndarray
    study: np.ndarray

    @classmethod
    def of(cls, data: Dataset, phase: np.ndarray, period: float) -> Self:
        """For phases in hours. Where a draw's time is not recorded, its phase stands in for it."""
        phase = phase / period
        time = data.time / period if np.isfinite(data.time).all() else phase
        study = pd.factorize(data.samples["study"], sort=True)[0]
        draws = Draws.pooled(data.values, time, data.series_codes())
        return cls(draws, phase, subject_codes(data), study)

    def take(self, rows: np.ndarray) -> Self:
        about = self.phase[rows], self.subject[rows], self.study[rows]
        return type(self)(self.draws.take(rows), *about)

    def keep(self, genes: np.ndarray | slice) -> Self:
        return replace(self, draws=replace(self.draws, values=self.draws.values[:, genes]))

    def levelled(self, rows: np.ndarray) -> np.ndarray:
        """Take out the study's level, and as much of the series' as its length can show.

        This is the random-effects transform, so a study with one draw per subject still counts.
        """
        between = 1 / np.sqrt(1 + 3.0 * self.draws.sizes[self.draws.group])[:, None]
        in_series, in_study = centred_by(rows, self.draws.group), centred_by(rows, self.study)
        return (1 - between) * in_series + between * in_study


def fit_cycle(timed: TimedDraws, harmonics: int) -> Cycle:
    """The curves, and the covariances of what they leave within and between series."""
    curve, phase, series_weights = _fit_curves(timed, harmonics)
    residuals = timed.draws.values - circular.harmonics(phase, harmonics, 1.0) @ curve
    level = _level(residuals)
    residuals = residuals - level
    residuals -= mean_present(residuals, 1)[:, None]

    noise = _noise(timed, residuals, series_weights[timed.draws.group])
    noise = shrunk(noise + _RHYTHM_AS_NOISE * curve[:2].T @ curve[:2], _NOISE_SHRINKAGE)
    offset = covariance_of(means_by(residuals, timed.draws.group), series_weights) + noise
    shrinkage = len(level) / (len(level) + len(np.unique(timed.subject)))
    stretch = _GAIN_SD * (level - level.mean())
    offset = shrunk(offset, shrinkage, _OFFSET_VARIANCE_SHRINKAGE) + np.outer(stretch, stretch)
    return Cycle.model_construct(level=level, curve=curve, noise=noise, offset=offset)


def _fit_curves(timed: TimedDraws, harmonics: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The curves, each draw's phase once its series is shifted onto them, and each series' weight.

    The shifts keep early and late subjects from blurring the curves. A noisy series weighs less.
    """
    series, sizes = timed.draws.group, timed.draws.sizes
    values = timed.levelled(timed.draws.values)
    phase, weights = timed.phase, np.ones(len(sizes))
    for remaining in reversed(range(_ROUNDS)):
        basis = timed.levelled(circular.harmonics(phase, harmonics, 1.0))
        curve = least_squares(basis, values, weights[series], ridge=RIDGE)
        squares = (values - basis @ curve) ** 2
        variance = mean_present(squares.T * weights[series], 1) + 1e-8
        weights = (sizes + 1) / (
            np.bincount(series, mean_present(squares, 1)) / variance.mean() + 1
        )
        weights /= weights[series].mean()
        if remaining:
            phase = timed.phase + _shifts(timed, curve, variance, weights)[series]
    return curve, phase, weights


def _level(residuals: np.ndarray) -> np.ndarray:
    """The genes' levels in an additive fit of genes and samples, which gaps make iterative."""
    level = mean_present(residuals, 0)
    for _ in range(5):
        level = mean_present(residuals - mean_present(residuals - level, 1)[:, None], 0)
    return level


def _noise(timed: TimedDraws, residuals: np.ndarray, weights: np.ndarray) -> np.ndarray:
    within = centred_by(residuals, timed.draws.group)
    repeats = len(within) - len(timed.draws.sizes)
    if repeats < _LEAST_REPEATS:
        return covariance_of(centred_by(residuals, timed.study), weights) / 2
    return covariance_of(within, weights) * len(within) / repeats


def _shifts(
    timed: TimedDraws, curve: np.ndarray, variance: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """For each series, the shift at which the curves correlate best with its draws."""
    draws, count = timed.draws, len(curve) // 2
    now = centred_by(circular.harmonics(timed.phase, count, 1.0), draws.group)
    # Shifting a phase rotates its harmonics: basis(φ + δ) = basis(φ) @ rotation[δ].
    rotation = advanced(np.eye(2 * count), GRID)
    weighed = curve / variance
    match = draws.sums(now[:, :, None] * (np.nan_to_num(draws.centred()) @ weighed.T)[:, None])
    spread = draws.sums(now[:, :, None] * now[:, None])
    energy = rotation @ (weighed @ curve.T) @ rotation.transpose(0, 2, 1)
    fit = np.einsum("sij,dij->sd", match, rotation) / np.sqrt(
        np.einsum("sij,dij->sd", spread, energy) + 1e-9
    )
    known = (draws.sizes > 2) & (np.einsum("sii->s", spread) > 1)
    shift = GRID[fit.argmax(axis=1)]
    unit, weights = circular.to_unit(shift, 1.0), known * weights
    # A series far from the rest may be mislabelled, and must not move the hour for all.
    weights *= np.exp(2 * unit @ circular.to_unit(circular.from_unit(weights @ unit, 1.0), 1.0))
    centre = circular.from_unit(weights @ unit, 1.0)
    return np.where(known, shift - centre, 0)
