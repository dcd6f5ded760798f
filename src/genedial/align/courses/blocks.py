"""Random blocks of genes. A grid is a sum over genes, so blocks make a resampled one quickly."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from genedial.align.courses.pair import Pair
from genedial.align.options import Rules
from genedial.align.path.distances import block_distances
from genedial.align.path.warping import DistanceGrid, Warp, extended, sample_noise, solve
from genedial.errors import InputError
from genedial.parallel import Rng
from genedial.stats.resampling import resample

BATCH = 250  # resamples held at once
THREADED_FROM = 4000  # genes; with fewer, a resample is spent in the interpreter, not in threads
_BLOCKS = 256


@dataclass(frozen=True, eq=False)
class GeneBlocks:
    """Each block's part of the squared distances and of the segments' squared lengths."""

    t: np.ndarray
    u: np.ndarray
    squared: np.ndarray
    lengths: tuple[np.ndarray, np.ndarray]
    rules: Rules

    @classmethod
    def of(cls, pair: Pair, rng: Rng, *, denoised: bool = False) -> Self:
        """Deal out the genes of a `filled` pair. ``denoised`` takes noise out of the lengths."""
        count = min(len(pair.weights), _BLOCKS)
        order = np.random.default_rng(rng).permutation(len(pair.weights))
        edges, roots = np.arange(count + 1) * len(order) // count, np.sqrt(pair.weights[order])
        (a, t), (b, u) = (
            extended(s.values.take(order, 1) * roots, s.time, pair.options)
            for s in (pair.a, pair.b)
        )
        noise = sample_noise(pair.a.values, pair.b.values, pair.weights) if denoised else (0, 0)
        share = np.add.reduceat(roots**2, edges[:-1]) / pair.weights.sum()
        first, second = (
            (np.add.reduceat(np.diff(values, axis=0) ** 2, edges[:-1], axis=1) - 2 * size * share).T
            for values, size in zip((a, b), noise, strict=True)
        )
        return cls(
            t, u, block_distances(a.T.copy(), b.T.copy(), edges), (first, second), pair.options
        )

    def __len__(self) -> int:
        return len(self.squared)

    def warps(self, counts: np.ndarray) -> list[Warp]:
        """A path for each row of ``counts``, which says how often each block is taken."""
        squared = np.tensordot(counts, self.squared, 1)
        lengths: Iterable = [None] * len(counts)
        if self.rules.method == "interpolative":
            lengths = zip(*(np.maximum(counts @ each, 0) for each in self.lengths), strict=True)
        grids = (
            DistanceGrid(self.t, self.u, *parts) for parts in zip(squared, lengths, strict=True)
        )
        return [solve(grid, self.rules) for grid in grids]

    def bootstrap(self, generator: np.random.Generator, count: int) -> np.ndarray:
        """Counts for resamples of the blocks."""
        drawn = generator.integers(len(self), size=(count, len(self)))
        drawn += len(self) * np.arange(count)[:, None]
        return np.bincount(drawn.ravel(), minlength=drawn.size).reshape(drawn.shape).astype(float)

    def halves(self, generator: np.random.Generator, count: int) -> np.ndarray:
        """Counts for random halves of the blocks; 1 less these are the other halves."""
        if len(self) < 4:
            raise InputError("This analysis splits the genes in two, so it needs four or more.")
        return generator.permuted(np.tile(np.arange(len(self)) % 2.0, (count, 1)), axis=1)


def repeat(
    statistic: Callable[[np.random.Generator, int], ArrayLike],
    count: int,
    rng: Rng,
    jobs: int,
    label: str,
) -> np.ndarray:
    """``count`` rows of a random statistic."""
    if count < 20:
        raise InputError(f"At least 20 resamples are needed, not {count}.")
    return resample(
        statistic, count, rng=rng, jobs=jobs if count > BATCH else 1, batch=BATCH, label=label
    )
