"""Interpolative warping: each sample against its nearest point between two of the other series.

A node lies on an edge of the grid. On side 0, node (i, j) is sample i of a against the segment
from sample j to j + 1 of b; on side 1 it is sample j of b against the segment from i to i + 1.
"""

import numpy as np

from genedial.align.path.simple import CLOSED, LOOP, is_free
from genedial.compiled import kernel

_TOTAL, _FRACTION, _DISTANCE, _TIME = range(4)
_START = 2  # in place of the side that a path came from


@kernel()
def interpolative_path(
    squared: np.ndarray,
    lengths: tuple[np.ndarray, np.ndarray],
    t: np.ndarray,
    u: np.ndarray,
    ends: int,
    price: float,
    cap: float,
    max_shift: float,
    ordered: bool,
) -> tuple[float, np.ndarray]:
    """The score and the path, in the form that ``simple_path`` gives them.

    ``lengths`` are the squared lengths of each series' segments. No distance counts for more
    than ``cap``. If ``ordered``, a point that would fall behind the one before is held level.
    """
    n, m = squared.shape
    nodes = np.full((n, m, 2, 4), np.inf)
    came = np.full((n, m, 2), _START, np.uint8)
    best, last = np.inf, (0, 0, 0)
    for i in range(n):
        for j in range(m):
            for side in range(2):
                to_i, to_j = i + side, j + 1 - side
                if to_i == n or to_j == m:
                    continue
                near, far = squared[i, j], squared[to_i, to_j]
                length = lengths[0][i] if side else lengths[1][j]
                cell_i, cell_j = i - 1 + side, j - side  # the cell that is crossed to get here
                first = cell_i < 0 or cell_j < 0
                for source in range(3):
                    fraction = _nearest(near, far, length)
                    if source == _START:
                        corner = i == j == 0 and not (ends == LOOP and side)
                        if not (corner or is_free(ends, first)):
                            continue
                    elif first:
                        continue
                    elif ordered and source == side:
                        fraction = max(fraction, nodes[cell_i, cell_j, source, _FRACTION])
                    time_a = t[i] + fraction * (t[to_i] - t[i])
                    time_b = u[j] + fraction * (u[to_j] - u[j])
                    if not abs(time_b - time_a) <= max_shift:
                        continue
                    time = (time_a + time_b) / 2
                    d = min(_between(near, far, length, fraction), cap)
                    if source == _START:
                        total = price * (time - (t[0] + u[0]) / 2)
                    else:
                        origin = nodes[cell_i, cell_j, source]
                        step = abs(time - origin[_TIME]) * (d + origin[_DISTANCE]) / 2
                        total = origin[_TOTAL] + step
                    node = nodes[i, j, side]
                    if total < node[_TOTAL]:
                        node[_TOTAL], node[_FRACTION], node[_DISTANCE] = total, fraction, d
                        node[_TIME], came[i, j, side] = time, source
                node = nodes[i, j, side]
                out = j == m - 1 if side else i == n - 1
                if ends == CLOSED and out and node[_TOTAL] < np.inf:
                    rest = _border(squared, t, u, to_i, to_j, node, cap, max_shift)
                elif ends == LOOP and out and not side and j == m - 2:
                    rest = 0.0
                elif is_free(ends, out):
                    rest = price * ((t[-1] + u[-1]) / 2 - node[_TIME])
                else:
                    continue
                if node[_TOTAL] + rest <= best:
                    best, last = node[_TOTAL] + rest, (i, j, side)
    return best, _trace(nodes, came, squared, last, ends == CLOSED, cap)


@kernel()
def _nearest(near: float, far: float, length: float) -> float:
    """How far along a segment its nearest point is, from the squared distances to its ends."""
    if near == 0 or far == 0 or length == 0:
        return 0.0 if near <= far else 1.0
    return min(max(0.5 + (near - far) / (2 * length), 0.0), 1.0)


@kernel()
def _between(near: float, far: float, length: float, fraction: float) -> float:
    """The distance to a point on a segment, by Stewart's theorem."""
    rest = 1 - fraction
    return np.sqrt(max(rest * near + fraction * far - fraction * rest * length, 0.0))


@kernel()
def _border(
    squared: np.ndarray,
    t: np.ndarray,
    u: np.ndarray,
    i: int,
    j: int,
    node: np.ndarray,
    cap: float,
    max_shift: float,
) -> float:
    """The cost from a node to the sample (i, j), and along the border to the far corner."""
    n, m = squared.shape
    total, time, d = 0.0, node[_TIME], node[_DISTANCE]
    for _ in range(n - i + m - j - 1):
        if abs(u[j] - t[i]) > max_shift:
            return np.inf
        next_time, next_d = (t[i] + u[j]) / 2, min(np.sqrt(squared[i, j]), cap)
        total += (next_time - time) * (d + next_d) / 2
        time, d, i, j = next_time, next_d, min(i + 1, n - 1), min(j + 1, m - 1)
    return total


@kernel()
def _trace(
    nodes: np.ndarray,
    came: np.ndarray,
    squared: np.ndarray,
    last: tuple[int, int, int],
    to_corner: bool,
    cap: float,
) -> np.ndarray:
    n, m = squared.shape
    i, j, side = last
    path = np.empty((3, n + m))
    start = i + j
    stop = n + m - 1 if to_corner else start + 1
    for k in range(start + 1, stop):
        row, column = (k - j, j) if side else (i, k - i)
        path[0, k], path[1, k], path[2, k] = row, column, min(np.sqrt(squared[row, column]), cap)
    while True:
        fraction = nodes[i, j, side, _FRACTION]
        path[0, start], path[1, start] = i + side * fraction, j + (1 - side) * fraction
        path[2, start] = nodes[i, j, side, _DISTANCE]
        if came[i, j, side] == _START:
            return path[:, start:stop]
        i, j, side, start = i - 1 + side, j - side, int(came[i, j, side]), start - 1
