"""The cheapest path through a grid of distances, under each rule for its ends and gaps."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from genedial.align.options import Rules
from genedial.align.path.interpolative import interpolative_path
from genedial.align.path.simple import ENDS, overhangs, simple_path
from genedial.errors import InputError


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


class DistanceGrid(NamedTuple):
    """All that a path depends on: times, squared distances and squared lengths of segments."""

    t: np.ndarray
    u: np.ndarray
    squared: np.ndarray
    lengths: tuple[np.ndarray, np.ndarray] | None = None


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
    pinned = rules.for_map and rules.ends == "closed"
    return path.without_overhang(grid.t, grid.u) if pinned else path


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
        u = grid.u[columns] + laps * period
        yield DistanceGrid(grid.t, u, grid.squared.take(columns, 1), lengths)


def _search(grid: DistanceGrid, rules: Rules, price: float) -> Warp:
    t, u, ends = grid.t, grid.u, ENDS[rules.ends]
    cap = price if rules.gaps and price else math.inf
    limit = (rules.max_shift or math.inf) * (1 + 1e-9)  # a time right on the limit is within it
    if grid.lengths is not None:
        score, points = interpolative_path(
            (*grid,), ends, price, cap, limit, not rules.order_errors
        )
    else:
        cost = np.sqrt(grid.squared)
        if rules.gaps:
            np.minimum(cost, cap, out=cost)
        if rules.max_shift:
            cost[np.abs(u - t[:, None]) > limit] = np.inf
        score, points = simple_path(cost, t, u, ends, price)
    return Warp(points[0], points[1], points[2], score)
