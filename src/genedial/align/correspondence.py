"""Whether two series follow the same course at all, which any claim about timing rests on."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from genedial.align.pair import Pair, repeat
from genedial.align.series import standardised
from genedial.align.warping import Grid, solve
from genedial.parallel import Rng

LEVEL = 0.05
_TIE = 1e-6


@dataclass(frozen=True)
class Correspondence:
    """Two permutation tests of the best path through the samples' correlations.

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
    def doubt(self) -> str | None:
        """Why the series cannot be said to correspond, if they cannot."""
        if self.p_genes > LEVEL:
            return f"genes paired at random match as well (p = {self.p_genes:.2g})"
        if not self.in_order:
            return f"samples shuffled in time match as well (p = {self.p_order:.2g})"
        return None


def p_value(observed: float, null: np.ndarray) -> float:
    """The permutation p-value of a statistic that is low under the alternative."""
    return float((1 + np.sum(null <= observed + _TIE * abs(observed))) / (1 + len(null)))


def correspondence(pair: Pair, draws: int, rng: Rng, jobs: int) -> Correspondence:
    """Test whether the genes, and the order of the times, agree between the two series."""
    pair = pair.thinned().with_options(gaps=False, gap_cost=None)
    a, b = _directions(pair.a.values), _directions(pair.b.values)
    # The draws need only the times, and b's genes are gathered faster from rows.
    times = pair.with_genes(np.arange(1))
    b_rows = np.ascontiguousarray(b.T)
    correlations = a @ b_rows
    observed = solve(_grid(times, correlations), pair.options)
    draw = partial(_null_scores, times, a, b_rows, correlations)
    genes, order = np.transpose(repeat(draw, draws, rng, jobs, "Permuting"))
    return Correspondence(
        1 - observed.mean_distance,
        p_value(observed.score, genes),
        p_value(observed.score, order),
        bool(np.mean(order < observed.score * (1 - _TIE)) <= LEVEL),
    )


def _directions(values: np.ndarray) -> np.ndarray:
    """Standardised samples of length 1, or else quiet samples would match everything."""
    z = np.nan_to_num(standardised(values))
    return (z / np.maximum(np.linalg.norm(z, axis=1, keepdims=True), 1e-9)).astype(np.float32)


def _grid(pair: Pair, correlations: np.ndarray) -> Grid:
    t, u, squared = pair.a.time, pair.b.time, (1.0 - correlations.astype(float)) ** 2
    if pair.options.ends == "cyclic":
        t, u = (np.append(time, time[0] + pair.options.period) for time in (t, u))
        squared = np.pad(squared, (0, 1), mode="wrap")
    return Grid(t, u, np.ascontiguousarray(squared))


def _null_scores(
    pair: Pair,
    a: np.ndarray,
    b_rows: np.ndarray,
    correlations: np.ndarray,
    generator: np.random.Generator,
) -> list[float]:
    mismatched = a @ b_rows.take(generator.permutation(len(b_rows)), 0)
    shuffled = generator.permutation(correlations, axis=int(len(pair.b) >= len(pair.a)))
    return [solve(_grid(pair, null), pair.options).score for null in (mismatched, shuffled)]
