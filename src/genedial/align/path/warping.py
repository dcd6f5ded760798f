"""From two arrays to their grid of distances and its path: the routine under every analysis."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from genedial.align.options import Rules
from genedial.align.path.distances import paired_distances, squared_distances
from genedial.align.path.grid import DistanceGrid, Warp, solve
from genedial.errors import InputError

# The most cells of a grid: about 1 GB of memory for either method.
MOST_CELLS = {"simple": 50_000_000, "interpolative": 12_000_000}
_MOST_CYCLIC_STEPS = 2e9
_SINGLE_PRECISION_FROM = 4_000_000  # cells × genes
_PLAIN = Rules()


def warp(
    a: ArrayLike,
    b: ArrayLike,
    time_a: ArrayLike | None = None,
    time_b: ArrayLike | None = None,
    *,
    weights: ArrayLike | None = None,
    **rules: Any,
) -> Warp:
    """The path and score of two arrays, with no band and no test.

    Parameters
    ----------
    a, b
        Times × genes, with the same genes in the same order. NaN is missing.
    time_a, time_b
        Strictly increasing times, in any one unit; by default 0, 1, 2, ….
    weights
        A weight per gene on its squared difference.
    **rules
        The fields of `Rules`: ``method``, ``ends``, ``gaps``, ``max_shift`` and the rest.

    Returns
    -------
    Warp

    References
    ----------
    Aach and Church (2001), Bioinformatics 17:495.

    Examples
    --------
    >>> genedial.align.warp([0, 1, 2], [0, 1, 1, 2]).time_a.tolist()
    [0.0, 1.0, 1.0, 2.0]
    """
    (x, t), (y, u) = _checked(a, time_a), _checked(b, time_b)
    if x.shape[1] != y.shape[1]:
        raise InputError(f"The series must share their genes, not {x.shape[1]} and {y.shape[1]}.")
    checked = np.ones(x.shape[1]) if weights is None else check_weights(weights, x.shape[1])
    return find_path(x, y, t, u, checked, Rules(**rules) if rules else _PLAIN)


def check_weights(weights: ArrayLike, genes: int) -> np.ndarray:
    """The weights as an array, if they are fit to be weights."""
    array = np.asarray(weights, float)
    if array.shape != (genes,) or not (np.isfinite(array) & (array >= 0)).all() or not array.any():
        raise InputError("Each gene's weight must be a number, 0 or more, and not all can be 0.")
    return array


def _checked(values: ArrayLike, times: ArrayLike | None) -> tuple[np.ndarray, np.ndarray]:
    array = np.ascontiguousarray(values, float)
    array = array[:, None] if array.ndim == 1 else array
    if array.ndim != 2 or len(array) < 2 or not array.size:
        raise InputError("A series is an array of times × genes, with at least two times.")
    time = np.arange(float(len(array))) if times is None else np.array(times, float)
    ordered = time.shape == (len(array),) and (time[1:] > time[:-1]).all()
    if not (ordered and math.isfinite(time[-1] - time[0])):
        raise InputError("A series needs one time per row, in strictly increasing order.")
    return array, time


def find_path(
    a: np.ndarray, b: np.ndarray, t: np.ndarray, u: np.ndarray, weights: np.ndarray, rules: Rules
) -> Warp:
    """`warp`, for sound arrays."""
    noise_a, noise_b = sample_noise(a, b, weights, rules)
    (a, t), (b, u) = extended(a, t, rules), extended(b, u, rules)
    _check_size(len(a), len(b), rules)
    if rules.method == "interpolative":
        lengths = _lengths(a, weights, noise_a), _lengths(b, weights, noise_b)
        return solve(DistanceGrid(t, u, squared_distances(a, b, weights), lengths), rules)
    if len(a) * b.size < _SINGLE_PRECISION_FROM or rules.ends != "closed" or rules.gaps:
        return solve(DistanceGrid(t, u, squared_distances(a, b, weights)), rules)
    # Single precision finds the path in half the time; its points are then measured in full.
    path = solve(DistanceGrid(t, u, squared_distances(a, b, weights, np.float32)), rules)
    rows, columns = np.searchsorted(t, path.time_a), np.searchsorted(u, path.time_b)
    distance = np.sqrt(paired_distances(a, b, rows, columns, weights))
    return replace(path, distance=distance, score=float(np.trapezoid(distance, path.time)))


def sample_noise(a: np.ndarray, b: np.ndarray, weights: np.ndarray, rules: Rules) -> tuple:
    """The squared norm of one sample's noise in each series; 0 for the paper's own methods.

    Averaging two samples halves their noise, which pulls interpolated points to the middle of
    segments. A smooth course fills few dimensions, so a low eigenvalue measures the noise alone.
    """
    if rules.method == "simple" or (rules.ends == "closed" and not rules.for_map):
        return 0.0, 0.0

    def low_eigenvalue(values: np.ndarray) -> float:
        if len(values) < 4:
            return 0.0
        squared = squared_distances(values, values, weights)
        squared -= squared.mean(axis=0)
        gram = (squared.mean(axis=1, keepdims=True) - squared) / 2
        return max(np.linalg.eigvalsh(gram)[(len(values) - 1) // 3], 0.0)

    a, b = (np.ascontiguousarray(x[:: -(-len(x) // 100)]) for x in (a, b))
    noise_a, noise_b = low_eigenvalue(a), low_eigenvalue(b)
    closest = squared_distances(a, b, weights).min()  # holds the noise of both
    share = closest / (noise_a + noise_b) if noise_a + noise_b > closest else 1.0
    return noise_a * share, noise_b * share


def _lengths(values: np.ndarray, weights: np.ndarray, noise: float) -> np.ndarray:
    rows = np.arange(len(values) - 1)
    return np.maximum(paired_distances(values, values, rows, rows + 1, weights) - 2 * noise, 0)


def extended(values: np.ndarray, time: np.ndarray, rules: Rules) -> tuple[np.ndarray, np.ndarray]:
    """The series with the point that closes its loop, and its midpoints, as the rules ask."""
    if rules.ends == "cyclic":
        if time[-1] - time[0] >= rules.period:
            raise InputError(f"With cyclic ends the times must span under {rules.period:g}.")
        values, time = np.vstack([values, values[:1]]), np.append(time, time[0] + rules.period)
    if rules.midpoints:
        doubled = np.repeat(values, 2, axis=0), np.repeat(time, 2)
        values, time = ((x[:-1] + x[1:]) / 2 for x in doubled)
    return values, time


def _check_size(n: int, m: int, rules: Rules) -> None:
    most = MOST_CELLS[rules.method]
    if rules.ends == "cyclic":  # every start in b is tried
        most = min(most // 2, int(_MOST_CYCLIC_STEPS / m))
    if n * m > most:
        raise InputError(
            f"A grid of {n:,} × {m:,} times is too large: the limit here is {most:,} cells. "
            "Average neighbouring samples with `bins=`."
        )
