"""Whether two series follow the same course at all, which any claim about timing rests on."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from genedial.align.courses.pair import Pair, repeat
from genedial.align.courses.series import standardised
from genedial.align.options import LEVEL
from genedial.align.path.warping import DistanceGrid, solve
from genedial.parallel import Rng
from genedial.stats.resampling import p_value

_GENE_LEVEL = 0.01  # stricter, as passing it is what lets unrelated series get an answer
_FEWEST_RESAMPLES = 200
_TIE = 1e-6
_FEWEST_FOR_CHAIN = 10  # with fewer times, long chains arise by chance


@dataclass(frozen=True)
class Correspondence:
    """Two permutation tests on the correlations between the two series' samples.

    Genes are standardised first: levels and spreads agree between any two series of one tissue,
    whatever their timing.

    Attributes
    ----------
    correlation
        The mean correlation of matched samples.
    p_genes
        The p-value against pairing the genes at random.
    p_order
        The p-value against shuffling the times of the longer series.
    in_order
        Whether at most 5% of those shuffles match strictly better. A short series has so few
        orders that ``p_order`` cannot be small.
    """

    correlation: float
    p_genes: float
    p_order: float
    in_order: bool

    @property
    def doubt(self) -> str:
        """Why the series cannot be said to correspond; empty if they can."""
        if self.p_genes > _GENE_LEVEL:
            return f"genes paired at random match about as well (p = {self.p_genes:.2g})"
        if not self.in_order:
            return f"samples shuffled in time match about as well (p = {self.p_order:.2g})"
        return ""


def correspondence(pair: Pair, resamples: int, rng: Rng, jobs: int) -> Correspondence:
    """Test whether the genes, and the order of the times, agree between the two series."""
    pair = pair.thinned().with_options(gaps=False, gap_cost=None)
    a, b = _directions(pair.a.values), _directions(pair.b.values)
    # The resamples need only the times, and b's genes are gathered faster from rows.
    times = pair.with_genes(np.arange(1))
    b_rows = np.ascontiguousarray(b.T)
    correlations = a @ b_rows
    observed = solve(_grid(times, correlations), pair.options)
    draw = partial(_null_scores, times, a, b_rows, correlations)
    genes, order = np.transpose(
        repeat(draw, max(resamples, _FEWEST_RESAMPLES), rng, jobs, "Permuting")
    )
    disorder = _disorder(times, correlations)
    return Correspondence(
        1 - observed.mean_distance,
        float(p_value(-observed.score, -genes)),
        float(p_value(-disorder - _TIE, -order)),
        bool(np.mean(order < disorder - _TIE) <= LEVEL),
    )


def _directions(values: np.ndarray) -> np.ndarray:
    """Standardised samples of length 1, or else quiet samples would match everything."""
    z = np.nan_to_num(standardised(values))
    return (z / np.maximum(np.linalg.norm(z, axis=1, keepdims=True), 1e-9)).astype(np.float32)


def _grid(pair: Pair, correlations: np.ndarray) -> DistanceGrid:
    t, u, squared = pair.a.time, pair.b.time, (1.0 - correlations.astype(float)) ** 2
    if pair.options.ends == "cyclic":
        t, u = (np.append(time, time[0] + pair.options.period) for time in (t, u))
        squared = np.pad(squared, (0, 1), mode="wrap")
    return DistanceGrid(t, u, np.ascontiguousarray(squared))


def _null_scores(
    pair: Pair,
    a: np.ndarray,
    b_rows: np.ndarray,
    correlations: np.ndarray,
    generator: np.random.Generator,
) -> list[float]:
    mismatched = a @ b_rows.take(generator.permutation(len(b_rows)), 0)
    shuffled = generator.permutation(correlations, axis=int(len(pair.b) >= len(pair.a)))
    return [solve(_grid(pair, mismatched), pair.options).score, _disorder(pair, shuffled)]


def _disorder(pair: Pair, correlations: np.ndarray) -> float:
    """Low if the samples match in order.

    A path can hide a shuffle by waiting at one sample, so longer series are judged by their best
    chain of one-to-one matches instead.
    """
    if pair.options.ends == "cyclic" or min(correlations.shape) < _FEWEST_FOR_CHAIN:
        return solve(_grid(pair, correlations), pair.options).score / np.ptp(pair.a.time)
    chain = np.zeros(correlations.shape[1] + 1)
    for row in correlations:
        chain[1:] = np.maximum.accumulate(np.maximum(chain[1:], chain[:-1] + row))
    return -chain[-1]
