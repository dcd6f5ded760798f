"""Interpolative warping: each sample against its nearest point between two of the other series.

A node lies on an edge of the grid. On side 0, node (i, j) is sample i of a against the segment
from sample j to j + 1 of b; on side 1 it is sample j of b against the segment from i to i + 1.
"""

import numpy as np

from genedial.align.path.simple import CLOSED, LOOP, is_free
from genedial.compiled import kernel

_TOTAL, _DISTANCE, _TIME = range(3)
_START = 2  # in place of the side that a path came from


@kernel(error_model="numpy")
def interpolative_path(
    grid: tuple, ends: int, price: float, cap: float, max_shift: float, ordered: bool
) -> tuple[float, np.ndarray]:
    """The score and the path through a `DistanceGrid`, in the form that ``simple_path`` gives.

    No distance counts for more than ``cap``. If ``ordered``, a point that would fall behind the
    one before is held level.
    """
    t, u, squared, lengths = grid
    n, m = squared.shape
    nodes = np.full((2, m, 2, 3), np.inf)  # of this row of the grid and the one before
    fractions, came = np.empty((n, m, 2)), np.full((n, m, 2), _START, np.uint8)
    best, last = np.inf, (0, 0, 0)
    for i in range(n):
        for j in range(m):
            for side in range(2):
                to_i, to_j = i + side, j + 1 - side
                nodes[i & 1, j, side, _TOTAL] = total = np.inf
                if to_i == n or to_j == m:
                    continue
                near, far = squared[i, j], squared[to_i, to_j]
                length = lengths[0][i] if side else lengths[1][j]
                span = t[to_i] - t[i] if side else u[to_j] - u[j]
                nearest = _nearest(near, far, length)
                closest = min(_between(near, far, length, nearest), cap)
                cell_i, cell_j = i - 1 + side, j - side  # the cell that is crossed to get here
                first = cell_i < 0 or cell_j < 0
                starts = is_free(ends, first) or (i == j == 0 and not (ends == LOOP and side))
                kept, way = (0.0, 0.0, 0.0), _START
                for source in range(_START if first else 0, _START + starts):
                    fraction, d = nearest, closest
                    if ordered and source == side and fractions[cell_i, cell_j, side] > nearest:
                        fraction = fractions[cell_i, cell_j, side]
                        d = min(_between(near, far, length, fraction), cap)
                    if not abs(u[j] - t[i] + (1 - 2 * side) * fraction * span) <= max_shift:
                        continue
                    time = (t[i] + u[j] + fraction * span) / 2
                    if source == _START:
                        cost = price * (time - (t[0] + u[0]) / 2)
                    else:
                        row = cell_i & 1
                        step = abs(time - nodes[row, cell_j, source, _TIME])
                        step *= (d + nodes[row, cell_j, source, _DISTANCE]) / 2
                        cost = nodes[row, cell_j, source, _TOTAL] + step
                    if cost < total:
                        total, kept, way = cost, (fraction, d, time), source
                fractions[i, j, side], d, time = kept
                nodes[i & 1, j, side, _TOTAL], came[i, j, side] = total, way
                nodes[i & 1, j, side, _DISTANCE], nodes[i & 1, j, side, _TIME] = d, time
                out = j == m - 1 if side else i == n - 1
                if ends == CLOSED and out and total < np.inf:
                    total += _border(grid, to_i, to_j, time, d, cap, max_shift)
                elif is_free(ends, out):
                    total += price * ((t[-1] + u[-1]) / 2 - time)
                elif not (ends == LOOP and out and not side and j == m - 2):
                    continue
                if total <= best:
                    best, last = total, (i, j, side)
    return best, _trace(grid, fractions, came, last, ends == CLOSED, cap)


@kernel(error_model="numpy")
def _nearest(near: float, far: float, length: float) -> float:
    """How far along a segment its nearest point is, from the squared distances to its ends."""
    if near == 0 or far == 0 or length == 0:
        return 0.0 if near <= far else 1.0
    return min(max(0.5 + (near - far) / (2 * length), 0.0), 1.0)


@kernel(error_model="numpy")
def _between(near: float, far: float, length: float, fraction: float) -> float:
    """The distance to a point on a segment, by Stewart's theorem."""
    rest = 1 - fraction
    return np.sqrt(max(rest * near + fraction * far - fraction * rest * length, 0.0))


@kernel(error_model="numpy")
def _border(grid: tuple, i: int, j: int, time: float, d: float, cap: float, limit: float) -> float:
    """The cost from a node to the sample (i, j), and along the border to the far corner."""
    t, u, squared, _ = grid
    n, m = squared.shape
    total = 0.0
    for _ in range(n - i + m - j - 1):
        if abs(u[j] - t[i]) > limit:
            return np.inf
        next_time, next_d = (t[i] + u[j]) / 2, min(np.sqrt(squared[i, j]), cap)
        total += (next_time - time) * (d + next_d) / 2
        time, d, i, j = next_time, next_d, min(i + 1, n - 1), min(j + 1, m - 1)
    return total


@kernel(error_model="numpy")
def _trace(
    grid: tuple, fractions: np.ndarray, came: np.ndarray, last: tuple, to_corner: bool, cap: float
) -> np.ndarray:
    t, u, squared, lengths = grid
    n, m = squared.shape
    i, j, side = last
    path = np.empty((3, n + m))
    start = i + j
    stop = n + m - 1 if to_corner else start + 1
    for k in range(start + 1, stop):
        row, column = (k - j, j) if side else (i, k - i)
        path[0, k], path[1, k] = t[row], u[column]
        path[2, k] = min(np.sqrt(squared[row, column]), cap)
    while True:
        fraction, to_i, to_j = fractions[i, j, side], i + side, j + 1 - side
        # Counted from the nearer end, so that a point on a sample has exactly its time.
        share, at_i, at_j = (fraction - 1, to_i, to_j) if fraction > 0.5 else (fraction, i, j)
        path[0, start] = t[at_i] + share * (t[to_i] - t[i])
        path[1, start] = u[at_j] + share * (u[to_j] - u[j])
        length = lengths[0][i] if side else lengths[1][j]
        path[2, start] = min(_between(squared[i, j], squared[to_i, to_j], length, fraction), cap)
        if came[i, j, side] == _START:
            return path[:, start:stop]
        i, j, side, start = i - 1 + side, j - side, int(came[i, j, side]), start - 1
