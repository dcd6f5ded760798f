"""The samples × genes matrix: checking it, and working on it without copying it."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain

import numpy as np
import pandas as pd

from genedial.errors import InputError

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
        values[:, position] = _column_numbers(column)
    return values


def _column_numbers(column: pd.Series) -> np.ndarray:
    if column.dtype.kind in "fiu":
        return column.to_numpy(np.float64, na_value=np.nan)
    cells = column.astype(str).str.strip()
    parsed = pd.to_numeric(cells, errors="coerce")
    wrong = (parsed.isna() & column.notna() & ~cells.str.upper().isin(["", "NA", "NAN"])).to_numpy()
    if wrong.any():
        raise InputError(
            f"Column {column.name!r} holds {cells[wrong].iloc[0]!r} for {cells.index[wrong][0]}, "
            "which is not a number. The table may hold only expression values: sample names "
            "belong in its index, and other facts in the sample sheet."
        )
    return parsed.to_numpy(np.float64, na_value=np.nan)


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


def averaged(values: np.ndarray, columns: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """The mean of each run of ``sizes`` entries of ``columns``; NaN for an empty run.

    This is the one rule for a gene with several rows: the mean of its known log2 values.
    """
    starts = np.cumsum(sizes) - sizes
    means = values[:, np.append(columns, 0)[starts]]
    means[:, sizes == 0] = np.nan
    several = np.flatnonzero(sizes > 1)
    if several.size:
        members = columns[np.repeat(sizes > 1, sizes)]
        edges = np.cumsum(sizes[several]) - sizes[several]
        for rows in blocks(values):
            block = values[rows, members]
            known = ~np.isnan(block)
            total = np.add.reduceat(np.where(known, block, 0), edges, axis=1)
            count = np.add.reduceat(known, edges, axis=1, dtype=np.int32)
            means[rows, several] = total / np.where(count, count, np.nan)
    return means


def matched(values: np.ndarray, groups: Sequence[Sequence[int]]) -> np.ndarray:
    """``averaged``, for groups of columns as a ``Match`` lists them."""
    sizes = np.fromiter(map(len, groups), np.intp, len(groups))
    return averaged(values, np.fromiter(chain.from_iterable(groups), np.intp), sizes)
