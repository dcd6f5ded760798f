"""Seeded resampling, and the p-value of a statistic among its resamples."""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from genedial import parallel


def resample(
    statistic: Callable[[np.random.Generator, int], ArrayLike],
    resamples: int,
    *,
    rng: parallel.Rng,
    jobs: int = 1,
    batch: int = 250,
    label: str = "Resampling",
) -> np.ndarray:
    """The rows of ``statistic(generator, count)``, called in batches until there are enough.

    Each batch has its own seed, so the rows do not depend on ``jobs``.
    """
    counts = np.diff([*range(0, resamples, batch), resamples]).tolist()
    batches = list(zip(parallel.seeds(rng, len(counts)), counts, strict=True))
    return np.concatenate(parallel.run(partial(_batch, statistic), batches, jobs=jobs, label=label))


def _batch(
    statistic: Callable[[np.random.Generator, int], ArrayLike], batch: tuple[int, int]
) -> np.ndarray:
    return np.asarray(statistic(np.random.default_rng(batch[0]), batch[1]))


def p_value(observed: ArrayLike, null: ArrayLike) -> np.ndarray:
    """The share of the null's rows, and of the observation itself, that are at least as large.

    A one-dimensional null serves every observation; otherwise each has its own column.
    """
    observed, null = np.asarray(observed, float), np.asarray(null, float)
    least = observed - 1e-12 * np.clip(np.abs(observed), 1, 1e300)  # ties, but for rounding
    if null.ndim == 1:
        larger = len(null) - np.searchsorted(np.sort(null), least)
    else:
        larger = (~(null < least)).sum(axis=0)
    return np.where(np.isnan(observed), np.nan, (1 + larger) / (1 + len(null)))
