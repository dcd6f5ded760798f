"""Each gene's evidence that b is early or late against a given map."""

import numpy as np


def displacement(a: np.ndarray, b: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Per step and gene, the evidence of a lag and the information about it.

    ``a`` and ``b`` are at matched times. If b lags by a small share of a step, the first result
    is about that share of the second. Both multiply a value of one series by a value of the
    other, so neither series' noise biases them, as it would a distance.
    """
    a, b = a - a.mean(axis=0), b - b.mean(axis=0)
    return a[:-1] * b[1:] - a[1:] * b[:-1], np.diff(a, axis=0) * np.diff(b, axis=0)
