"""The false discovery rate."""

import numpy as np


def q_values(p: np.ndarray, tests: np.ndarray | None = None) -> np.ndarray:
    """Benjamini and Hochberg's adjustment, over the p-values that are not NaN.

    ``tests`` is how many tests have each p-value, where they come as a histogram.
    """
    order = np.argsort(p)[: np.count_nonzero(~np.isnan(p))]
    rank = np.arange(1, len(order) + 1) if tests is None else tests[order].cumsum()
    adjusted = p[order] * rank.max(initial=0) / np.maximum(rank, 1)
    q = np.full(len(p), np.nan)
    q[order[::-1]] = np.minimum.accumulate(adjusted[::-1])
    return q
