"""Evidence that genes lend each other: moderated variances."""

import numpy as np
from scipy import special

_FEWEST_GENES = 30
_GENES_PER_KNOT, _MOST_KNOTS = 150, 12
_PRIOR_DFS = np.geomspace(2000, 0.05, 400)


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
    trend, knots = _trend(logs, level[used])
    kinds, counts = np.unique(own_df, return_counts=True)
    sampling = np.average(special.polygamma(1, kinds / 2), weights=counts)
    excess = np.sum((logs - trend) ** 2) / (len(own) - knots) - sampling
    prior_df = np.interp(excess, special.polygamma(1, _PRIOR_DFS / 2), _PRIOR_DFS)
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


def _trend(logs: np.ndarray, level: np.ndarray) -> tuple[np.ndarray, int]:
    """A broken line through the mean of ``logs`` in equal bins of ``level``, and its knots."""
    knots = int(np.clip(len(logs) // _GENES_PER_KNOT, 1, _MOST_KNOTS))
    bins = np.array_split(np.argsort(level), knots)
    means = [[level[genes].mean(), logs[genes].mean()] for genes in bins]
    return np.interp(level, *np.transpose(means)), knots
