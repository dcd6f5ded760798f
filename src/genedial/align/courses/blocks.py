"""Random blocks of genes. A grid is a sum over genes, so blocks make a resampled one quickly."""

import numpy as np

from genedial.align.courses.pair import Pair
from genedial.align.path.grid import DistanceGrid, Warp, solve
from genedial.align.path.warping import extended, sample_noise
from genedial.parallel import Rng

_BLOCKS = 256
_BATCH = 250  # grids held at once


class GeneBlocks:
    """Each block's part of a `filled` pair's squared distances, and of its segments' lengths."""

    def __init__(self, pair: Pair, rng: Rng) -> None:
        self.rules, self.count = pair.options, min(len(pair.weights), _BLOCKS)
        order = np.random.default_rng(rng).permutation(len(pair.weights))
        edges = np.arange(self.count + 1) * len(order) // self.count
        places = edges[:-1, None] + np.arange(np.diff(edges).max())  # a short block is padded
        genes, values = order.take(places, mode="clip"), (pair.a.values, pair.b.values)
        weights = pair.weights[genes] * (places < edges[1:, None])
        a, self.t = extended(values[0] - values[0][0], pair.a.time, self.rules)
        b, self.u = extended(values[1] - values[0][0], pair.b.time, self.rules)
        a, b = (x.T[genes] * np.sqrt(weights)[..., None] for x in (a, b))  # blocks × genes × times
        norms = (a**2).sum(axis=1)[..., None] + (b**2).sum(axis=1)[:, None]
        self.squared = np.maximum(norms - 2 * a.swapaxes(1, 2) @ b, 0)
        noise = sample_noise(*values, pair.weights, self.rules)
        share = weights.sum(axis=1, keepdims=True) / weights.sum()
        self.lengths = [
            (np.diff(x) ** 2).sum(axis=1) - 2 * size * share
            for x, size in zip((a, b), noise, strict=True)
        ]

    def warps(self, counts: np.ndarray) -> list[Warp]:
        """A path for each row of ``counts``, which says how often each block is taken."""
        paths, simple = [], self.rules.method == "simple"
        for batch in np.split(counts, range(_BATCH, len(counts), _BATCH)):
            first, second = (np.maximum(batch @ each, 0) for each in self.lengths)
            for k, squared in enumerate(np.tensordot(batch, self.squared, 1)):
                lengths = None if simple else (first[k], second[k])
                paths.append(solve(DistanceGrid(self.t, self.u, squared, lengths), self.rules))
        return paths

    def bootstrap(self, generator: np.random.Generator, resamples: int) -> list[Warp]:
        """The path of all genes, and then those of resampled genes."""
        drawn = generator.integers(self.count, size=(resamples, self.count))
        counts = [np.bincount(row, minlength=self.count) for row in drawn]
        return self.warps(np.array([np.ones(self.count), *counts]))
