"""Whether two series follow the same course at all, which any claim about timing rests on."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from genedial.align.courses.pair import Pair
from genedial.align.options import LEVEL, RESAMPLES
from genedial.align.path.grid import DistanceGrid, default_price, solve
from genedial.align.path.simple import ENDS, simple_scores
from genedial.align.path.warping import extended
from genedial.parallel import Rng
from genedial.stats.resampling import p_value, resample

_PAIRING_LEVEL = 0.01  # stricter, as passing it is what lets unrelated series get an answer
_MOST_GENES = 1000
_TIE = 1e-6
_FEWEST_FOR_CHAIN = 10  # with fewer times, long chains arise by chance
_FEWEST_FOR_NOISE = 5  # times and replicates; fewer span so little that any mixture matches


@dataclass(frozen=True)
class Correspondence:
    """Three tests on the correlations between the two series' samples.

    Genes are standardised first: levels and spreads agree between any two series of one tissue,
    whatever their timing. One series alone chooses and weighs the genes, and the other is the one
    that is resampled, so the choice cannot favour a match.

    Attributes
    ----------
    correlation
        The mean correlation of matched samples.
    p_pairing
        The p-value against pairing the genes at random.
    p_noise
        The p-value against random mixtures of one series' samples, whose genes vary together as
        they really do. NaN for a series too short for that.
    p_order
        The p-value against shuffling the times of the longer series.
    in_order
        Whether at most 5% of those shuffles match strictly better. A short series has so few
        orders that ``p_order`` cannot be small.
    """

    correlation: float
    p_pairing: float
    p_noise: float
    p_order: float
    in_order: bool

    @property
    def p_genes(self) -> float:
        """Whether the genes correspond: the larger of ``p_pairing`` and ``p_noise``."""
        return float(np.fmax(self.p_pairing, self.p_noise))

    @property
    def objection(self) -> str:
        """Why the series cannot be said to correspond; empty if they can."""
        if self.p_pairing > _PAIRING_LEVEL:
            return f"genes paired at random match about as well (p = {self.p_pairing:.2g})"
        if not self.in_order:
            return f"samples shuffled in time match about as well (p = {self.p_order:.2g})"
        if self.p_noise > LEVEL:
            return f"noise that the genes share would match about as well (p = {self.p_noise:.2g})"
        return ""


class _Samples:
    """The standardised samples of the series that chooses the genes, and those of the other."""

    def __init__(self, pair: Pair) -> None:
        # The shorter series chooses the genes; of two as long, the one with the clearer course.
        courses, clear = (pair.a, pair.b), [each.reliability for each in pair.variations]
        side = min((0, 1), key=lambda k: (len(courses[k]), -(clear[k] ** 2).sum()))
        genes = np.sort(np.argsort(-clear[side], kind="stable")[:_MOST_GENES])
        fixed, varied = courses[side].with_genes(genes), courses[1 - side].with_genes(genes)
        weight = (clear[side] / clear[side].max() if clear[side].any() else clear[side] + 1)[genes]
        errors, freedom = varied.pooled()
        rows = np.vstack([varied.centred().values, errors * np.sqrt(freedom)])
        rows /= np.where(np.ptp(varied.values, axis=0) > 0, np.linalg.norm(rows, axis=0), np.inf)
        self.weight = (weight**2).astype(np.float32)
        self.plain = rows[: len(varied)].T.astype(np.float32, order="C")  # genes × times
        self.spanning = rows * weight**2  # the other's times, and then its replicates
        self.fixed = _directions(fixed.standardised().values * weight**2)
        self.varied = _directions(self.spanning[: len(varied)])
        self.rules = replace(pair.options, gaps=False, gap_cost=None, midpoints=False)
        self.t, self.u = (extended(s.time[:, None], s.time, self.rules)[1] for s in (fixed, varied))

    def correlation(self, correlations: np.ndarray) -> float:
        """Its mean along the closest path."""
        closed = np.pad(correlations.astype(float), (0, 1 if self.rules.loop else 0), "wrap")
        return 1 - solve(DistanceGrid(self.t, self.u, (1 - closed) ** 2), self.rules).mean_distance

    def match(self, stack: np.ndarray) -> np.ndarray:
        """For each grid of correlations, high if there is a close path through it."""
        distances, u, loop = np.abs(1.0 - stack, dtype=float), self.u, self.rules.loop
        free = self.rules.ends in ("open", "local")
        prices = default_price(distances**2) if free else np.zeros(len(stack))
        if loop:
            distances = np.pad(distances, ((0, 0), (0, 1), (0, len(u))), "wrap")
            u = np.append(u, u[1:] + loop)
        if limit := self.rules.max_shift:
            apart = np.abs(self.rules.since(self.t[:, None], u))
            distances[:, apart > limit * (1 + 1e-9)] = np.inf
        distances, ends = np.ascontiguousarray(distances), ENDS[self.rules.ends]
        return -simple_scores(distances, self.t, u, ends, prices) / np.ptp(self.t)

    def order(self, stack: np.ndarray) -> np.ndarray:
        """High if the samples match in order.

        A path can hide a shuffle by waiting at one sample, so longer series are judged by their
        best chain of one-to-one matches instead.
        """
        if self.rules.loop or min(stack.shape[1:]) < _FEWEST_FOR_CHAIN:
            return self.match(stack)
        chain = np.zeros((stack.shape[2] + 1, len(stack)))
        for row in stack.transpose(1, 2, 0):
            chain[1:] = np.maximum.accumulate(np.maximum(chain[1:], chain[:-1] + row))
        return chain[-1]


def correspondence(pair: Pair, resamples: int, rng: Rng, jobs: int) -> Correspondence:
    """Test whether the genes, and the order of the times, agree in a `filled` pair."""
    samples, count = _Samples(pair), max(resamples, RESAMPLES)
    observed = (samples.fixed @ samples.varied.T)[None]
    nulls = resample(partial(_nulls, samples), count, rng=rng, jobs=jobs, label="Permuting")
    match, order = samples.match(observed)[0] - _TIE, samples.order(observed)[0] - _TIE
    p_pairing, p_noise, p_order = p_value([match, order, order], nulls).tolist()
    p_noise = p_noise if len(samples.spanning) >= _FEWEST_FOR_NOISE else np.nan
    in_order = bool(np.mean(nulls[:, 2] > order + 2 * _TIE) <= LEVEL)
    return Correspondence(samples.correlation(observed[0]), p_pairing, p_noise, p_order, in_order)


def _directions(rows: np.ndarray) -> np.ndarray:
    """Samples of length 1, or else quiet samples would match everything."""
    return (rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-9)).astype(np.float32)


def _nulls(samples: _Samples, generator: np.random.Generator, count: int) -> np.ndarray:
    """Rows of the statistics with genes paired at random, samples mixed, and times shuffled."""
    fixed, varied, spanning = samples.fixed, samples.varied, samples.spanning.astype(np.float32)
    times, genes = varied.shape
    paired, weighted = [], fixed * samples.weight
    # Each turn of a shuffled ring of genes is another random pairing, and needs no copy.
    for turns in np.diff([*range(0, count, max(genes // 10, 1)), count]):
        ring = samples.plain[np.resize(generator.permutation(genes), genes + turns - 1)]
        rows, squares = (
            sliding_window_view(x, genes, axis=0).transpose(0, 2, 1) for x in (ring, ring**2)
        )
        paired.append(weighted @ rows / np.sqrt(samples.weight**2 @ squares + 1e-18)[:, None])

    mixed, within, across = [], spanning @ spanning.T, fixed @ spanning.T
    for size in np.diff([*range(0, count, 20), count]):  # a few at a time, for long series
        mixtures = generator.normal(size=(size, times, len(spanning))).astype(np.float32)
        mixtures -= mixtures.mean(axis=1, keepdims=True)
        lengths = np.sqrt(np.maximum((mixtures @ within * mixtures).sum(axis=2), 1e-18))
        mixed.append(across @ mixtures.transpose(0, 2, 1) / lengths[:, None])

    orders = generator.permuted(np.tile(np.arange(times), (count, 1)), axis=1)
    shuffled = (fixed @ varied.T)[:, orders].transpose(1, 0, 2)
    ordered = map(samples.order, (np.concatenate(mixed), shuffled))
    return np.column_stack([samples.match(np.concatenate(paired)), *ordered])
