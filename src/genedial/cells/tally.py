"""The two passes over the counts. Neither holds more than a piece of them, nor makes it dense."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from genedial.cells.labels import PoolLabels, counts_of
from genedial.data import Dataset
from genedial.data.matrix import runs
from genedial.io.chunks import POSITION

_MOST_OF_A_KIND, _MOST_KEPT = 1000, 15_000  # cells


@dataclass(frozen=True)
class Tally:
    """What the first pass keeps.

    Attributes
    ----------
    sums, totals
        Each pool's counts of the model's genes, and of all genes.
    kept, kept_pools, kept_totals
        Some cells of each kind, drawn by a hash of their names: their counts, pools and totals.
    """

    sums: np.ndarray
    totals: np.ndarray
    kept: Any
    kept_pools: np.ndarray
    kept_totals: np.ndarray


def selector(columns: Sequence[Sequence[int]], width: int) -> Any:
    """The matrix that adds up the data's columns for each of the model's genes."""
    rows, sizes = runs(columns)
    parts = (np.ones(len(rows), np.float32), rows, np.r_[0, sizes.cumsum()])
    return sparse.csc_array(parts, (width, len(columns))).tocsr()


def tally(pieces: Iterable[Dataset], labels: PoolLabels, select: Any) -> Tally:
    """The first pass: add up each pool's counts, and keep some cells of each kind."""
    sums: dict[int, np.ndarray] = {}
    totals: dict[int, float] = {}
    kept = sparse.csr_array((0, select.shape[0]), dtype=np.float32)
    about = np.empty((0, 3))
    for piece in pieces:
        counts, pools, sizes = counts_of(piece), labels.pools(piece), piece.library_sizes
        for pool, rows in members(pools).items():
            added = np.ones(len(rows), np.float32) @ _rows(counts, rows) @ select
            sums[pool] = sums.get(pool, 0) + added
            totals[pool] = totals.get(pool, 0) + sizes[rows].sum()
        lots = pd.util.hash_array(piece.samples.index.to_numpy(object), categorize=False) / 2**64
        about = np.vstack([about, np.column_stack([pools, sizes, lots])])
        kinds = labels.grouped(labels.kind)
        rank = pd.Series(about[:, 2]).groupby(kinds[about[:, 0].astype(int)]).rank().to_numpy()
        keep = rank <= min(_MOST_OF_A_KIND, _MOST_KEPT / (kinds.max() + 1))
        old, new = np.split(keep, [kept.shape[0]])
        if new.any():
            kept = sparse.vstack([kept[old], counts[new]], format="csr", dtype=np.float32)
        else:
            kept = kept[old]
        about = about[keep]
    order, every = np.argsort(about[:, 2]), range(len(sums))
    return Tally(
        np.array([sums.pop(pool) for pool in every], np.float32),
        np.array([totals[pool] for pool in every]),
        kept[order] @ select,
        about[order, 0].astype(int),
        about[order, 1],
    )


@dataclass(frozen=True)
class Scored:
    """What the second pass keeps of each cell, in the order of the file."""

    names: pd.Index
    pools: np.ndarray
    totals: np.ndarray
    scores: np.ndarray
    time: np.ndarray


def score(
    pieces: Iterable[Dataset], labels: PoolLabels, select: Any, loadings: Sequence[np.ndarray]
) -> Scored:
    """The second pass. ``loadings`` has the model's genes × scores for each kind of cell."""
    kinds = labels.grouped(labels.kind)
    weights = [select @ own for own in loadings]
    names, parts, seen = [], [], 0
    for piece in pieces:
        counts, pools = counts_of(piece), labels.pools(piece)
        scores = np.empty((len(piece), weights[0].shape[1]), np.float32)
        for kind, rows in members(kinds[pools]).items():
            scores[rows] = _rows(counts, rows) @ weights[kind]
        names.append(piece.samples.index)
        parts.append((_positions(piece, seen), pools, piece.library_sizes, scores, piece.time))
        seen += len(piece)
    place, pools, totals, scores, time = map(np.concatenate, zip(*parts, strict=True))
    order = np.argsort(place, kind="stable")
    index = names[0].append(names[1:])
    return Scored(*(part[order] for part in (index, pools, totals, scores, time)))


def members(group: np.ndarray) -> dict[int, np.ndarray]:
    """The ascending positions of each code that occurs."""
    order = np.argsort(group, kind="stable")
    found, starts = np.unique(group[order], return_index=True)
    return dict(zip(found.tolist(), np.split(order, starts[1:]), strict=True))


def _rows(counts: Any, rows: np.ndarray) -> Any:
    return counts if len(rows) == counts.shape[0] else counts[rows]


def _positions(piece: Dataset, seen: int) -> np.ndarray:
    if POSITION in piece.samples:
        return piece.samples[POSITION].to_numpy()
    return seen + np.arange(len(piece))
