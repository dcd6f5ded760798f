"""Where a pool's summed counts lie in the plane of the cycle.

The direction of that place is the cells' mean phase. Its distance from the centre is their
amplitude times their synchrony, which sums cannot tell apart.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from genedial.cells.curves import LN2
from genedial.cells.tally import Tally
from genedial.clocks.atlas.tissues import Tissue
from genedial.cycle.priors import Priors

_MOST_GENES = 2000
_ROUNDS = 5
_RIDGE = np.diag([0.1, 0.1, 1e-6, 10.0])
_HALF = 0.5  # of a count, which keeps logarithms finite
# Genes' levels err together between studies, which multiplies their variance. Fitted on held-out
# bulk studies: this much for the clock genes, and one more for every so many of the others.
_TOGETHER, _AS_ONE = 1.4, 200


class Place(NamedTuple):
    """A point in the cycle's plane, where the model's tissue runs on the unit circle.

    Attributes
    ----------
    own, shared
        The covariance of its error from this pool's donor and counts, and from its type's levels.
    """

    centre: np.ndarray
    own: np.ndarray
    shared: np.ndarray

    @property
    def covariance(self) -> np.ndarray:
        return self.own + self.shared


NOWHERE = Place(np.zeros(2), 100 * np.eye(2), np.eye(2))


def places(
    tissue: Tissue, usable: np.ndarray, clock: np.ndarray, counts: Tally, priors: Priors
) -> list[Place]:
    """Each pool's, from the usable genes whose rhythms are largest against their levels' errors."""
    variance = LN2**2 * (tissue.offset**2 + tissue.noise**2 + tissue.curve_sd**2)
    genes, worth = np.flatnonzero(usable), (tissue.curve**2).sum(axis=0) / variance
    genes = genes[np.argsort(-worth[genes], kind="stable")[:_MOST_GENES]]
    level = LN2 * (tissue.level[genes] - tissue.level[genes].mean())
    terms = np.vstack([LN2 * tissue.curve[:, genes], np.ones(len(genes)), level])
    together = _TOGETHER + ~clock[genes] * len(genes) / _AS_ONE
    common = 1 - (LN2 * tissue.noise[genes]) ** 2 / variance[genes]  # the rest is a donor's own
    fit = partial(_place, terms, variance[genes], common, together, priors)
    return [
        fit(sums, ambient) if sums.any() else NOWHERE
        for sums, ambient in zip(counts.sums[:, genes], counts.ambient[:, genes], strict=True)
    ]


def _place(
    terms: np.ndarray,
    variance: np.ndarray,
    common: np.ndarray,
    together: np.ndarray,
    priors: Priors,
    counts: np.ndarray,
    ambient: np.ndarray,
) -> Place:
    """Regress a pool's counts on the curves, a constant and the levels, with Student's errors."""
    level = terms[3] + np.log(counts.sum() / np.exp(terms[3]).sum())
    seen, fit, scale = np.log(counts + _HALF), np.zeros(4), 1.0
    for _ in range(_ROUNDS):
        own = np.exp(np.minimum(level + fit @ terms, 30))
        mean = own + ambient + _HALF
        counting, share = (mean - 0.75 * _HALF) / mean**2, own / mean
        between = share**2 * variance + (priors.ambient_sd * ambient / mean) ** 2
        residuals = seen - np.log(mean) + counting / 2
        robust = (priors.tails + 1) / (priors.tails + residuals**2 / (counting + scale * between))
        scale = _scale(robust * residuals**2, counting, between, scale)
        slopes, total = terms * share, counting + together * scale * between
        weighed = slopes * (robust / total)
        inverse = np.linalg.inv(weighed @ slopes.T + _RIDGE)
        fit += np.clip(inverse @ (weighed @ residuals - _RIDGE @ fit), -1.5, 1.5)
    shared = (inverse @ (weighed * (1 - counting / total) * common) @ slopes.T @ inverse)[:2, :2]
    return Place(fit[:2], inverse[:2, :2] - shared, shared + priors.pool_level_sd**2 * np.eye(2))


def _scale(squares: np.ndarray, counting: np.ndarray, between: np.ndarray, last: float) -> float:
    """How much further than usual these genes lie from the tissue's levels, in variance."""
    weights = between / (counting + last * between) ** 2
    return max(0.3, (weights @ (squares - counting) + 10) / (weights @ between + 10))
