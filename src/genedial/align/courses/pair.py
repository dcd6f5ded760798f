"""Two series ready to be warped, and the resampling that every analysis of them shares."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from genedial.align.courses.series import Series
from genedial.align.options import AlignOptions
from genedial.align.path.warping import Warp, find_path
from genedial.errors import InputError
from genedial.parallel import Rng
from genedial.stats.groups import means_by
from genedial.stats.resampling import resample

_MOST_RESAMPLED_TIMES = 60


@dataclass(frozen=True, eq=False)
class Pair:
    """Two series on the same genes, a weight per gene, and the rules that join them."""

    a: Series
    b: Series
    weights: np.ndarray
    options: AlignOptions

    def warp(
        self, weights: np.ndarray | None = None, noise: tuple[float, float] | None = None
    ) -> Warp:
        """The path, under the pair's own weights or under others."""
        a, b = self.a, self.b
        weights = self.weights if weights is None else weights
        return find_path(a.values, b.values, a.time, b.time, weights, self.options, noise)

    def thinned(self, most: int = _MOST_RESAMPLED_TIMES) -> Self:
        """The pair with few enough times to be warped hundreds of times over."""
        return replace(self, a=self.a.thinned(most), b=self.b.thinned(most))

    def with_genes(self, columns: np.ndarray) -> Self:
        """The genes at these positions."""
        a, b = self.a.with_genes(columns), self.b.with_genes(columns)
        return replace(self, a=a, b=b, weights=self.weights[columns])

    def with_options(self, **changes: Any) -> Self:
        """The same series under other rules."""
        return replace(self, options=replace(self.options, **changes))

    def random_halves(self, generator: np.random.Generator) -> tuple[Self, Self]:
        """The pair on a random half of its genes, and on the other half."""
        if len(self.weights) < 4:
            raise InputError("This analysis splits the genes in two, so it needs four or more.")
        first, second = np.array_split(generator.permutation(len(self.weights)), 2)
        return self.with_genes(np.sort(first)), self.with_genes(np.sort(second))

    def b_at(self, times: np.ndarray) -> np.ndarray:
        """The values of b at these times, which may run round the loop of cyclic ends."""
        if self.options.ends != "cyclic":
            return self.b.at(times)
        b, period = self.b, self.options.period
        time, values = np.append(b.time, b.time[0] + period), np.vstack([b.values, b.values[:1]])
        return replace(b, time=time, values=values).at((times - time[0]) % period + time[0])


def repeat(
    one: Callable[[np.random.Generator], Any], count: int, rng: Rng, jobs: int, label: str
) -> np.ndarray:
    """``count`` rows of a random statistic."""
    if count < 20:
        raise InputError(f"At least 20 resamples are needed, not {count}.")
    return resample(
        lambda g, n: [one(g) for _ in range(n)], count, rng=rng, jobs=jobs, batch=50, label=label
    )


def matched_times(source: np.ndarray, target: np.ndarray, at: np.ndarray) -> np.ndarray:
    """A path read as a function from one of its times to the other; ties give their mean."""
    knots, group = np.unique(source, return_inverse=True)
    return np.interp(at, knots, means_by(target, group))
