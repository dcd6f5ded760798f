"""What is held out, and the folds that keep it whole."""

import numpy as np

from genedial.parallel import Rng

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


def grouped_folds(units: np.ndarray, count: int, rng: Rng) -> list[np.ndarray]:
    """Masks of the rows in each of up to ``count`` folds. No unit is split between folds."""
    names, unit = np.unique(units, return_inverse=True)
    fold = (np.random.default_rng(rng).permutation(len(names)) % count)[unit]
    return [fold == index for index in range(min(count, len(names)))]
