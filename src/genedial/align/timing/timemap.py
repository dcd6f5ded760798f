"""The map from time in a to time in b, its bootstrap band, and the line that sums it up."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from genedial.align.courses.blocks import GeneBlocks
from genedial.align.courses.pair import Pair
from genedial.align.options import LEVEL
from genedial.align.path.grid import NoPath
from genedial.align.timing import interruptions
from genedial.align.timing.interruptions import Interruption, own_times, pieces
from genedial.align.timing.levels import on_one_level
from genedial.align.timing.paths import Paths
from genedial.align.timing.scatter import RESOLUTION, Scatter, scatter

_WIDEST_STRETCH = 3.0  # the upper end of its interval over the lower
_MOST_SERIAL = 0.5  # a map whose departures correlate more is bent, and its line only an average


class Bounded(NamedTuple):
    """A value and its 95% interval."""

    value: float
    lower: float
    upper: float


UNKNOWN = Bounded(np.nan, np.nan, np.nan)


@dataclass(frozen=True, eq=False)
class TimeMap:
    """When b reaches the state that a has at each of its times.

    Attributes
    ----------
    time_a, time_b, lower, upper
        The map and its 95% band; NaN where a's time has no match.
    stretch
        How much of b's time one unit of a's takes: above 1, b is slower.
    shift
        How much later b reaches a's first state.
    departure
        The map's furthest distance from that line, in b's time.
    stalls, gaps
        Where a series waits, and where it matches nothing. The line leaves these out.
    p_warp
        Whether the map beats a plain shift and stretch; NaN where that cannot be tested.
    scatter_of
        What the intervals allow for besides genes: ``subjects``, ``replicates`` or ``samples``.
    """

    time_a: np.ndarray
    time_b: np.ndarray
    lower: np.ndarray
    upper: np.ndarray
    stretch: Bounded = UNKNOWN
    shift: Bounded = UNKNOWN
    departure: float = np.nan
    stalls: tuple[Interruption, ...] = ()
    gaps: tuple[Interruption, ...] = ()
    p_warp: float = np.nan
    scatter_of: str = ""
    reason: str = "no match in the other series"

    def line(self, time_a: np.ndarray) -> np.ndarray:
        """The times in b under the plain shift and stretch."""
        return self.time_a[0] + self.shift.value + self.stretch.value * (time_a - self.time_a[0])

    def to_frame(self) -> pd.DataFrame:
        """One row per time of a: ``time_a time_b lower upper status``."""
        columns = {name: getattr(self, name) for name in ("time_a", "time_b", "lower", "upper")}
        status = np.where(np.isnan(self.time_b), self.reason, "ok")
        return pd.DataFrame(columns).assign(status=status)


def time_map(pair: Pair, times: np.ndarray) -> TimeMap | None:
    """The map at these times, from a pair that is `for_timing`; None if it would say nothing.

    Its intervals join two errors: that of resampled genes, and the scatter of whole samples.
    """
    loop, a, generator = pair.options.loop, pair.a, np.random.default_rng(pair.options.rng)
    try:
        pair, moved = on_one_level(pair)
        warps = GeneBlocks(pair, generator).bootstrap(generator, pair.options.resamples)
    except NoPath:
        return None
    paths, own = Paths.of(warps, loop), own_times(pair, warps[0])
    gaps = interruptions.gaps(pair, warps[0]) if pair.options.gaps else ()
    # Odd samples look like a stall too, and one could have been found at any time.
    for stalls in (interruptions.stalls(pair, paths, gaps), ()):
        piece = pieces(pair, a.time, own, gaps + stalls)
        noise = scatter(pair, own, piece, moved)
        if not stalls or noise.p_warp <= LEVEL / (len(a) + len(pair.b)):
            break
    stretches, shifts = paths.lines(times[0], pieces(pair, paths.t, paths.u, gaps + stalls))
    if np.isnan(stretches).mean() > 0.025 or np.isnan(stretches[0]) or (piece >= 0).sum() < 2:
        return None
    maps = paths.at(times, stretches)
    if loop:  # a shift of half a period may come out either way round
        laps = loop * np.round((shifts - shifts[0]) / loop)
        maps, shifts = maps - laps[:, None], shifts - laps

    of_line, departure = _about_line(a.time - times[0], own - a.time, piece, noise, loop)
    slack = RESOLUTION * pair.b.step
    turn = (0.0, 0.0) if loop else (of_line[-1], slack / np.ptp(warps[0].time_a))
    stretch = Bounded(*map(float, _bounded(stretches, *turn)))
    shift = Bounded(*map(float, _bounded(shifts, of_line[0], slack)))
    placed = not loop or shift.upper - shift.lower < loop / 2
    if not (placed and 0 < stretch.upper < _WIDEST_STRETCH * stretch.lower):
        return None
    # A single point lacks the line's averaging over the errors of interpolation.
    band = _bounded(maps, np.interp(times, a.time, np.linalg.norm(noise.errors, axis=0)), 3 * slack)
    mapped, lower, upper = np.where(np.interp(times, a.time, ~np.isnan(own)) >= 0.5, band, np.nan)
    found = (stretch, shift, departure, stalls, gaps, noise.p_warp, noise.source)
    return TimeMap(times, mapped, lower, upper, *found)


def _about_line(
    time: np.ndarray, lag: np.ndarray, piece: np.ndarray, noise: Scatter, period: float | None
) -> tuple[np.ndarray, float]:
    """The samples' part of the half widths of shift and stretch, and the largest departure.

    A line through a map that strays from it is no surer than that, whatever the replicates say.
    """
    kept = piece >= 0
    terms = (piece[kept, None] == np.unique(piece[kept])).astype(float)
    terms = terms if period else np.column_stack([terms, time[kept]])
    solver, freedom = np.linalg.pinv(terms), len(terms) - terms.shape[1]
    left = lag[kept] - terms @ solver @ lag[kept]
    strays = stdtrit(freedom, 0.975) * np.sqrt(left @ left / freedom) if freedom > 2 else 0.0
    # Neighbours that stray together count as fewer. The fit lowers their correlation by its terms.
    serial = left[1:] @ left[:-1] / (left @ left + 1e-100) + 1 - freedom / len(left)
    strays *= np.sqrt(2 / (1 - np.clip(serial, 0, _MOST_SERIAL)) - 1)
    of_noise = np.linalg.norm(noise.errors[:, kept] @ solver.T, axis=0)
    return np.maximum(of_noise, strays * np.linalg.norm(solver, axis=1)), float(np.abs(left).max())


def _bounded(values: np.ndarray, of_samples: np.ndarray | float, slack: float) -> tuple:
    """The first row, and its interval from the other rows, the samples' error and the slack."""
    resampled = values[1:][~np.isnan(values[1:].reshape(len(values) - 1, -1)).any(axis=1)]
    lower, upper = np.quantile(resampled, [0.025, 0.975], axis=0) - values[0]
    below, above = np.sqrt(np.maximum([-lower, upper], 0) ** 2 + of_samples**2 + slack**2)
    return values[0], values[0] - below, values[0] + above
