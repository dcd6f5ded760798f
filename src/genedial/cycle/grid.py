"""The grid of phases, and probabilities on it."""

from functools import lru_cache, reduce

import numpy as np

from genedial import circular

STEPS = 96
GRID = np.arange(STEPS) / STEPS


def tempered(log_likelihood: np.ndarray, temperature: float = 1.0) -> np.ndarray:
    """Each row as probabilities."""
    weights = log_likelihood - log_likelihood.max(axis=1, keepdims=True)
    weights *= 1 / temperature
    np.exp(weights, out=weights)
    weights *= 1 / weights.sum(axis=1, keepdims=True)
    return weights


@lru_cache
def grid_basis(harmonics: int) -> np.ndarray:
    """The harmonics of the grid: terms × grid."""
    return circular.harmonics(GRID, harmonics, 1.0).T


def von_mises(centre: np.ndarray, sd: float, dtype: type = float) -> np.ndarray:
    """For each centre, the von Mises probabilities on the grid."""
    cosines = np.matmul(circular.to_unit(centre, 1.0), grid_basis(1), dtype=dtype)
    return tempered(cosines, (2 * np.pi * sd) ** 2)


@lru_cache(64)
def blur(sd: float) -> np.ndarray:
    """The matrix that scatters probabilities on the grid by this SD."""
    return von_mises(GRID, sd)


def log_sum(*logs: np.ndarray) -> np.ndarray:
    """log Σ exp, several times quicker than ``np.logaddexp``."""
    top = reduce(np.maximum, logs)
    return top + np.log(reduce(np.add, (np.exp(log - top) for log in logs)))


def log_mean(logs: np.ndarray) -> np.ndarray:
    """The log of each row's mean likelihood, as a column."""
    top = logs.max(axis=1, keepdims=True)
    return top + np.log(np.exp(logs - top).mean(axis=1, keepdims=True))
