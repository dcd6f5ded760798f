"""Read a matrix a block at a time, be it dense or sparse, in memory or on disk."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

BLOCK = 8_000_000  # values read at once


def blocks(matrix: Any, rows: np.ndarray) -> Iterator[tuple[slice, slice, Any]]:
    """Parts of ``matrix[rows]``, and where in it each lies. ``rows`` is in ascending order."""
    width = matrix.shape[1]
    if _by_columns(matrix):
        step = 1 + BLOCK * width // _stored(matrix)
        for start in range(0, width, step):
            across = slice(start, min(width, start + step))
            yield slice(None), across, matrix[:, across][rows]
        return
    step = 1 + BLOCK // max(1, width)
    for start in range(0, len(rows), step):
        down = slice(start, start + step)
        first, last = int(rows[down][0]), int(rows[down][-1])
        whole = last - first + 1 == len(rows[down])  # a slice is far quicker to read than a list
        yield down, slice(None), matrix[first : last + 1] if whole else matrix[rows[down]]


def dense(block: Any) -> np.ndarray:
    """A block as an array."""
    return block.toarray() if hasattr(block, "toarray") else block


def dense_pieces(matrix: Any, pieces: Sequence[np.ndarray]) -> Iterator[np.ndarray]:
    """``matrix[rows]`` as floats, for each piece's rows."""
    if not _by_columns(matrix) or len(pieces) == 1:
        yield from (_filled(matrix, rows) for rows in pieces)
        return
    from scipy.sparse import hstack

    # Any row takes a pass through all columns. So each pass keeps, still sparse, as many pieces
    # as take about the room of one that is dense.
    step = max(1, matrix.shape[0] * matrix.shape[1] // (3 * _stored(matrix)))
    for batch in (pieces[start : start + step] for start in range(0, len(pieces), step)):
        kept = np.sort(np.concatenate(batch))
        held = hstack([block for _, _, block in blocks(matrix, kept)]).tocsr()
        yield from (_filled(held, kept.searchsorted(rows)) for rows in batch)


def _filled(matrix: Any, rows: np.ndarray) -> np.ndarray:
    values = np.empty((len(rows), matrix.shape[1]))
    for down, across, block in blocks(matrix, rows):
        values[down, across] = dense(block)
    return values


def _by_columns(matrix: Any) -> bool:
    return getattr(matrix, "format", None) == "csc"


def _stored(matrix: Any) -> int:
    return max(1, len(matrix.group["data"]) if hasattr(matrix, "group") else matrix.nnz)
