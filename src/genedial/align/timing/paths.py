"""Many paths at once, read as maps and summed up as lines."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from genedial.align.path.grid import Warp
from genedial.stats.groups import centred_by, means_by


@dataclass(frozen=True, eq=False)
class Paths:
    """The points of several paths, end to end: time in a, time in b, and whose point it is."""

    t: np.ndarray
    u: np.ndarray
    path: np.ndarray
    period: float | None

    @classmethod
    def of(cls, warps: Sequence[Warp], period: float | None) -> Self:
        t, u = (np.concatenate([getattr(w, name) for w in warps]) for name in ("time_a", "time_b"))
        return cls(t, u, np.repeat(np.arange(len(warps)), [len(w) for w in warps]), period)

    def at(self, times: np.ndarray, stretch: np.ndarray | float = 0.0) -> np.ndarray:
        """Paths × times: the matched time in b. Ties give their mean.

        Beyond its ends a path goes round its loop, or else runs on at ``stretch``.
        """
        t, u, path = self.t, self.u, self.path
        if self.period:
            laps = self.period * np.array([[-1], [0], [1]])
            t, u, path = (t + laps).ravel(), (u + laps).ravel(), np.tile(path, 3)
        # Each path gets a stretch of one long axis to itself, so one interpolation reads them all.
        origin, room = t.min(), 2 * np.ptp(t) or 1.0
        knots, first, group = np.unique(t - origin + room * path, True, True)
        edges = np.searchsorted(path[first], np.arange(path.max() + 2))
        inside = np.clip(times, t[first[edges[:-1]], None], t[first[edges[1:] - 1], None])
        wanted = inside - origin + room * np.arange(len(inside))[:, None]
        matched = np.interp(wanted, knots, np.bincount(group, u) / np.bincount(group))
        return matched + (times - inside) * np.reshape(stretch, (-1, 1))

    def lines(self, origin: float, piece: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each path's stretch, and its shift at ``origin``; NaN for one that hardly moves.

        The line is the reduced major axis, which treats the two series alike. Points with different
        numbers in ``piece`` share the slope alone, and a negative number leaves a point out.
        """
        kept = piece >= 0
        points = np.column_stack([self.t, self.u])[kept]
        path, count = self.path[kept], self.path[-1] + 1
        _, first, group = np.unique(path * (piece.max() + 1) + piece[kept], True, True)
        spread_t, spread_u = (np.bincount(path, x**2, count) for x in centred_by(points, group).T)
        moves = (spread_t > 1e-12 * self.t.var()) & (spread_u > 1e-12 * self.u.var())
        ratio = spread_u / np.where(moves, spread_t, np.nan)
        stretch = np.ones(count) if self.period else np.sqrt(ratio)
        centre = np.full((count, 2), np.nan)
        centre[path[first[::-1]]] = means_by(points, group)[::-1]  # of each path's first piece
        return stretch, centre[:, 1] - stretch * (centre[:, 0] - origin) - origin
