"""Simple warping: the cheapest path from sample to sample (Aach and Church 2001)."""

import numpy as np

from genedial.compiled import kernel

CLOSED, OPEN, LOCAL, LOOP = range(4)
ENDS = {"closed": CLOSED, "open": OPEN, "local": LOCAL, "cyclic": LOOP}
_START, _BOTH, _ONLY_A, _ONLY_B = range(4)


@kernel()
def is_free(ends: int, on_border: bool) -> bool:
    """Whether a path may start or stop at a point, and pay for the time that it leaves out."""
    return ends == LOCAL or (ends == OPEN and on_border)


@kernel()
def simple_path(
    distance: np.ndarray, t: np.ndarray, u: np.ndarray, ends: int, price: float
) -> tuple[float, np.ndarray]:
    """The score and the path, as rows of times in a, times in b and distances.

    A step costs ½(Δt + Δu) · ½(d + d′). Time before a free start or after a free stop costs as
    if its distance were ``price``.
    """
    n, m = distance.shape
    moves = np.empty((n, m), np.uint8)
    above, here = np.full(m, np.inf), np.full(m, np.inf)  # totals, times four
    best, last_i, last_j = np.inf, n - 1, m - 1
    for i in range(n):
        above, here = here, above
        before = max(i - 1, 0)
        dt = t[i] - t[before]
        for j in range(m):
            d = distance[i, j]
            total, move = np.inf, _START
            if i == j == 0 or is_free(ends, i == 0 or j == 0):
                total = 2 * price * (t[i] - t[0] + u[j] - u[0]) if d < np.inf else d
            if i and j:
                step = above[j - 1] + (dt + u[j] - u[j - 1]) * (distance[before, j - 1] + d)
                if step <= total:
                    total, move = step, _BOTH
            if i:
                step = above[j] + dt * (distance[before, j] + d)
                if step < total:
                    total, move = step, _ONLY_A
            if j:
                step = here[j - 1] + (u[j] - u[j - 1]) * (distance[i, j - 1] + d)
                if step < total:
                    total, move = step, _ONLY_B
            here[j], moves[i, j] = total, move
            if (i == n - 1 and j == m - 1) or is_free(ends, i == n - 1 or j == m - 1):
                total += 2 * price * (t[-1] - t[i] + u[-1] - u[j])
                if total <= best:
                    best, last_i, last_j = total, i, j
    return best / 4, _trace(moves, distance, t, u, last_i, last_j)


@kernel()
def simple_scores(
    distances: np.ndarray, t: np.ndarray, u: np.ndarray, ends: int, prices: np.ndarray
) -> np.ndarray:
    """The score of each grid of a stack. For a loop, ``u`` and the grids go round b twice."""
    scores, m = np.full(len(distances), np.inf), (len(u) + 1) // 2 if ends == LOOP else len(u)
    for k in range(len(distances)):
        for start in range(max(len(u) - m, 1)):
            grid, times = distances[k, :, start : start + m].copy(), u[start : start + m]
            scores[k] = min(scores[k], simple_path(grid, t, times, ends, prices[k])[0])
    return scores


@kernel()
def overhangs(
    time_a: np.ndarray, time_b: np.ndarray, t: np.ndarray, u: np.ndarray
) -> tuple[int, int]:
    """From each end of a path, the last point before both series have moved by half a sample."""
    count, first, last = len(time_a), 0, 0
    moved_a = np.interp(time_a, t, np.arange(len(t)))
    moved_b = np.interp(time_b, u, np.arange(len(u)))
    for k in range(count):
        if min(moved_a[k] - moved_a[0], moved_b[k] - moved_b[0]) < 0.5:
            first = k
        if min(moved_a[-1] - moved_a[-1 - k], moved_b[-1] - moved_b[-1 - k]) < 0.5:
            last = k
    return first, last


@kernel()
def _trace(
    moves: np.ndarray, distance: np.ndarray, t: np.ndarray, u: np.ndarray, i: int, j: int
) -> np.ndarray:
    path = np.empty((3, i + j + 1))
    k = i + j
    while True:
        path[0, k], path[1, k], path[2, k] = t[i], u[j], distance[i, j]
        move = moves[i, j]
        if move == _START:
            return path[:, k:]
        i, j, k = i - (move != _ONLY_B), j - (move != _ONLY_A), k - 1
