"""The two passes over the counts. Neither holds more than a piece of them, nor makes it dense."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from genedial.cells.ambient import ambient_counts
from genedial.cells.labels import PoolLabels, counts_of, members
from genedial.data import Dataset
from genedial.io.chunks import POSITION

_MOST_OF_A_KIND, _MOST_KEPT = 1000, 15_000  # cells


class Tally(NamedTuple):
    """The counts of one kind of cell.

    Attributes
    ----------
    sums, ambient, totals
        Each pool's counts of the model's genes; the ambient part of those; and its counts of all.
    kept, kept_pools, kept_totals
        Some cells, drawn by a hash of their names: their counts, rows in ``sums``, and totals.
    select
        The matrix that adds up their columns for each of the model's genes.
    """

    sums: np.ndarray
    ambient: np.ndarray
    totals: np.ndarray
    kept: Any
    kept_pools: np.ndarray
    kept_totals: np.ndarray
    select: Any


def tally(
    pieces: Iterable[Dataset], labels: PoolLabels, select: Any
) -> tuple[pd.DataFrame, list[Tally]]:
    """The first pass: each cell's ``pool total time position``, and the counts of each kind."""
    added: dict[int, Any] = defaultdict(int)
    kept, about = sparse.csr_array((0, select.shape[0]), dtype=np.float32), np.empty((0, 3))
    sheets = []
    for piece in pieces:
        counts, pools, sizes = counts_of(piece), labels.pools(piece), piece.library_sizes
        for pool, rows in members(pools).items():
            added[pool] += np.ones(len(rows), np.float32) @ _rows(counts, rows) @ select
        columns = {"pool": pools, "total": sizes, "time": piece.time}
        names, position = piece.samples.index, piece.samples.get(POSITION, 0)
        sheets.append(pd.DataFrame(columns | {"position": position}, names))

        lots = pd.util.hash_array(names.to_numpy(object), categorize=False) / 2**64
        about = np.vstack([about, np.column_stack([pools, sizes, lots])])
        kind = labels.grouped(labels.kind)
        rank = pd.Series(about[:, 2]).groupby(kind[about[:, 0].astype(int)]).rank().to_numpy()
        keep = rank <= min(_MOST_OF_A_KIND, _MOST_KEPT / (kind.max() + 1))
        old, new = np.split(keep, [kept.shape[0]])
        kept = sparse.vstack([kept[old], counts[new]], "csr") if old.any() else counts[new]
        about = about[keep]

    cells, order = pd.concat(sheets), np.argsort(about[:, 2])
    sums = np.array([added.pop(pool) for pool in range(len(added))], np.float32)
    totals, pools = np.bincount(cells["pool"], cells["total"]), about[:, 0].astype(int)
    ambient, tallies = ambient_counts(sums, totals, labels.grouped(labels.library), kind), []
    for one, own in members(kind).items():
        rows = order[kind[pools[order]] == one]
        some = kept[rows], own.searchsorted(pools[rows]), about[rows, 1]
        tallies.append(Tally(sums[own], ambient[own], totals[own], *some, select))
    return cells, tallies


def score(pieces: Iterable[Dataset], kind: np.ndarray, weights: Sequence[np.ndarray]) -> np.ndarray:
    """The second pass: cells × scores, from each cell's kind and each kind's genes × scores."""
    scores, start = np.empty((len(kind), weights[0].shape[1]), np.float32), 0
    for piece in pieces:
        counts = counts_of(piece)
        for one, rows in members(kind[start : start + len(piece)]).items():
            scores[start + rows] = _rows(counts, rows) @ weights[one]
        start += len(piece)
    return scores


def _rows(counts: Any, rows: np.ndarray) -> Any:
    return counts if len(rows) == counts.shape[0] else counts[rows]
