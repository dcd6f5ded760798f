"""The evidence for every pair of genes, set against that for unrelated genes as smooth."""

import numpy as np

from genedial import parallel
from genedial.align.delays.evidence import hypotheses
from genedial.align.options import LEVEL
from genedial.stats.fdr import q_values

_BINS, _PER_UNIT, _LEAST = 8192, 64, -32  # of the evidence
_PER_TASK, _CACHED = 2**16, 16_000  # pairs
_NULL_PAIRS, _ROUNDS = 12_000_000, (3, 120)
_STAGES, _SETTLED = 10, 20  # of null rounds; null pairs that fix the rate of false discoveries


def best_pairs(
    z: np.ndarray, lags: int, leaders: np.ndarray, top: int, rng: parallel.Rng, jobs: int
) -> tuple:
    """The best pairs' leaders, followers, p and q; and how many of all pairs are discoveries.

    Rounds of null genes stop once more of them could change little.
    """
    tried, genes, generator = hypotheses(z, lags), np.arange(z.shape[1]), np.random.default_rng(rng)
    leading = np.array([each.factor(z[:, leaders], leads=True).T for each in tried])
    width, shapes = np.clip(_PER_TASK // len(leaders), 64, 2048), np.linalg.eigh(z @ z.T)[1]

    def task(block: tuple[np.ndarray, int | None]) -> tuple[np.ndarray, np.ndarray]:
        """The pairs in each bin, and the best of them. A seed makes the followers null."""
        (followers, seed), courses = block, z[:, block[0]]
        if seed is not None:  # each principal component takes a random sign
            signs = np.random.default_rng(seed).choice(np.array([-1, 1], z.dtype), courses.shape)
            courses = shapes @ (shapes.T @ courses * signs)
        following = np.array([each.factor(courses, leads=False) for each in tried])
        step = _CACHED // len(followers)
        ratios = (leading[:, j : j + step] @ following for j in range(0, len(leaders), step))
        # The best delay counts against no link, or against no delay.
        evidence = np.vstack([each[1:].max(axis=0) - np.maximum(each[0], 0) for each in ratios])
        evidence[itself := leaders[:, None] == followers] = -np.inf
        bins = _bin(evidence)
        counts = np.bincount(bins.ravel(), minlength=_BINS)
        counts[-1] -= itself.sum()
        last = np.searchsorted(counts.cumsum(), top) if seed is None else -1
        x, y = np.nonzero((bins <= last) & ~itself)
        return counts, np.array([leaders[x], followers[y], -evidence[x, y]])

    def run(followers: np.ndarray, null: bool) -> tuple[np.ndarray, np.ndarray]:
        blocks = np.split(followers, range(width, len(followers), width))
        seeds = parallel.seeds(generator, len(blocks)) if null else [None] * len(blocks)
        parts = parallel.run(task, list(zip(blocks, seeds, strict=True)), jobs=jobs, label="Pairs")
        return np.sum([each[0] for each in parts], axis=0), np.hstack([each[1] for each in parts])

    seen, best = run(genes, null=False)
    most, null = int(np.clip(_NULL_PAIRS / seen.sum(), *_ROUNDS)), np.zeros(_BINS, int)
    for rounds in np.array_split(np.arange(most), min(most, _STAGES)):
        null += run(np.tile(genes, len(rounds)), null=True)[0]
        p = (1 + null.cumsum()) / (1 + null.sum())
        q = q_values(p, seen)
        hopeless = q[seen > 0][0] * (rounds[-1] + 1) / most > LEVEL
        if hopeless or null[q <= LEVEL].sum() >= _SETTLED:
            break
    best = best[:, np.lexsort(best)[:top]]
    rank = _bin(-best[2])
    return *best[:2].astype(int), p[rank], q[rank], int(seen[q <= LEVEL].sum())


def _bin(evidence: np.ndarray) -> np.ndarray:
    """The strongest evidence is in bin 0."""
    scaled = _BINS + _LEAST * _PER_UNIT - evidence.astype(np.float32, copy=False) * _PER_UNIT
    return np.clip(scaled, 0, _BINS - 1, out=scaled).astype(np.int16)
