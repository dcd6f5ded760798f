"""The samples × genes matrix: working on it without copying it."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

import numpy as np

from genedial.errors import InputError
from genedial.stats.groups import means_by, sums_by

MOST_DENSE = 500_000_000  # values: 4 GB
_LOG_OF_CELLS = 15  # no log of a cell's counts is this high
_BLOCK, _TILE = 2**20, 2**15  # cells


def blocks(values: np.ndarray) -> Iterator[slice]:
    """Runs of samples that are small enough for their temporary arrays not to matter."""
    step = 1 + _BLOCK // max(values.shape[1], 1)
    return (slice(start, start + step) for start in range(0, len(values), step))


def tiles(values: np.ndarray) -> Iterator[tuple[slice, slice]]:
    """Parts that lie together in memory and fit the processor's cache, for work on single cells."""
    by_gene, whole = values.flags.f_contiguous, slice(None)
    count, length = values.T.shape if by_gene else values.shape
    step = 1 + _TILE // max(length, 1)
    for start in range(0, count, step):
        part = slice(start, start + step)
        yield (whole, part) if by_gene else (part, whole)


def taken(matrix: Any, kept: np.ndarray, axis: int) -> Any:
    """Some rows (``axis`` 0) or columns, copied in the order in which they lie in memory."""
    if axis:
        return matrix[:, kept]
    by_gene = isinstance(matrix, np.ndarray) and matrix.flags.f_contiguous
    return matrix.T.take(kept, 1).T if by_gene else matrix[kept]


def are_counts(matrix: Any) -> bool:
    """Whether values are whole numbers from zero up, or cells' counts less their ambient RNA."""
    sparse = hasattr(matrix, "nnz")
    stored = (matrix := matrix.tocsr()).data if sparse else np.ravel(matrix)
    parts = (stored[start : start + _BLOCK] for start in range(0, len(stored), _BLOCK))
    if all((np.abs(np.floor(part)) == part).all() and np.isfinite(part).all() for part in parts):
        return len(stored) > 0
    if not (sparse and stored.min() >= 0 and _LOG_OF_CELLS < stored.max() < np.inf):
        return False
    # Most of a cell's counts are 1. SoupX and its like take a little from each, gene by gene,
    # whereas normalising turns them all into one other number.
    rows = [row for row in np.split(stored, matrix.indptr[1:101])[:-1] if len(row)]
    ones = [np.mean((row > 0.5) & (row <= 1)) for row in rows]
    scaled = [np.mean(row == row.min()) > 0.3 and row.min() != 1 for row in rows]
    return bool(rows and np.mean(ones) > 0.3 and np.mean(scaled) < 0.5)


def dense(matrix: Any) -> np.ndarray:
    """A copy of a dense or sparse matrix as floats, unless that would be too large."""
    if not hasattr(matrix, "nnz"):
        return np.array(matrix, np.float64)
    rows, columns = matrix.shape
    if rows * columns > MOST_DENSE:
        raise InputError(
            f"{rows:,} × {columns:,} sparse values are over the limit of {MOST_DENSE:,} "
            "for a dense matrix. Sum single cells by sample first, or take fewer genes."
        )
    return matrix.astype(np.float64, copy=False).toarray()


def runs(groups: Sequence[Sequence[int]]) -> tuple[np.ndarray, np.ndarray]:
    """The columns of all groups in turn, and how many each group has."""
    sizes = np.fromiter(map(len, groups), np.intp, len(groups))
    return np.fromiter(chain.from_iterable(groups), np.intp), sizes


def merged(values: np.ndarray, sizes: np.ndarray, *, add: bool = False) -> np.ndarray:
    """One column for each run of ``sizes`` columns of log2 values; NaN for an empty run.

    With ``add`` the values are log2(amount + 1), and the amounts add up. Otherwise a run counts as
    the mean of its known values, without any column that is 0 throughout.
    """
    if (sizes == 1).all():
        return values
    one = np.full((len(values), len(sizes)), np.nan, order="F")
    one[:, sizes > 0] = values[:, (np.cumsum(sizes) - sizes)[sizes > 0]]
    several = np.flatnonzero(sizes > 1)
    if several.size:
        members = values[:, np.repeat(sizes > 1, sizes)].T
        gene = np.repeat(np.arange(len(several)), sizes[several])
        known = sums_by(~np.isnan(members), gene)
        if add:
            found = np.log2(sums_by(np.nan_to_num(np.exp2(members) - 1), gene) + 1)
        else:
            members[~np.nan_to_num(members).any(axis=1)] = np.nan
            found = np.nan_to_num(means_by(members, gene))
        one[:, several] = np.where(known > 0, found, np.nan).T
    return one


def summed(counts: Any, order: np.ndarray, sizes: np.ndarray) -> Any:
    """The sum of each run of ``sizes`` columns of dense or sparse counts, taken in ``order``."""
    gene = np.repeat(np.arange(len(sizes)), sizes)
    if not hasattr(counts, "nnz"):
        return np.where(sizes > 0, sums_by(counts.T[order], gene, len(sizes)).T, np.nan)
    from scipy.sparse import csr_array

    ones = np.ones(len(order), counts.dtype)
    return counts @ csr_array((ones, (order, gene)), (counts.shape[1], len(sizes)))
