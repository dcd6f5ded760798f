"""Choose dial's genes."""

import numpy as np

from genedial import circular
from genedial.clocks.dial.cycle import Cycle, precision
from genedial.clocks.dial.fitting import Course, regress

_BLOCK = 1000
_LEAST_SHARE = 0.25


def rank_by_signal(course: Course) -> np.ndarray:
    """The usable genes, best first, by their swing against noise and differences between series."""
    basis = course.levelled(circular.to_unit(course.phase, 1.0))
    across = course.within_study(circular.to_unit(course.phase, 1.0))
    scores = []
    for start in range(0, course.draws.values.shape[1], _BLOCK):
        values = course.draws.values[:, start : start + _BLOCK]
        curve = regress(basis, course.levelled(values), np.ones(len(values)))
        left = np.nansum((course.within_study(values) - across @ curve) ** 2, axis=0)
        seen = (~np.isnan(values)).sum(axis=0)
        usable = (seen >= max(_LEAST_SHARE * len(values), 6)) & (left > 1e-12)
        scores.append(usable * (curve**2).sum(axis=0) * seen**2 / (left + 1e-12))
    score = np.concatenate(scores)
    return np.argsort(-score, kind="stable")[: np.count_nonzero(score)]


def prune(cycle: Cycle, size: int) -> np.ndarray:
    """The ``size`` genes that fix phase best together, found by dropping the least missed.

    The best genes one by one often peak at the same hour, and leave other hours blind.
    """
    kept = np.arange(len(cycle.level))
    while len(kept) > size:
        kept = np.delete(kept, _variance_without(cycle.keep(kept)).argmin())
    return kept


def _variance_without(cycle: Cycle) -> np.ndarray:
    """The variance of a single draw's estimated (cos, sin) if each gene in turn were left out."""
    inverse, _ = precision(cycle.spread(), np.ones(len(cycle.level), bool))
    pull = inverse @ cycle.curve[:2].T
    lost = pull[:, :, None] * pull[:, None] / np.diag(inverse)[:, None, None]
    information = cycle.curve[:2] @ pull - lost + 1e-6 * np.eye(2)
    return np.trace(np.linalg.inv(information), axis1=1, axis2=2)
