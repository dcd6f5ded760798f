"""Score statistics: permuted genes, shuffled times, and the warp against a straight line."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from genedial.align.courses.pair import Pair
from genedial.align.options import LEVEL, THREADED_FROM, enough
from genedial.align.pairwise import Alignment
from genedial.align.path.warping import find_path
from genedial.align.timing.correspondence import correspondence
from genedial.parallel import Rng
from genedial.result import Result
from genedial.stats.resampling import p_value, resample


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
                "correspond, and replicates or more matched times."
            )
        else:
            verdict = "beats" if self.p_warp <= LEVEL else "does not clearly beat"
            warp = f"The warp {verdict} a plain shift and stretch (p = {self.p_warp:.2g})."
        return [
            f"The score is {self.score:.6g}. Genes paired at random give "
            f"{self.permuted.mean():.6g} ± {self.permuted.std(ddof=1):.2g}, and among shuffled "
            f"times it is at percentile {100 * self.p_shuffle:.0f}. Like levels alone give a low "
            "score, so the genes are tested without their levels and spreads: their courses "
            f"{'' if self.p_genes <= LEVEL else 'do not clearly '}agree (p = {self.p_genes:.2g}).",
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

    Parameters
    ----------
    alignment
        The result of `align` for two series.
    resamples
        How many permutations make each null.
    rng, jobs
        The seed, and how many threads; -1 is one per core.

    Returns
    -------
    Significance

    References
    ----------
    The time shuffle is that of Aach and Church (2001), Bioinformatics 17:495.

    Examples
    --------
    >>> a, b = (genedial.simulate(study=name).to_dataset() for name in "ab")
    >>> found = genedial.align(a, b, by="study", ends="cyclic")
    >>> genedial.align.significance(found, resamples=20).p_genes < 0.05
    True
    """
    pair = alignment.pair.thinned()
    score, jobs = pair.warp().score, jobs if len(pair.weights) >= THREADED_FROM else 1
    permuted, shuffled = resample(partial(_nulls, pair), enough(resamples), rng=rng, jobs=jobs).T
    tests = alignment.correspondence or correspondence(pair.filled(), resamples, rng, jobs)
    p_shuffle = float(p_value(-score, -shuffled))
    return Significance(score, permuted, shuffled, tests.p_genes, p_shuffle, alignment.map.p_warp)


def _nulls(pair: Pair, generator: np.random.Generator, count: int) -> np.ndarray:
    def shuffled(values: np.ndarray, axis: int) -> np.ndarray:
        return values.take(generator.permutation(values.shape[axis]), axis)

    a, b, t, u, scores = pair.a.values, pair.b.values, pair.a.time, pair.b.time, []
    for _ in range(count):
        for x, y in ((a, shuffled(b, 1)), (shuffled(a, 0), shuffled(b, 0))):
            scores.append(find_path(x, y, t, u, pair.weights, pair.options).score)
    return np.reshape(scores, (count, 2))
