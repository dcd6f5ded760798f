"""Where a pool's summed counts lie in the plane of the cycle.

The direction of that place is the cells' mean phase. Its distance from the centre is their
amplitude times their synchrony, which sums cannot tell apart.
"""

from dataclasses import dataclass

import numpy as np

from genedial.cells.curves import LN2
from genedial.clocks.atlas.tissues import Tissue

_MOST_GENES = 2000
_ROUNDS, _TAILS = 5, 4
_RIDGE = np.diag([0.1, 0.1, 1e-6, 10.0])
_HALF = 0.5  # of a count, which keeps logarithms finite
# Genes' levels err together between studies, which multiplies their variance. Fitted on held-out
# bulk studies: this much for the clock genes, and one more for every so many of the others.
_TOGETHER, _AS_ONE = 1.4, 200
_AMBIENT_ERROR = 0.3
_LEAST_ERROR = 0.15  # of the place, however many genes there are


@dataclass(frozen=True)
class Place:
    """A point in the cycle's plane, where the model's tissue runs on the unit circle.

    Attributes
    ----------
    own, shared
        The covariance of its error from this pool's counts, and from its cell type's levels.
    """

    centre: np.ndarray
    own: np.ndarray
    shared: np.ndarray

    @property
    def covariance(self) -> np.ndarray:
        return self.own + self.shared


NOWHERE = Place(np.zeros(2), 100 * np.eye(2), np.eye(2))


def telling_genes(tissue: Tissue, usable: np.ndarray) -> np.ndarray:
    """The positions of the usable genes whose rhythms are largest against their levels' errors."""
    genes = np.flatnonzero(usable)
    worth = (tissue.curve[:, genes] ** 2).sum(axis=0) / _variance(tissue, genes)
    return genes[np.argsort(-worth, kind="stable")[:_MOST_GENES]]


def place(
    tissue: Tissue, genes: np.ndarray, clock: np.ndarray, counts: np.ndarray, ambient: np.ndarray
) -> Place:
    """Regress a pool's counts on the tissue's levels and curves, with Student's errors."""
    counts, ambient, variance = counts[genes], ambient[genes], _variance(tissue, genes)
    if not counts.any():
        return NOWHERE
    level = LN2 * (tissue.level[genes] - tissue.level[genes].mean())
    terms = np.column_stack([LN2 * tissue.curve[:, genes].T, np.ones(len(genes)), level])
    level += np.log(counts.sum() / np.exp(level).sum())
    together = _TOGETHER + ~clock[genes] * len(genes) / _AS_ONE
    seen, fit, scale = np.log(counts + _HALF), np.zeros(4), 1.0
    for _ in range(_ROUNDS):
        own = np.exp(np.minimum(level + terms @ fit, 30))
        mean = own + ambient
        counting = (mean + _HALF / 4) / (mean + _HALF) ** 2
        share = own / (mean + _HALF)
        between = share**2 * variance + (_AMBIENT_ERROR * ambient / (mean + _HALF)) ** 2
        residuals = seen - np.log(mean + _HALF) + counting / 2
        robust = (_TAILS + 1) / (_TAILS + residuals**2 / (counting + scale * between))
        scale = _scale(robust * residuals**2, counting, between, scale)
        slopes = terms * share[:, None]
        weighed = slopes.T * (robust / (counting + together * scale * between))
        inverse = np.linalg.inv(weighed @ slopes + _RIDGE)
        fit += np.clip(inverse @ (weighed @ residuals - _RIDGE @ fit), -1.5, 1.5)
    of_counts = counting / (counting + together * scale * between)
    shared = (inverse @ (weighed * (1 - of_counts)) @ slopes @ inverse)[:2, :2]
    return Place(fit[:2], inverse[:2, :2] - shared, shared + _LEAST_ERROR**2 * np.eye(2))


def _variance(tissue: Tissue, genes: np.ndarray) -> np.ndarray:
    return LN2**2 * sum(sd[genes] ** 2 for sd in (tissue.offset, tissue.noise, tissue.curve_sd))


def _scale(squares: np.ndarray, counting: np.ndarray, between: np.ndarray, last: float) -> float:
    """How much further than usual these genes lie from the tissue's levels, in variance."""
    weights = between / (counting + last * between) ** 2
    return max(0.3, (weights @ (squares - counting) + 10) / (weights @ between + 10))
