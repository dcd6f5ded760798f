"""Choose dial's genes."""

import numpy as np

from genedial import circular
from genedial.cycle.curves import Cycle, precision
from genedial.cycle.fitting import RIDGE, TimedDraws

_BLOCK_CELLS = 2**17
_LEAST_SHARE = 0.25


def rank_by_signal(timed: TimedDraws, rows: np.ndarray) -> np.ndarray:
    """The usable genes, best first, by their rhythm against all other variation within studies.

    Only ``rows`` are looked at. A gene that many samples lack is marked down in proportion.
    """
    values, unit = timed.draws.values, circular.to_unit(timed.phase, 1.0)
    studies = [rows[timed.study[rows] == study] for study in np.unique(timed.study[rows])]
    step = max(64, _BLOCK_CELLS // len(rows))
    blocks = [
        sum(_scatter(values[own, start : start + step], unit[own]) for own in studies)
        for start in range(0, values.shape[1], step)
    ]
    seen, cc, cs, ss, xc, xs, xx = np.hstack(blocks)
    cc, ss = cc + RIDGE, ss + RIDGE
    cos, sin = np.array([ss * xc - cs * xs, cc * xs - cs * xc]) / (cc * ss - cs**2)
    left = xx - cos * xc - sin * xs
    usable = (seen >= max(_LEAST_SHARE * len(rows), 6)) & (left > 1e-8 * seen)
    score = np.where(usable, (cos**2 + sin**2) * seen**2, 0) / np.maximum(left, 1e-12)
    return np.argsort(-score, kind="stable")[: np.count_nonzero(score)]


def _scatter(values: np.ndarray, unit: np.ndarray) -> np.ndarray:
    """Per gene: its count, and the centred sums of products of cos, sin and its own values."""
    missing = np.isnan(values)
    x = np.where(missing, 0, values)
    c, s = unit.T
    terms = np.array([np.ones(len(c)), c, s, c * c, c * s, s * s])
    n, sc, ss, scc, scs, sss = terms @ ~missing
    sx, sxc, sxs = terms[:3] @ x
    pairs = [(scc, sc, sc), (scs, sc, ss), (sss, ss, ss), (sxc, sx, sc), (sxs, sx, ss)]
    pairs.append((np.einsum("ij,ij->j", x, x), sx, sx))
    return np.array([n, *(product - a * b / np.maximum(n, 1) for product, a, b in pairs)])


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
