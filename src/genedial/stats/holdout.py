"""What is held out, and the folds that keep it whole."""

from collections.abc import Callable
from functools import partial

import numpy as np

from genedial import parallel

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
    choose: Callable[[np.ndarray, int], np.ndarray],
    units: np.ndarray,
    genes: int,
    resamples: int,
    *,
    rng: parallel.Rng,
    jobs: int,
) -> np.ndarray:
    """The share of random halves of the units in which ``choose(mask, seed)`` picks each gene."""
    task, seeds = partial(_by_half, choose, units), parallel.seeds(rng, resamples)
    chosen = parallel.run(task, seeds, jobs=jobs, label="Resampling subjects")
    return np.bincount(np.concatenate(chosen), minlength=genes) / resamples


def _by_half(choose: Callable[..., np.ndarray], units: np.ndarray, seed: int) -> np.ndarray:
    return choose(grouped_folds(units, 2, seed)[0], seed)
