"""How much of each gene's variation is a course, and how much is noise."""

from typing import NamedTuple

import numpy as np
from scipy.special import polygamma

from genedial import circular
from genedial.align.courses.series import Series
from genedial.stats.mixture import expected_members

_RATIOS = 2 ** np.arange(-4, 10.1, 0.25)  # of slow variance to noise, as seen
_EXCESSES = np.append(0, 2.0 ** np.arange(0, 11))  # and as they may truly be, less 1


class Variation(NamedTuple):
    """Per gene, the variance of the smooth course and that of the noise in one time's mean."""

    signal: np.ndarray
    noise: np.ndarray

    @property
    def reliability(self) -> np.ndarray:
        """The share of the variance that is signal."""
        return self.signal / (self.signal + self.noise)


def variation(series: Series, period: float | None) -> Variation:
    """The slower half of the frequencies holds the course; the rest, and replicates, the noise.

    One series alone decides this, so it says nothing of how two series match.
    """
    count, values = len(series), series.values - series.values.mean(axis=0)
    if period:
        waves = circular.harmonics(series.time, max((count - 1) // 4, 1), period)
    else:
        waves = np.cos(np.pi * np.outer(np.arange(count) + 0.5, range(1, count // 2 + 1)) / count)
    slow = np.linalg.qr(waves - waves.mean(axis=0))[0][:, : count - 1]
    total, smooth = _squares(values), _squares(slow.T @ values)
    errors, freedom = series.pooled()
    rough = np.maximum(total - smooth, 0) + freedom * _squares(errors)
    freedom += count - 1 - slow.shape[1]
    floor, terms = 1e-6 * total.mean() / count + 1e-100, slow.shape[1]
    if not freedom or not (varies := total > floor).any():
        return Variation(total / count, np.full(len(total), total.mean() / count + floor))
    # Each gene's noise is drawn towards the median, the more so the less the genes differ.
    logs = np.log(rough[varies] / freedom + floor)
    prior = 2 / np.clip(logs.var() - polygamma(1, freedom / 2), 0.02, 1)
    noise = (rough + prior * np.exp(np.median(logs))) / (freedom + prior) + floor
    ratio = smooth / terms / noise
    excess = np.where(varies, _shrunk(ratio, varies, terms, freedom + prior), 0)
    return Variation(excess * noise * terms / count, noise)


def _shrunk(ratio: np.ndarray, varies: np.ndarray, terms: int, freedom: float) -> np.ndarray:
    """How far each true ratio of variances is above 1, given how all genes' ratios are spread.

    Where all genes are alike they get like weights, and where few have a course those stand out.
    """
    seen, true = _RATIOS[:, None], 1 + _EXCESSES
    tail = np.log1p(terms * seen / true / freedom)
    logs = terms / 2 * np.log(seen / true) - (terms + freedom) / 2 * tail
    odds = np.exp(logs - logs.max(axis=1, keepdims=True))
    place = np.interp(np.log(ratio + 1e-9), np.log(_RATIOS), np.arange(len(_RATIOS)))
    genes = np.bincount(place[varies].round().astype(int), minlength=len(_RATIOS))
    shares = expected_members(odds, genes, rounds=30)
    excess = np.expm1((odds * shares) @ np.log(true) / (odds @ shares))
    return np.where(ratio < _RATIOS[-1], np.interp(place, np.arange(len(_RATIOS)), excess), ratio)


def _squares(rows: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->j", rows, rows)
