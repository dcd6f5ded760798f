"""Tests and intervals from estimates and their covariances, a row for each gene."""

import numpy as np
from scipy import special

from genedial.stats.harmonic import whitening

CONFIDENCE = 0.95


def bilinear(left: np.ndarray, matrix: np.ndarray, right: np.ndarray) -> np.ndarray:
    size = range(left.shape[1])  # a few long products beat many short ones
    return np.sum([left[:, i] * matrix[:, i, j] * right[:, j] for i in size for j in size], axis=0)


def mahalanobis(vectors: np.ndarray, covariance: np.ndarray) -> np.ndarray:
    """The squared length of each vector in units of its covariance; NaN stays NaN."""
    # Data without noise give a covariance of zero.
    scale = np.einsum("gii->g", covariance) + 1e-12 * (vectors**2).sum(axis=1) + 1e-200
    ridged = covariance / scale[:, None, None] + 1e-12 * np.eye(vectors.shape[1])
    whitened = np.einsum("gij,gi->gj", whitening(ridged, 1e-14), vectors)
    return np.einsum("gi,gi->g", whitened, whitened) / scale


def f_tail(squares: np.ndarray, size: int, df: np.ndarray) -> np.ndarray:
    """The p-value of ``size`` squared standard scores whose variance has ``df`` behind it."""
    if size == 2:  # the closed form is much quicker
        return np.exp(-df / 2 * np.log1p(squares / df))
    return special.fdtrc(size, df, squares / size)


def hotelling(squares: np.ndarray, size: int, df: np.ndarray) -> np.ndarray:
    """The same where the whole covariance matrix was estimated; NaN with too few subjects."""
    left = np.where(df - size + 1 > 0.5, df - size + 1, np.nan)
    return f_tail(squares * left / df, size, left)


def t_quantile(df: np.ndarray, confidence: float = CONFIDENCE) -> np.ndarray:
    kinds, kind = np.unique(np.where(df < 10, df.round(2), df.round(1)), return_inverse=True)
    return special.stdtrit(kinds, (1 + confidence) / 2)[kind]


def fieller(
    top: np.ndarray, bottom: np.ndarray, variances: tuple[np.ndarray, ...], critical: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The interval for the ratio of two positive amounts; unbounded where ``bottom`` may be 0.

    ``variances`` are that of ``top``, that of ``bottom``, and their covariance.
    """
    above, below, both = (
        product - critical**2 * variance
        for product, variance in zip([top**2, bottom**2, top * bottom], variances, strict=True)
    )
    far = both + np.sqrt(np.maximum(both**2 - above * below, 0))
    with np.errstate(divide="ignore", invalid="ignore"):
        lower = np.where((above > 0) & (top > 0), above / far, 0)
        return lower, np.where((below > 0) & (bottom > 0), np.maximum(far, 0) / below, np.inf)
