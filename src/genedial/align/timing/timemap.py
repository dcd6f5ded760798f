"""The map from time in a to time in b, its bootstrap band, and the line that sums it up."""

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from genedial.align.courses.pair import Pair, matched_times, repeat
from genedial.align.path.warping import Warp, sample_noise
from genedial.parallel import Rng

_RESOLUTION = 0.05  # of a sampling step: straight lines between samples are no truer than this
_STALLED = 1 / 3  # of the usual pace


class Bounded(NamedTuple):
    """A value and its 95% interval."""

    value: float
    lower: float
    upper: float


UNKNOWN = Bounded(np.nan, np.nan, np.nan)


class Stall(NamedTuple):
    """A stretch of one series' own time in which it hardly advances against the other."""

    series: str
    start: float
    end: float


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
    """

    time_a: np.ndarray
    time_b: np.ndarray
    lower: np.ndarray
    upper: np.ndarray
    stretch: Bounded = UNKNOWN
    shift: Bounded = UNKNOWN
    departure: float = np.nan
    stalls: tuple[Stall, ...] = ()
    reason: str = "no match in the other series"

    @classmethod
    def blank(cls, time_a: np.ndarray, reason: str) -> "TimeMap":
        """A map with no values, and why."""
        nothing = np.full(len(time_a), np.nan)
        return cls(time_a, nothing, nothing, nothing, reason=reason)

    def line(self, time_a: np.ndarray) -> np.ndarray:
        """The times in b under the plain shift and stretch."""
        return self.time_a[0] + self.shift.value + self.stretch.value * (time_a - self.time_a[0])

    def to_frame(self) -> pd.DataFrame:
        """One row per time of a: ``time_a time_b lower upper status``."""
        columns = {name: getattr(self, name) for name in ("time_a", "time_b", "lower", "upper")}
        return pd.DataFrame(columns).assign(
            status=np.where(np.isnan(self.time_b), self.reason, "ok")
        )


def for_mapping(pair: Pair) -> tuple[Pair, tuple[float, float]]:
    """The pair under the rules that place times between samples, and its noise."""
    pair = pair.thinned().with_options(method="interpolative", midpoints=False, order_errors=False)
    return pair, sample_noise(pair.a.values, pair.b.values, pair.weights)


def matched_part(pair: Pair, noise: tuple[float, float], weights: np.ndarray | None = None) -> Warp:
    """The path, less what pinned ends force on it."""
    path = pair.warp(weights, noise)
    if pair.options.ends == "closed" and not pair.options.gaps:
        return path.without_overhang(pair.a.time, pair.b.time)
    return path


def read_off(pair: Pair, path: Warp, times: np.ndarray) -> np.ndarray:
    """The times in b that a path gives for these times of a."""
    if pair.options.ends != "cyclic":
        return matched_times(path.time_a, path.time_b, times)
    laps = pair.options.period * np.array([[-1], [0], [1]])
    return matched_times((path.time_a + laps).ravel(), (path.time_b + laps).ravel(), times)


def time_map(pair: Pair, resamples: int, rng: Rng, jobs: int) -> TimeMap:
    """The map, with intervals from resampling the genes."""
    times = pair.a.time
    pair, noise = for_mapping(pair)
    path = matched_part(pair, noise)
    line = _line(pair, path, times[0])
    if np.isnan(line).any():
        return TimeMap.blank(times, "too little overlap")
    rows = repeat(partial(_resampled, pair, noise, times), resamples, rng, jobs, "Resampling")
    stretches, shifts = rows[:, :2].T
    maps, *both_ways = np.split(rows[:, 2:], np.cumsum([len(times), len(pair.a)]), axis=1)
    mapped = read_off(pair, path, times)
    if pair.options.ends == "cyclic":  # a shift of half a period may come out either way round
        laps = pair.options.period * np.round((shifts - line[1]) / pair.options.period)
        maps, shifts = maps - laps[:, None], shifts - laps
    else:
        mapped[~_covered(pair, path, times)] = np.nan
    slack = _RESOLUTION * pair.b.step
    turn = 0.0 if pair.options.ends == "cyclic" else slack / np.ptp(path.time_a)
    stretch = Bounded(line[0], *_interval(line[0], stretches, turn))
    shift = Bounded(line[1], *_interval(line[1], shifts, slack))
    # A single point lacks the line's averaging over the errors of interpolation.
    lower, upper = _interval(mapped, maps, 3 * slack)
    straight = times[0] + shift.value + stretch.value * (times - times[0])
    departure = float(np.fmax.reduce(np.abs(mapped - straight)))
    stalls = _stalls(pair, path, both_ways)
    return TimeMap(times, mapped, lower, upper, stretch, shift, departure, stalls)


def _interval(value: np.ndarray, resamples: np.ndarray, slack: float) -> tuple:
    """The resamples' central 95%, widened to reach ``slack`` on each side of the value."""
    if np.isnan(resamples).mean() > 0.025:
        return np.nan, np.nan
    lower, upper = np.nanquantile(resamples, [0.025, 0.975], axis=0)
    return np.minimum(lower, value) - slack, np.maximum(upper, value) + slack


def _covered(pair: Pair, path: Warp, times: np.ndarray) -> np.ndarray:
    """Which times of a have a point of the path within half a sample."""
    own, samples = pair.a.time, np.arange(len(pair.a))
    wanted, found = np.interp(times, own, samples), np.interp(path.time_a, own, samples)
    return np.abs(wanted[:, None] - found).min(axis=1) <= 0.5


def _line(pair: Pair, path: Warp, origin: float) -> np.ndarray:
    """Stretch and shift of the reduced major axis, which treats the two series alike."""
    t, u = path.time_a, path.time_b
    if pair.options.ends == "cyclic":
        return np.array([1.0, np.mean(u - t)])
    if np.ptp(t) < np.diff(pair.a.time).min() / 2 or np.ptp(u) < np.diff(pair.b.time).min() / 2:
        return np.full(2, np.nan)
    stretch = u.std() / t.std()
    return np.array([stretch, u.mean() - stretch * (t.mean() - origin) - origin])


def _resampled(
    pair: Pair, noise: tuple[float, float], times: np.ndarray, generator: np.random.Generator
) -> np.ndarray:
    """The line, the map at ``times``, and the map from each series' own times to the other's."""
    genes = len(pair.weights)
    counts = np.bincount(generator.integers(genes, size=genes), minlength=genes)
    path = matched_part(pair, noise, pair.weights * counts)
    # Whole samples stray too, so the line also resamples the points: about one per sample.
    points = generator.integers(len(path), size=max(len(path) // 2, 6))
    t, u = path.time_a, path.time_b
    both_ways = matched_times(t, u, pair.a.time), matched_times(u, t, pair.b.time)
    line = _line(pair, path.take(points), times[0])
    return np.concatenate([line, read_off(pair, path, times), *both_ways])


def _stalls(pair: Pair, path: Warp, resampled: list[np.ndarray]) -> tuple[Stall, ...]:
    """Each series' longest run of steps, three or more, over which the other hardly moves."""
    if pair.options.gaps or pair.options.ends == "cyclic":
        return ()
    found = []
    t, u = path.time_a, path.time_b
    for series, source, target, maps in zip(
        (pair.a, pair.b), (t, u), (u, t), resampled, strict=True
    ):
        inside = (series.time >= source[0]) & (series.time <= source[-1])
        time, maps = series.time[inside], maps[:, inside]
        if len(time) < 6:
            continue
        pace = np.diff(matched_times(source, target, time)) / np.diff(time)
        slow = _STALLED * min(np.ptp(target) / np.ptp(source), np.quantile(pace, 0.75))
        edges = np.flatnonzero(np.diff(pace < slow, prepend=False, append=False)).reshape(-1, 2)
        # At either end of the path, waiting cannot be told from a shift.
        runs = [(i, j) for i, j in edges if j - i >= 3 and i > 0 and j < len(pace)]
        if runs:
            i, j = max(runs, key=lambda run: time[run[1]] - time[run[0]])
            if np.quantile(maps[:, j] - maps[:, i], 0.95) < slow * (time[j] - time[i]):
                found.append(Stall(series.name, time[i], time[j]))
    return tuple(found)
