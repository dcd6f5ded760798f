"""Read a matrix a block at a time, be it dense or sparse, in memory or on disk."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

BLOCK = 8_000_000  # stored values read at once


def is_sparse(matrix: Any) -> bool:
    return hasattr(matrix, "format")


def stored(matrix: Any) -> int:
    """How many values a matrix holds, less any zeros that it leaves out."""
    if not is_sparse(matrix):
        return max(1, matrix.shape[0] * matrix.shape[1])
    return max(1, len(matrix.group["data"]) if hasattr(matrix, "group") else matrix.nnz)


def blocks(matrix: Any, rows: np.ndarray) -> Iterator[tuple[slice, slice, Any]]:
    """Parts of ``matrix[rows]``, and where in it each lies. ``rows`` is in ascending order."""
    height, width = matrix.shape
    if _by_columns(matrix):
        step = 1 + BLOCK * width // stored(matrix)
        for start in range(0, width, step):
            across = slice(start, min(width, start + step))
            yield slice(None), across, matrix[:, across][rows]
        return
    # A run of rows is far quicker to read than a list of them, even if many are then dropped.
    runs = np.flatnonzero(np.diff(rows // (1 + BLOCK * height // stored(matrix)), prepend=-1))
    for start, stop in pairwise([*runs.tolist(), len(rows)]):
        part = rows[start:stop]
        first, length = int(part[0]), int(part[-1] - part[0]) + 1
        if length > 50 * len(part):
            block = matrix[part]
        else:
            block = _run(matrix, first, first + length)
            block = block if length == len(part) else block[part - first]
        yield slice(start, stop), slice(None), block


def _run(matrix: Any, start: int, stop: int) -> Any:
    """``matrix[start:stop]``. AnnData takes milliseconds to check each slice of a sparse file."""
    if not hasattr(matrix, "group"):
        return matrix[start:stop]
    from scipy.sparse import csr_array

    ends = matrix.group["indptr"][start : stop + 1]
    data, columns = (matrix.group[name][ends[0] : ends[-1]] for name in ("data", "indices"))
    return csr_array((data, columns, ends - ends[0]), (stop - start, matrix.shape[1]))


def pieces_of(matrix: Any, pieces: Sequence[np.ndarray]) -> Iterator[Any]:
    """``matrix[rows]`` for each piece's rows: dense or sparse, as the matrix is."""
    if not _by_columns(matrix):
        yield from (_rows(matrix, rows) for rows in pieces)
        return
    # Any row takes a pass through all columns, so one pass serves as many pieces as fit.
    step = max(1, 2 * BLOCK * matrix.shape[0] // (stored(matrix) * max(map(len, pieces))))
    for batch in (pieces[start : start + step] for start in range(0, len(pieces), step)):
        kept = np.sort(np.concatenate(batch))
        held = _rows(matrix, kept)
        yield from (held[kept.searchsorted(rows)] for rows in batch)


def _rows(matrix: Any, rows: np.ndarray) -> Any:
    if len(rows) == matrix.shape[0] and (isinstance(matrix, np.ndarray) or hasattr(matrix, "nnz")):
        return matrix.tocsr() if is_sparse(matrix) else matrix
    if is_sparse(matrix):
        from scipy.sparse import hstack, vstack

        join = hstack if _by_columns(matrix) else vstack
        first, *rest = [block for _, _, block in blocks(matrix, rows)]
        return (join([first, *rest]) if rest else first).tocsr()
    values = np.empty((len(rows), matrix.shape[1]))
    for down, _, block in blocks(matrix, rows):
        values[down] = block
    return values


def _by_columns(matrix: Any) -> bool:
    return getattr(matrix, "format", None) == "csc"
