"""Gene by gene: whether a rhythm differs, and how far its level, amplitude and peak moved."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from genedial import circular
from genedial.data import Dataset
from genedial.rhythm.compare.contrasts import Contrast
from genedial.rhythm.compare.mixtures import Waves, covariance_between, mixed
from genedial.rhythm.fit.cosinor import Columns, WaveFit
from genedial.rhythm.fit.regression import CONSTANT, OK
from genedial.rhythm.fit.wald import bilinear, f_tail, fieller, mahalanobis, t_quantile
from genedial.rhythm.settings import Settings
from genedial.rhythm.table import CHANGES, tabulate, weighted_q_values
from genedial.stats.fdr import q_values

SILENT = "not expressed in one group"
SMALL_AMPLITUDE = 0.25  # log2
_MOST_WEIGHT = 30


@dataclass(frozen=True, eq=False)
class WavePair:
    """The two sides of a contrast, their difference, and the covariance of their coefficients."""

    before: WaveFit
    after: WaveFit
    difference: WaveFit
    shared: np.ndarray

    @classmethod
    def of(cls, waves: Waves, contrast: Contrast) -> Self:
        sides = (contrast.before, contrast.after, contrast.difference)
        shared = covariance_between(waves, contrast.before, contrast.after)[:, :-1, :-1]
        before, after, difference = (mixed(waves, side) for side in sides)
        return cls(before, after, difference, shared)

    def variances(self, old: np.ndarray, new: np.ndarray) -> tuple[np.ndarray, ...]:
        """For these gradients, the variance after, the variance before, and their covariance."""
        parts = self.after.variance(new), self.before.variance(old), bilinear(old, self.shared, new)
        return tuple(np.nan_to_num(parts))


def changes(
    data: Dataset, pair: WavePair, silent: np.ndarray, kept: np.ndarray, settings: Settings
) -> pd.DataFrame:
    """The rows of one contrast.

    ``silent`` genes have too few reads in a group to show a wave. ``kept`` is the share of a gene's
    variation within groups that is left by what was added before the logarithm.
    """
    before, after, difference = pair.before, pair.after, pair.difference
    status = np.where(silent & (difference.status == OK), SILENT, difference.status)
    tested = status == OK
    p_value, weights = np.where(tested, difference.p_value, np.nan), _weights(pair)
    weights /= weights[tested].mean() if tested.any() else 1
    q_value = weighted_q_values(p_value, weights)
    was, now = (np.where(w.status == CONSTANT, 0, w.shape.amplitude) for w in (before, after))
    # Once a difference is established, each side needs only its own uncorrected test.
    had, has = (tested & (wave.p_value <= settings.fdr) for wave in (before, after))
    both = np.maximum(before.q_value, after.q_value) <= settings.fdr
    differs = q_value <= settings.fdr
    small = SMALL_AMPLITUDE
    if data.scale == "none":  # the values have no known unit
        small = np.median(np.fmax(was, now)[had | has]) / 2 if (had | has).any() else 0
    classes = [
        differs & has & ~had & (was < now / 2),
        differs & had & ~has & (now < was / 2),
        differs,
        both & (p_value > settings.fdr) & (_bound(difference) < (_size(before) + _size(after)) / 4),
        tested & ~had & ~has & (np.fmax(_bound(before), _bound(after)) < small * kept),
        tested,
    ]

    def measure(name: str, parts: tuple[np.ndarray, ...], given: np.ndarray) -> Columns:
        # Genes with no estimate stay among the tests, since they were not left out beforehand.
        p = np.where(tested, np.where(given, parts[3], 1), np.nan)
        return _interval(name, (*parts[:3], weighted_q_values(p, weights)), given)

    to_time = settings.period / (2 * np.pi)
    columns = {
        "q_value": q_value,
        "peak": circular.wrap(after.shape.angle * to_time, settings.period),
        "amplitude": now,
        "mesor": after.level,
        "change": np.array([*CHANGES, None])[np.select(classes, range(len(CHANGES)), -1)],
        **measure("shift", _shift(pair, to_time), had & has),
        **measure("amplitude_ratio", _amplitude_ratio(pair, was, now), had | has),
        **_interval("level_change", _level_change(difference, kept), ~np.isnan(difference.df)),
        "rhythm_q_value": after.q_value,
        "reference_peak": circular.wrap(before.shape.angle * to_time, settings.period),
        "reference_amplitude": was,
        "reference_mesor": before.level,
        "reference_q_value": before.q_value,
    }
    return tabulate(data, p_value, status, columns)


def _interval(name: str, parts: tuple[np.ndarray, ...], given: np.ndarray) -> Columns:
    ends = ("", "_lower", "_upper", "_q_value")
    return {
        name + end: np.where(given, part, np.nan) for end, part in zip(ends, parts, strict=True)
    }


def _weights(pair: WavePair) -> np.ndarray:
    """The F statistic of one wave for both sides: only a gene that cycles can change its rhythm.

    Its error is that of the model with no difference, so that where there is none the weight
    says nothing of the difference's p-value.
    """
    old, new, change = pair.before, pair.after, pair.difference
    traces = np.nan_to_num([np.einsum("gii->g", side.covariance) for side in (old, new)]) + 1e-100
    b, a = traces[..., None] / traces.sum(axis=0)[:, None]
    covariance = a[..., None] ** 2 * old.covariance + b[..., None] ** 2 * new.covariance
    covariance += (a * b)[..., None] * (pair.shared + pair.shared.mT)
    squares = mahalanobis(a * old.coefficients + b * new.coefficients, covariance)
    size, apart = old.coefficients.shape[1], mahalanobis(change.coefficients, change.covariance)
    statistic = squares / size * (change.df + size) / (change.df + apart)
    return 0.5 + np.minimum(np.nan_to_num(statistic, nan=1), _MOST_WEIGHT)


def _level_change(difference: WaveFit, kept: np.ndarray) -> tuple[np.ndarray, ...]:
    change, variance = difference.level, np.maximum(difference.level_variance / kept**2, 1e-200)
    margin = difference.critical * np.sqrt(variance)
    p_value = f_tail(change**2 / variance, 1, difference.df)
    return change, change - margin, change + margin, q_values(p_value)


def _amplitude_ratio(pair: WavePair, was: np.ndarray, now: np.ndarray) -> tuple[np.ndarray, ...]:
    new, old, both = pair.variances(pair.before.shape.to_amplitude, pair.after.shape.to_amplitude)
    squares = (now - was) ** 2 / np.maximum(new + old - 2 * both, 1e-200)
    bounds = fieller(now, was, (new, old, both), pair.difference.critical)
    with np.errstate(divide="ignore", invalid="ignore"):
        return now / was, *bounds, f_tail(squares, 1, pair.difference.df)


def _shift(pair: WavePair, to_time: float) -> tuple[np.ndarray, ...]:
    """The likelihood-ratio test of one peak for both waves, and the shifts that it accepts.

    Unlike a test of the angles alone, it is never surer than the weaker of the two rhythms.
    """
    new, old, both = pair.variances(pair.before.shape.to_angle, pair.after.shape.to_angle)
    new, old = np.clip([new, old], 1e-30, 1e30)
    angle = circular.difference(pair.after.shape.angle, pair.before.shape.angle, 2 * np.pi)
    unpaired = np.maximum(1 - 2 * both / (new + old), 1e-12)
    sine = np.where(np.abs(angle) < np.pi / 2, np.sin(angle) ** 2, 1)
    squares = 2 * sine / (new + old + np.sqrt(np.abs((new + old) ** 2 - 4 * new * old * sine)))
    limit = pair.difference.critical**2 * unpaired
    reach = np.arcsin(np.sqrt(np.clip(limit * (new + old - limit * new * old), 0, 1)))
    reach[limit * np.maximum(new, old) >= 1] = np.pi
    ends = np.array([angle, angle - reach, angle + reach]) * to_time
    return *ends, f_tail(squares / unpaired, 1, pair.difference.df)


def _size(wave: WaveFit) -> np.ndarray:
    """The length of the coefficients; for one harmonic, the amplitude."""
    return np.sqrt(np.einsum("gi,gi->g", wave.coefficients, wave.coefficients))


def _bound(wave: WaveFit) -> np.ndarray:
    """The one-sided 95% bound on the size."""
    size = _size(wave)
    variance = wave.variance(wave.coefficients / np.maximum(size, 1e-300)[:, None])
    return size + t_quantile(wave.df, 0.9) * np.sqrt(variance)
