"""Pool the harmonics of many profiles into one curve per tissue and gene.

A harmonic is a complex number, so a change of gain and of phase together is one product.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from genedial.stats.harmonic import least_squares
from genedial.stats.mixture import expected_members

_FOREIGN = 0.3  # the weight of another species against the atlas's own
_BETWEEN_STUDIES = 0.1  # the variance of a harmonic between studies, as a share of its power
_CLOCK_SHAPE_SD = 0.3  # how far a tissue's clock gene departs from the common clock
_SCALES = np.r_[0, 0.03 * 2.0 ** np.arange(7)] ** 2


@dataclass(frozen=True)
class Harmonics:
    """Profiles × genes, NaN where not measured; and each profile's study, tissue and kind."""

    first: np.ndarray
    second: np.ndarray
    error: np.ndarray
    study: np.ndarray
    tissue: np.ndarray
    native: np.ndarray
    timed: np.ndarray

    @property
    def study_weights(self) -> np.ndarray:
        """A study of many tissues counts once."""
        return 1 / np.bincount(self.study)[self.study]

    def typical_clock(self, clock: int) -> np.ndarray:
        first, weights = self.first[self.timed, :clock], self.study_weights[self.timed]
        return weights @ np.nan_to_num(first) / (weights @ ~np.isnan(first) + 1e-9)


def study_lags(harmonics: Harmonics, clock: int) -> np.ndarray:
    """The angle by which each profile's study runs late, once its tissues are allowed for."""
    match = np.nan_to_num(harmonics.first[:, :clock]) @ harmonics.typical_clock(clock).conj()
    studies, tissues = (np.eye(c.max() + 1)[c] for c in (harmonics.study, harmonics.tissue))
    origin = np.where(harmonics.timed, 0, np.angle(studies @ (match @ studies)))
    terms = np.hstack([studies, tissues])
    ridge: Any = np.repeat([1.0, 0.5], [studies.shape[1], tissues.shape[1]])
    # A faint clock, or another species', says little of a study's hour.
    strength = np.minimum(np.abs(match) / np.median(np.abs(match)), 1)
    weights = strength**2 * np.where(harmonics.native, 1, _FOREIGN)
    lags = least_squares(
        terms, np.angle(match / np.exp(1j * origin))[:, None], weights, ridge=ridge
    )
    return origin + studies @ lags[: studies.shape[1], 0]


def tissue_curves(harmonics: Harmonics) -> tuple[np.ndarray, np.ndarray]:
    """Each tissue's first harmonics, shrunk toward all tissues'; and their SD in a new study."""
    tissues = [harmonics.tissue == tissue for tissue in range(harmonics.tissue.max() + 1)]
    mean, error = map(np.array, zip(*(_over_studies(harmonics, t) for t in tissues), strict=True))
    native, seen = np.array([harmonics.native[t].any() for t in tissues]), np.isfinite(error)
    weights = np.where(native, 1, _FOREIGN)[:, None] * seen
    power = (weights * np.maximum(np.abs(mean) ** 2 - error, 0)).sum(axis=0) / weights.sum(axis=0)
    weights /= error + power + 0.002
    common = shrunk((weights * mean).sum(axis=0) / weights.sum(axis=0), 1 / weights.sum(axis=0))
    curves = np.empty_like(mean)
    for t, has in enumerate(seen):
        gain = (np.vdot(common[has], mean[t, has]) + 1) / (np.vdot(common[has], common[has]) + 1)
        curves[t] = common * (gain if native[t] else np.abs(gain) ** 0.5)
        own = shrunk(mean[t, has] - curves[t, has], error[t, has])
        curves[t, has] += own * (1 if native[t] else _FOREIGN)
    variance = np.minimum(error, power + 0.01) + _BETWEEN_STUDIES * np.abs(curves) ** 2
    scatter = [np.nan_to_num(np.abs(harmonics.first[t] - c) ** 2 - harmonics.error[t]).mean(axis=0)
               for t, c in zip(tissues, curves, strict=True)]  # fmt: skip
    return curves, np.sqrt(np.maximum(variance, scatter) / 2)


def _over_studies(harmonics: Harmonics, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The random-effects mean of some profiles, and its variance; infinite where none has it."""
    seen, foreign = ~np.isnan(harmonics.first[rows]), ~harmonics.native[rows, None]
    first, error = np.nan_to_num(harmonics.first[rows]), np.nan_to_num(harmonics.error[rows], nan=1)
    power = ((np.abs(first) ** 2 - error) * seen).sum(axis=0) / np.maximum(seen.sum(axis=0), 1)
    error = error * (1 + foreign)
    weights = seen / (error + _BETWEEN_STUDIES * np.maximum(power, 0) * (1 + 4 * foreign))
    weights /= weights.sum(axis=0) + 1e-12
    variance = np.where(seen.any(axis=0), (weights**2 * error).sum(axis=0), np.inf)
    return (weights * first).sum(axis=0), variance


def shrunk(estimate: np.ndarray, error: np.ndarray) -> np.ndarray:
    """Posterior means, under a mixture of Gaussians about 0 that is fitted to the estimates.

    This is the adaptive shrinkage of Stephens (2017), in the complex plane.
    """
    total = error[:, None] + _SCALES
    logs = -(np.abs(estimate[:, None]) ** 2) / total - np.log(total)
    density = np.exp(logs - logs.max(axis=1, keepdims=True))
    prior = expected_members(density[:: 1 + len(density) // 3000], rounds=25)
    return estimate * ((density * _SCALES / total) @ prior) / (density @ prior)


def clock_curves(harmonics: Harmonics, clock: int) -> np.ndarray:
    """Tissues × 2 harmonics × clock genes: one common clock, at each tissue's gain and phase."""
    both = np.stack([harmonics.first[:, :clock], harmonics.second[:, :clock]], axis=1)
    seen, both, native = ~np.isnan(both), np.nan_to_num(both), harmonics.native
    weights = (np.where(native, 1, _FOREIGN**2) * harmonics.study_weights**0.5)[:, None, None]
    common = harmonics.typical_clock(clock)[None]
    for _ in range(3):
        gain = (both[:, 0] @ common[0].conj() + 0.1) / (seen[:, 0] @ np.abs(common[0]) ** 2 + 0.1)
        gains = _for_harmonics(gain)
        total = (weights * seen * np.abs(gains) ** 2).sum(axis=0) + 0.02
        common = (weights * both * gains.conj()).sum(axis=0) / total
    size, error = np.abs(gain), np.nan_to_num(harmonics.error[:, None, :clock], nan=1)
    usual = np.median(size[native & (size > 0.4 * size[native].max())])
    curves = []
    for tissue in range(harmonics.tissue.max() + 1):
        rows = harmonics.tissue == tissue
        if (own := rows & native).any():
            curve = _for_harmonics(gain[own].mean()) * common
        else:  # another species shows how strong this tissue's clock is, and no more
            curve = size[rows].mean() / np.median(size[~native]) * usual * common
        prior = (np.array([[1], [2]]) / _CLOCK_SHAPE_SD / (np.abs(curve[0]) + 0.2)) ** 2
        precision = seen[own] / (error[own] + 0.05 * np.abs(curve[0]) ** 2 + 0.002)
        shape = (precision * (both[own] - gains[own] * common)).sum(axis=0)
        curves.append(curve + shape / (precision.sum(axis=0) + prior))
    return np.array(curves)


def _for_harmonics(gain: np.ndarray) -> np.ndarray:
    """The second harmonic has the same gain as the first, and twice the turn."""
    return np.stack([gain, gain**2 / np.abs(gain)], axis=-1)[..., None]


def as_terms(harmonics: np.ndarray) -> np.ndarray:
    """Complex harmonics (… × harmonics × genes) as cosine and sine terms."""
    terms = np.stack([harmonics.real, harmonics.imag], axis=-2)
    return terms.reshape(*harmonics.shape[:-2], -1, harmonics.shape[-1])
