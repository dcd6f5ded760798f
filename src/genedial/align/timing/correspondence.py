"""Whether two series follow the same course at all, which any claim about timing rests on."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from genedial.align.courses.blocks import repeat
from genedial.align.courses.pair import Pair
from genedial.align.options import LEVEL, RESAMPLES, Rules
from genedial.align.path.simple import simple_scores
from genedial.align.path.warping import ENDS, DistanceGrid, default_price, solve
from genedial.parallel import Rng
from genedial.stats.resampling import p_value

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


@dataclass(frozen=True, eq=False)
class _Samples:
    """The standardised samples of the series that chose the genes, and those of the other."""

    fixed: np.ndarray
    varied: np.ndarray
    plain: np.ndarray  # the other's genes × times, before they are weighted
    weight: np.ndarray
    spanning: np.ndarray  # the other's times and replicates, before they are brought to length 1
    t: np.ndarray
    u: np.ndarray
    rules: Rules

    def correlation(self, correlations: np.ndarray) -> float:
        """Its mean along the closest path."""
        squared = np.pad(
            (1.0 - correlations.astype(float)) ** 2, (0, 1 if self.rules.loop else 0), "wrap"
        )
        grid = DistanceGrid(self.t, self.u, np.ascontiguousarray(squared))
        return 1 - solve(grid, self.rules).mean_distance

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
        return -simple_scores(
            np.ascontiguousarray(distances), self.t, u, ENDS[self.rules.ends], prices
        ) / np.ptp(self.t)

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
    samples = _samples(pair)
    observed = (samples.fixed @ samples.varied.T)[None]
    nulls = repeat(partial(_nulls, samples), max(resamples, RESAMPLES), rng, jobs, "Permuting")
    order = samples.order(observed)[0] - _TIE
    p_pairing, p_noise, p_order = p_value(
        [samples.match(observed)[0] - _TIE, order, order], nulls
    ).tolist()
    return Correspondence(
        samples.correlation(observed[0]),
        p_pairing,
        p_noise if len(samples.spanning) >= _FEWEST_FOR_NOISE else np.nan,
        p_order,
        bool(np.mean(nulls[:, 2] > order + 2 * _TIE) <= LEVEL),
    )


def _samples(pair: Pair) -> _Samples:
    # The shorter series chooses the genes; of two as long, the one with the clearer course.
    (_, fixed, reliability), (_, varied, _) = sorted(
        (
            ((len(series), -(each.reliability**2).sum()), series, each.reliability)
            for series, each in zip((pair.a, pair.b), pair.variations, strict=True)
        ),
        key=lambda choice: choice[0],
    )
    genes = np.sort(np.argsort(-reliability, kind="stable")[:_MOST_GENES])
    fixed, varied = fixed.with_genes(genes), varied.with_genes(genes)
    weight = (reliability / reliability.max() if reliability.any() else reliability + 1)[genes] ** 2
    errors, freedom = varied.replicates.pooled()
    spanning = np.vstack([varied.centred().values, errors * np.sqrt(freedom)])
    spread = np.linalg.norm(spanning, axis=0)
    spanning /= np.where(np.ptp(varied.values, axis=0) > 0, spread, np.inf)
    plain, spanning = spanning[: len(varied)].T.astype(np.float32, order="C"), spanning * weight
    t, u = (
        np.append(s.time, s.time[0] + pair.options.period) if pair.options.loop else s.time
        for s in (fixed, varied)
    )
    first = _directions(fixed.standardised().values * weight)
    second = _directions(spanning[: len(varied)])
    rules = replace(pair.options, gaps=False, gap_cost=None)
    return _Samples(first, second, plain, weight.astype(np.float32), spanning, t, u, rules)


def _directions(rows: np.ndarray) -> np.ndarray:
    """Samples of length 1, or else quiet samples would match everything."""
    return (rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-9)).astype(np.float32)


def _nulls(samples: _Samples, generator: np.random.Generator, count: int) -> np.ndarray:
    """Rows of the statistics with genes paired at random, samples mixed, and times shuffled."""
    fixed, varied, spanning = samples.fixed, samples.varied, samples.spanning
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
        mixtures = generator.normal(size=(size, times, len(spanning)))
        mixtures -= mixtures.mean(axis=1, keepdims=True)
        lengths = np.sqrt(np.maximum((mixtures @ within * mixtures).sum(axis=2), 1e-18))
        mixed.append(across @ mixtures.transpose(0, 2, 1) / lengths[:, None])

    orders = generator.permuted(np.tile(np.arange(times), (count, 1)), axis=1)
    shuffled = (fixed @ varied.T)[:, orders].transpose(1, 0, 2)
    ordered = map(samples.order, (np.concatenate(mixed), shuffled))
    return np.column_stack([samples.match(np.concatenate(paired)), *ordered])
