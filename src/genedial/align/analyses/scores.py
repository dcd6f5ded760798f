"""Score statistics: permuted genes, shuffled times, and the warp against a straight line."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from genedial.align.courses.pair import Pair, repeat
from genedial.align.courses.series import Series
from genedial.align.options import LEVEL
from genedial.align.pairwise import Alignment
from genedial.align.timing.correspondence import correspondence
from genedial.align.timing.displacement import displacement
from genedial.parallel import Rng
from genedial.result import Result
from genedial.stats.resampling import p_value

_MOST_TIMES = 24  # finer steps hold more noise and no more shape
_FEWEST_GENES = 20


@dataclass(frozen=True, eq=False, repr=False)
class Significance(Result):
    """What an alignment's score means.

    Attributes
    ----------
    score
        The score that the two nulls are set against.
    permuted, shuffled
        Scores with the genes paired at random, and with each series' times shuffled.
    p_genes
        Whether the genes correspond. It is found on standardised genes, because ``permuted``
        is high for any two series whose genes merely have the same levels.
    p_shuffle
        The paper's test: the score's rank among ``shuffled``. It has little power.
    p_warp
        Whether the warp beats a plain shift and stretch; NaN where that cannot be tested.
    """

    figure = "alignment_analyses:nulls"

    score: float
    permuted: np.ndarray
    shuffled: np.ndarray
    p_genes: float
    p_shuffle: float
    p_warp: float
    notes: tuple[str, ...] = ()

    def describe(self) -> list[str]:
        if np.isnan(self.p_warp):
            warp = (
                "The warp was not tested against a straight line: that takes series that "
                f"correspond, five matched times and {_FEWEST_GENES} genes."
            )
        else:
            verdict = "beats" if self.p_warp <= LEVEL else "does not clearly beat"
            warp = f"The warp {verdict} a plain shift and stretch (p = {self.p_warp:.2g})."
        return [
            f"The score is {self.score:.6g}; genes paired at random give "
            f"{self.permuted.mean():.6g} ± {self.permuted.std(ddof=1):.2g} (on standardised "
            f"genes, p = {self.p_genes:.2g}), and among shuffled times it is at percentile "
            f"{100 * self.p_shuffle:.0f}.",
            warp,
        ]

    @property
    def table(self) -> pd.DataFrame:
        """One row per test: ``test p_value``."""
        tests = ["genes permuted", "times shuffled", "warp against shift and stretch"]
        return pd.DataFrame({"test": tests, "p_value": [self.p_genes, self.p_shuffle, self.p_warp]})

    def summary(self) -> dict[str, Any]:
        """The p-values, and the mean and SD of the scores with permuted genes."""
        return {
            "p_genes": self.p_genes,
            "p_shuffle": self.p_shuffle,
            "p_warp": self.p_warp,
            "permuted_mean": float(self.permuted.mean()),
            "permuted_sd": float(self.permuted.std(ddof=1)),
        }


def significance(
    alignment: Alignment, *, resamples: int = 500, rng: Rng = 0, jobs: int = -1
) -> Significance:
    """Test an alignment against permuted genes, shuffled times and a plain shift and stretch.

    References
    ----------
    The time shuffle is that of Aach and Church (2001), Bioinformatics 17:495.
    """
    pair = alignment.pair.thinned()
    score = pair.warp().score
    permuted, shuffled = np.transpose(
        repeat(partial(_nulls, pair), resamples, rng, jobs, "Testing")
    )
    tests = alignment.correspondence or correspondence(pair, resamples, rng, jobs)
    p_warp = _warp_test(alignment, np.random.default_rng(rng))
    return Significance(
        score, permuted, shuffled, tests.p_genes, float(p_value(-score, -shuffled)), p_warp
    )


def _nulls(pair: Pair, generator: np.random.Generator) -> list[float]:
    def shuffled(series: Series, axis: int) -> Series:
        order = generator.permutation(series.values.shape[axis])
        return replace(series, values=series.values.take(order, axis))

    by_gene = replace(pair, b=shuffled(pair.b, 1))
    by_time = replace(pair, a=shuffled(pair.a, 0), b=shuffled(pair.b, 0))
    return [by_gene.warp().score, by_time.warp().score]


def _warp_test(alignment: Alignment, generator: np.random.Generator) -> float:
    """Learn the departure from a line on half of the genes, and test it on the other half."""
    from scipy.special import stdtr

    genes = len(alignment.pair.weights)
    fitted = _departures(alignment) if alignment.status == "ok" else None
    if fitted is None or genes < _FEWEST_GENES:
        return np.nan
    evidence, information, lines = fitted
    taught, held_out = np.array_split(generator.permutation(genes), 2)
    direction = evidence[:, taught].sum(axis=1)
    # Take out whatever a better shift and stretch could explain in the held-out genes.
    slopes = lines * information[:, held_out].sum(axis=1, keepdims=True)
    direction -= slopes @ np.linalg.lstsq(slopes, direction)[0]
    gains = direction @ evidence[:, held_out]
    if np.abs(evidence).max() <= 1e-9 * np.abs(information).max() or not gains.std():
        return 1.0
    return float(stdtr(len(gains) - 1, -gains.mean() / gains.std(ddof=1) * np.sqrt(len(gains))))


def _departures(alignment: Alignment) -> tuple[np.ndarray, np.ndarray, np.ndarray] | None:
    """`displacement` at the best line, and the changes of lag that other lines would make."""
    from scipy.interpolate import CubicSpline

    pair = alignment.pair.thinned(_MOST_TIMES)
    a, b, cyclic = pair.a, pair.b, pair.options.ends == "cyclic"
    roots, u = np.sqrt(pair.weights), alignment.map.line(a.time)
    # Straight segments would flatten peaks, which a large panel would take for a warp.
    if cyclic:
        loop = np.append(b.time, b.time[0] + pair.options.period)
        curve = CubicSpline(loop, pair.b_at(loop) * roots, bc_type="periodic")
    else:
        curve = CubicSpline(b.time, b.filled() * roots)
    inside = cyclic | ((u > b.time[0] - b.step / 10) & (u < b.time[-1] + b.step / 10))
    if inside.sum() < 5:
        return None
    values, u = a.filled()[inside] * roots, u[inside]
    basis = np.vander((u - u.mean()) / np.ptp(u), 1 if cyclic else 2)
    lines = (basis[1:] + basis[:-1]) / 2
    nudge = b.step / 100
    for _ in range(4):
        evidence = displacement(values, curve(u))[0]
        information = (evidence - displacement(values, curve(u + nudge))[0]) / nudge
        slopes = lines * information.sum(axis=1, keepdims=True)
        change = basis @ np.linalg.lstsq(slopes, evidence.sum(axis=1))[0]
        u = u + change / max(1, np.abs(change).max() / b.step)
    return evidence, information, lines
