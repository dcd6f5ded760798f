"""Tests and intervals from estimates and their moderated errors, a row for each gene."""

import numpy as np
from scipy import special

from genedial.stats.harmonic import whitening

_FEWEST_GENES = 30
_GENES_PER_KNOT, _MOST_KNOTS = 150, 12
_PRIOR_DFS = np.geomspace(2000, 0.05, 400)
_LOG_VARIANCES = special.polygamma(1, _PRIOR_DFS / 2)  # of χ² with each of those


def moderated(
    variance: np.ndarray, df: np.ndarray, level: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Variances shrunk towards those of genes at a like ``level``, and their degrees of freedom.

    The prior is a scaled inverse χ² fitted by its log moments (Smyth 2004). A gene that is far
    noisier than the prior allows keeps its own variance, or it would look falsely precise.
    """
    used = variance > 0
    if used.sum() < _FEWEST_GENES:
        return variance, df
    own, own_df = variance[used], df[used]
    logs = np.log(np.maximum(own, 1e-5 * np.median(own))) - _log_bias(own_df)
    knots, level = int(np.clip(len(logs) // _GENES_PER_KNOT, 1, _MOST_KNOTS)), level[used]
    bins = np.array_split(np.argsort(level), knots)  # the trend is a line through their means
    x, y = ([part[genes].sum() / len(genes) for genes in bins] for part in (level, logs))
    trend = np.interp(level, x, y)
    kinds, counts = np.unique(own_df, return_counts=True)
    sampling = np.average(special.polygamma(1, kinds / 2), weights=counts)
    excess = np.sum((logs - trend) ** 2) / (len(own) - knots) - sampling
    prior_df = np.interp(excess, _LOG_VARIANCES, _PRIOR_DFS)
    prior = np.exp(trend + _log_bias(prior_df))

    tail = special.fdtrc(own_df, prior_df, own / prior)
    expected_tail = np.empty(len(tail))
    expected_tail[tail.argsort()] = (np.arange(len(tail)) + 0.5) / len(tail)
    lent = prior_df * np.minimum(1, tail / expected_tail)
    variance, df = variance.copy(), df.copy()
    variance[used] = (own_df * own + lent * prior) / (own_df + lent)
    df[used] += lent
    return variance, df


def _log_bias(df: np.ndarray) -> np.ndarray:
    """The mean of log(χ² / df)."""
    return special.digamma(df / 2) - np.log(df / 2)


def bilinear(left: np.ndarray, matrix: np.ndarray, right: np.ndarray) -> np.ndarray:
    return np.einsum("gi,gij,gj->g", left, matrix, right, order="F")  # genes in the inner loop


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


def t_quantile(df: np.ndarray, confidence: float = 0.95) -> np.ndarray:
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
