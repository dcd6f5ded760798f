"""What is held out, and the folds that keep it whole."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from genedial import parallel
from genedial.stats.resampling import resample

_LEAST_LEFT = 3


def held_out_units(subject: np.ndarray, values: np.ndarray, phase: np.ndarray) -> np.ndarray:
    """The unit to hold out, as an integer for each row of ``values``.

    That is the subject. But where one subject has nearly all the samples, as when a tissue was
    taken from a different animal each time, it is the sample. Samples are then numbered by phase
    and value, so that the order of the file does not matter.
    """
    if len(subject) - np.bincount(subject).max() >= _LEAST_LEFT:
        return subject
    return np.argsort(np.lexsort((np.nansum(values, axis=1), phase)))


def grouped_folds(units: np.ndarray, count: int, rng: parallel.Rng) -> list[np.ndarray]:
    """Masks of the rows in each of up to ``count`` folds. No unit is split between folds."""
    names, unit = np.unique(units, return_inverse=True)
    fold = (np.random.default_rng(rng).permutation(len(names)) % count)[unit]
    return [fold == index for index in range(min(count, len(names)))]


def selection_frequency(
    choose: Callable[[np.ndarray, Any], np.ndarray],
    units: np.ndarray,
    genes: pd.Index,
    resamples: int,
    *,
    rng: parallel.Rng,
    jobs: int,
) -> dict[str, float]:
    """The share of random halves of the units in which ``choose(mask, seed)`` picks each gene.

    The most often chosen come first, and those never chosen are left out.
    """
    if not resamples:
        return {}
    task = partial(_by_half, choose, units)
    counts = genes[resample(task, resamples, rng=rng, jobs=jobs, batch=1)].value_counts()
    return (counts.sort_index().sort_values(ascending=False, kind="stable") / resamples).to_dict()


def _by_half(choose: Callable, units: np.ndarray, rng: np.random.Generator, _: int) -> np.ndarray:
    return choose(grouped_folds(units, 2, rng)[0], rng.bit_generator.seed_seq)
