"""Gaps and stalls: stretches of one series in which the other does not advance."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from genedial.align.courses.pair import Pair
from genedial.align.courses.series import Series
from genedial.align.path.grid import Warp
from genedial.align.timing.paths import Paths

_STALLED = 1 / 3  # of the usual pace
_FEWEST_STEPS = 3  # of a stall


class Interruption(NamedTuple):
    """From ``start`` to ``end`` of its own time, a series stalls or matches nothing."""

    series: str
    start: float
    end: float


def matched(series: Series, found: np.ndarray, period: float | None) -> np.ndarray:
    """Which times of a series have a point of the path within half a sample."""
    return np.isin(np.arange(len(series)), series.rows(found, period).round() % len(series))


def own_times(pair: Pair, path: Warp) -> np.ndarray:
    """The time in b that a path gives each time of a; NaN where it gives none."""
    covered = matched(pair.a, path.time_a, pair.options.loop)
    return np.where(covered, Paths.of([path], pair.options.loop).at(pair.a.time)[0], np.nan)


def gaps(pair: Pair, path: Warp) -> tuple[Interruption, ...]:
    """The runs of samples, between matched ones, that the path leaves out."""
    found = []
    for series, times in ((pair.a, path.time_a), (pair.b, path.time_b)):
        for i, j in _runs(~matched(series, times, pair.options.loop)):
            if pair.options.loop or (i > 0 and j < len(series)):
                found.append(Interruption(series.name, *series.time[[i, j - 1]].tolist()))
    return tuple(found)


def stalls(pair: Pair, paths: Paths, skipped: tuple[Interruption, ...]) -> tuple[Interruption, ...]:
    """The runs of steps over which the other series hardly moves, in 95% of the resamples too.

    The first of ``paths`` is that of all genes.
    """
    found = []
    for series, read in ((pair.a, paths), (pair.b, replace(paths, t=paths.u, u=paths.t))):
        name, source, target = series.name, read.t[read.path == 0], read.u[read.path == 0]
        time = series.time[(series.time >= source[0]) & (series.time <= source[-1])]
        if len(time) < 6 or pair.options.loop:
            continue
        maps = read.at(time)
        pace = np.diff(maps[0]) / np.diff(time)
        slow = _STALLED * min(np.ptp(target) / np.ptp(source), np.quantile(pace, 0.75))
        for i, j in _runs(pace < slow):
            # At either end of the path, waiting cannot be told from a shift.
            inner = j - i >= _FEWEST_STEPS and i > 0 and j < len(pace)
            named = (g.start <= time[j] and g.end >= time[i] for g in skipped if g.series == name)
            sure = np.quantile(maps[:, j] - maps[:, i], 0.95) < slow * (time[j] - time[i])
            if inner and sure and not any(named):
                found.append(Interruption(name, *time[[i, j]].tolist()))
    return tuple(found)


def pieces(pair: Pair, t: np.ndarray, u: np.ndarray, breaks: Iterable[Interruption]) -> np.ndarray:
    """For matched times, how many interruptions lie behind them; −1 beside one, or for NaN."""
    piece, inside = np.zeros(len(t), int), np.isnan(u)
    for name, start, end in () if pair.options.loop else breaks:
        series, time = (pair.a, t) if name == pair.a.name else (pair.b, u)
        piece += time > end
        # The sample beside a gap also takes the matches that the path fails to carry across it.
        reach = series.step * (1.01 if pair.options.gaps else 0.5)
        inside |= (time > start - reach) & (time < end + reach)
    return np.where(inside, -1, piece)


def _runs(mask: np.ndarray) -> np.ndarray:
    """The start and stop of each run of True."""
    return np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2)
