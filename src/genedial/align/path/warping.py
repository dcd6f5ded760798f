"""The path and score of two arrays: the one routine under every analysis."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from genedial.align.options import Rules
from genedial.align.path.distances import paired_distances, squared_distances
from genedial.align.path.interpolative import interpolative_path
from genedial.align.path.simple import CLOSED, LOCAL, LOOP, OPEN, overhangs, simple_path
from genedial.errors import InputError

# The most cells of a grid: about 1 GB of memory for either method.
MOST_CELLS = {"simple": 50_000_000, "interpolative": 12_000_000}
_MOST_CYCLIC_STEPS = 2e9
_SINGLE_PRECISION_FROM = 4_000_000  # cells × genes
ENDS = {"closed": CLOSED, "open": OPEN, "local": LOCAL, "cyclic": LOOP}
_PLAIN = Rules()


class NoPath(InputError):
    """The limit on the shift leaves no way through the grid."""


@dataclass(frozen=True, eq=False)
class Warp:
    """The cheapest path through the grid of two series.

    Attributes
    ----------
    time_a, time_b
        The matched times. With cyclic ends ``time_b`` runs on past the period, so that
        ``time_b − time_a`` is the shift.
    distance
        The distance between the two series at each point.
    score
        The integral of the distance over aligned time, plus any charge for unmatched time.
    """

    time_a: np.ndarray
    time_b: np.ndarray
    distance: np.ndarray
    score: float

    def __len__(self) -> int:
        return len(self.distance)

    @property
    def time(self) -> np.ndarray:
        """The aligned time: halfway between the two."""
        return (self.time_a + self.time_b) / 2

    @property
    def mean_distance(self) -> float:
        """The distance, averaged over the aligned time."""
        duration = self.time[-1] - self.time[0]
        if duration <= 0:
            return float(self.distance.mean())
        return float(np.trapezoid(self.distance, self.time) / duration)

    def to_frame(self) -> pd.DataFrame:
        """One row per point: ``time_a time_b time distance``."""
        names = ("time_a", "time_b", "time", "distance")
        return pd.DataFrame({name: getattr(self, name) for name in names})

    def take(self, points: np.ndarray | slice) -> Self:
        """Some of the points, under the same score."""
        kept = self.time_a[points], self.time_b[points], self.distance[points]
        return type(self)(*kept, self.score)

    def without_overhang(self, t: np.ndarray, u: np.ndarray) -> Self:
        """The path less the run at each end where one series only waits for the other."""
        first, last = overhangs(self.time_a, self.time_b, t, u)
        return self.take(slice(min(first, len(self) - last - 1), len(self) - last))


@dataclass(frozen=True, eq=False)
class DistanceGrid:
    """All that a path depends on: times, squared distances and squared lengths of segments."""

    t: np.ndarray
    u: np.ndarray
    squared: np.ndarray
    lengths: tuple[np.ndarray, np.ndarray] | None = None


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
    checked = None if weights is None else check_weights(weights, x.shape[1])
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
    a: np.ndarray,
    b: np.ndarray,
    t: np.ndarray,
    u: np.ndarray,
    weights: np.ndarray | None,
    rules: Rules,
    denoised: bool = False,
) -> Warp:
    """`warp`, for sound arrays. ``denoised`` applies `sample_noise` with closed ends too."""
    noise_a = noise_b = 0.0
    if rules.method == "interpolative" and (denoised or rules.ends != "closed"):
        noise_a, noise_b = sample_noise(a, b, weights)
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


def sample_noise(a: np.ndarray, b: np.ndarray, weights: np.ndarray | None) -> tuple[float, float]:
    """The squared norm of one sample's noise in each series.

    Averaging two samples halves their noise, which resamples interpolated points to the middle of
    segments. A smooth course fills few dimensions, so a low eigenvalue measures the noise alone.
    """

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


def _lengths(values: np.ndarray, weights: np.ndarray | None, noise: float) -> np.ndarray:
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


def solve(grid: DistanceGrid, rules: Rules) -> Warp:
    """The cheapest path that the rules allow; interpolative if the grid has lengths."""
    free = rules.ends in ("open", "local")
    price = (rules.gap_cost or default_price(grid.squared)) if free or rules.gaps else 0.0
    if rules.ends == "cyclic":
        path = min((_search(g, rules, price) for g in _turns(grid)), key=lambda p: p.score)
        path = path.take(slice(-1))  # the last point is the first again
    else:
        path = _search(grid, rules, price)
    if path.score == math.inf:
        raise NoPath(
            f'No path keeps within a shift of {rules.max_shift:g}; raise it, or use `ends="open"`.'
        )
    if free:
        path = path.without_overhang(grid.t, grid.u)
    if rules.gaps and price:
        path = path.take(path.distance < price)
        if not len(path):
            raise NoPath(f"No two samples are closer than the gap cost, {price:.3g}; raise it.")
    return path


def default_price(squared: np.ndarray) -> Any:
    """Per grid, the charge for unmatched time: halfway from a close match to a typical pair."""
    nearest = np.sort(np.concatenate([squared.min(axis=-2), squared.min(axis=-1)], axis=-1))
    close = nearest[..., nearest.shape[-1] // 4]
    return (np.sqrt(close) + np.sqrt(squared.mean(axis=(-2, -1)))) / 2


def _turns(grid: DistanceGrid) -> Iterator[DistanceGrid]:
    """The grid of a loop, cut open at each sample of b, with the shift within half a period."""
    m, period = len(grid.u) - 1, grid.u[-1] - grid.u[0]
    for start in range(m):
        # An interpolative path ends on the segment where it began, which takes one more column.
        laps, columns = np.divmod(start + np.arange(m + 1 + (grid.lengths is not None)), m)
        laps -= math.ceil((grid.u[start] - grid.t[0]) / period - 0.5)
        lengths = grid.lengths and (grid.lengths[0], grid.lengths[1][columns[:-1]])
        yield DistanceGrid(
            grid.t, grid.u[columns] + laps * period, grid.squared.take(columns, 1), lengths
        )


def _search(grid: DistanceGrid, rules: Rules, price: float) -> Warp:
    t, u, ends = grid.t, grid.u, ENDS[rules.ends]
    cap = price if rules.gaps and price else math.inf
    limit = (rules.max_shift or math.inf) * (1 + 1e-9)  # a time right on the limit is within it
    if grid.lengths is not None:
        score, points = interpolative_path(
            grid.squared, grid.lengths, t, u, ends, price, cap, limit, not rules.order_errors
        )
    else:
        cost = np.sqrt(grid.squared)
        if rules.gaps:
            np.minimum(cost, cap, out=cost)
        if rules.max_shift:
            cost[np.abs(u - t[:, None]) > limit] = np.inf
        score, points = simple_path(cost, t, u, ends, price)
    return Warp(points[0], points[1], points[2], score)
