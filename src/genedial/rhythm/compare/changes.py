"""Gene by gene: whether a rhythm differs, and how far its level, amplitude and peak moved."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from genedial import circular
from genedial.rhythm.compare.mixtures import WavePair
from genedial.rhythm.design.normalisation import TRACE
from genedial.rhythm.fit.curves import GroupCurves
from genedial.rhythm.fit.inference import f_tail, fieller, mahalanobis, t_quantile
from genedial.rhythm.fit.waves import CONSTANT, OK, Columns, WaveFit
from genedial.rhythm.settings import Settings
from genedial.rhythm.table import CHANGES, tabulate, weighted_q_values
from genedial.stats.fdr import q_values

SILENT = "not expressed in one group"
SMALL_AMPLITUDE = 0.25  # log2
MOST_WEIGHT = 30
_FEWEST_READS = 2  # in a typical sample; below that, the half read that is added damps a wave


def changes(pair: WavePair, labels: dict[str, str], settings: Settings) -> dict[str, Any]:
    """The columns of one contrast, with the ``labels`` that name it."""
    courses = list(pair.groups.values())
    data, (silent, kept) = courses[0].design.data, _scarcity(courses)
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
        """From an estimate, its interval and its squared standard score."""
        # Genes with no estimate stay among the tests, since they were not left out beforehand.
        p, some = np.where(tested, 1.0, np.nan), tested & given
        p[some] = f_tail(parts[3][some], 1, difference.df[some])
        return _interval(name, (*parts[:3], weighted_q_values(p, weights)), given)

    columns = {
        "q_value": q_value,
        "peak": after.peak(settings.period),
        "amplitude": now,
        "mesor": after.level,
        **labels,
        "change": np.array([*CHANGES, None])[np.select(classes, range(len(CHANGES)), -1)],
        **measure("shift", _shift(pair, settings.period), had & has),
        **measure("amplitude_ratio", _amplitude_ratio(pair, was, now), had | has),
        **_interval("level_change", _level_change(difference, kept), ~np.isnan(difference.df)),
        "rhythm_q_value": after.q_value,
        "reference_peak": before.peak(settings.period),
        "reference_amplitude": was,
        "reference_mesor": before.level,
        "reference_q_value": before.q_value,
    }
    return tabulate(data, p_value, status, columns)


def _scarcity(courses: Sequence[GroupCurves]) -> tuple[np.ndarray, np.ndarray]:
    """The genes that some group has almost none of, and the share of a wave that the log keeps."""
    levels, whole = np.array([course.level for course in courses]), np.ones(len(courses[0].level))
    if courses[0].design.shares:
        kept = 1 - 1 / (np.exp2(np.fmax.reduce(levels)) + TRACE)
        return levels.min(axis=0) < np.log2(TRACE), kept.clip(TRACE)
    depths = [np.nanmedian(c.design.depth) for c in courses if c.design.depth is not None]
    reads = np.exp2(levels).T * (depths or np.inf)
    return reads.min(axis=1) < _FEWEST_READS + 0.5, whole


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
    return 0.5 + np.minimum(np.nan_to_num(statistic, nan=1), MOST_WEIGHT)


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
        return now / was, *bounds, squares


def _shift(pair: WavePair, period: float) -> tuple[np.ndarray, ...]:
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
    ends = np.array([angle, angle - reach, angle + reach]) * period / (2 * np.pi)
    return *ends, squares / unpaired


def _size(wave: WaveFit) -> np.ndarray:
    """The length of the coefficients; for one harmonic, the amplitude."""
    return np.sqrt(np.einsum("gi,gi->g", wave.coefficients, wave.coefficients))


def _bound(wave: WaveFit) -> np.ndarray:
    """The one-sided 95% bound on the size."""
    size = _size(wave)
    variance = wave.variance(wave.coefficients / np.maximum(size, 1e-300)[:, None])
    return size + t_quantile(wave.df, 0.9) * np.sqrt(variance)
