"""Which samples and genes of a cohort are fitted."""

import numpy as np

from genedial.cycle.curves import Cycle, covariance_of, precision, shrunk
from genedial.cycle.misfit import row_codes
from genedial.stats.groups import mean_present

LEAST_SAMPLES, LEAST_GENES = 8, 5
_OUTLYING = 3.0


def usable(cycle: Cycle, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The genes that most samples have, and the samples that have most of them and are no freak."""
    present = ~np.isnan(values)
    used = present.sum(axis=1) >= LEAST_GENES
    genes = np.flatnonzero(2 * present[used].sum(axis=0) > used.sum())
    used &= 2 * present[:, genes].sum(axis=1) > len(genes)
    if used.sum() < LEAST_SAMPLES:
        return genes, used
    seen = values[np.ix_(used, genes)]
    varies = np.fmax.reduce(seen) > np.fmin.reduce(seen)
    if varies.sum() >= LEAST_GENES:
        x = cycle.keep(genes).deviations(seen)
        distance = np.linalg.norm(x - np.median(x, axis=0), axis=1)
        used[used] = distance <= _OUTLYING * np.quantile(distance, 0.75)
    return genes[varies], used


def filled(x: np.ndarray) -> np.ndarray:
    """With each gap at its expectation, given the sample's other genes."""
    present = ~np.isnan(x)
    if present.all():
        return x
    mean = mean_present(x, 0)
    shift = np.nanmean(x - mean, axis=1, keepdims=True)
    centred = x - mean - shift
    covariance = shrunk(covariance_of(centred, np.ones(len(x))), 0.3)
    filled, pattern = np.nan_to_num(centred), row_codes(present)
    for rows in (np.flatnonzero(pattern == code) for code in range(pattern.max() + 1)):
        filled[rows] = filled[rows] @ precision(covariance, present[rows[0]])[0] @ covariance
    return np.where(present, x, mean + shift + filled)
