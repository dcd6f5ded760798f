"""The samples × genes matrix: checking it, and working on it without copying it."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from genedial.data import cells
from genedial.errors import InputError
from genedial.stats.groups import means_by, sums_by

MOST_DENSE = 500_000_000  # values: 4 GB
_ONLY_VALUES = (
    "The table may hold only expression values: sample names belong in its index, and other "
    "facts in the sample sheet."
)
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


def numbers(frame: pd.DataFrame, copy: bool = True) -> np.ndarray:
    """A table's cells as floats that can be written to. Text that is not a number is refused."""
    if all(isinstance(kind, np.dtype) and kind.kind in "fiu" for kind in set(frame.dtypes)):
        values = frame.to_numpy(np.float64, copy=copy)
        with suppress(ValueError):  # pandas 3 locks its views; Arrow's memory stays locked
            values.flags.writeable = True
        return np.require(values, requirements="W")
    values = np.empty(frame.shape, order="F")
    for position, (_, column) in enumerate(frame.items()):
        values[:, position] = cells.numbers(column, advice=_ONLY_VALUES)
    return values


def is_sparse_counts(matrix: Any) -> bool:
    """Whether this is a sparse matrix of whole numbers, none of them negative."""
    if not hasattr(matrix, "nnz") or not matrix.nnz:
        return False
    stored = matrix.tocsr().data if matrix.format not in ("csr", "csc") else matrix.data
    parts = (stored[start : start + _BLOCK] for start in range(0, len(stored), _BLOCK))
    return all((np.abs(np.floor(part)) == part).all() and np.isfinite(part).all() for part in parts)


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


def check(values: np.ndarray, samples: pd.Index, genes: pd.Index) -> np.ndarray:
    """Refuse a matrix that is empty or infinite. Returns a mask of the samples with no values."""
    if not values.size:
        raise InputError(f"The data are empty: {len(samples)} samples × {len(genes)} genes.")
    low, high = np.fmin.reduce(values, axis=1), np.fmax.reduce(values, axis=1)
    if (infinite := np.flatnonzero(np.isinf(low) | np.isinf(high))).size:
        row = infinite[0]
        raise InputError(
            f"{genes[np.isinf(values[row]).argmax()]} is infinite in {samples[row]}. If that is "
            "the log of zero, give the values before the log, or leave such cells blank."
        )
    if np.isnan(high).all():
        raise InputError("The data hold no values: every cell is blank.")
    return np.isnan(high)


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
