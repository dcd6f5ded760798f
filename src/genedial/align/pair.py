"""Two series ready to be warped, and the resampling that every analysis of them shares."""

import timeit
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

import numpy as np

from genedial import parallel
from genedial.align.options import Options
from genedial.align.series import Series
from genedial.align.warping import Warp, find_path
from genedial.errors import InputError

_MOST_RESAMPLED_TIMES = 60
_CHUNK = 50
_QUICK_SECONDS = 3e-4


@dataclass(frozen=True, eq=False)
class Pair:
    """Two series on the same genes, a weight per gene, and the rules that join them."""

    a: Series
    b: Series
    weights: np.ndarray
    options: Options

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
    draw: Callable[[np.random.Generator], Any], count: int, rng: parallel.Rng, jobs: int, label: str
) -> list[Any]:
    """``count`` results of a random draw, the same for any number of jobs."""
    if count < 20:
        raise InputError(f"At least 20 resamples are needed, not {count}.")
    sizes = [min(_CHUNK, count - start) for start in range(0, count, _CHUNK)]
    chunks = list(zip(parallel.seeds(rng, len(sizes)), sizes, strict=True))
    # A draw this quick is spent in the interpreter, where threads only get in each other's way.
    if min(timeit.repeat(partial(_chunk, draw, (0, 1)), number=1, repeat=2)) < _QUICK_SECONDS:
        jobs = 1
    results = parallel.run(partial(_chunk, draw), chunks, jobs=jobs, label=label)
    return [result for chunk in results for result in chunk]


def _chunk(draw: Callable[[np.random.Generator], Any], chunk: tuple[int, int]) -> list[Any]:
    generator = np.random.default_rng(chunk[0])
    return [draw(generator) for _ in range(chunk[1])]


def matched_times(source: np.ndarray, target: np.ndarray, at: np.ndarray) -> np.ndarray:
    """A path read as a function from one of its times to the other; ties give their mean."""
    knots, group = np.unique(source, return_inverse=True)
    return np.interp(at, knots, np.bincount(group, target) / np.bincount(group))
