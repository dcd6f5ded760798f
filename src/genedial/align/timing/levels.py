"""What would pull the map aside: other levels and amplitudes, and genes that are out of step."""

from dataclasses import replace

import numpy as np

from genedial.align.courses.pair import Pair
from genedial.align.path.grid import Warp
from genedial.align.timing.interruptions import own_times
from genedial.align.timing.lags import cubic

_CHANCE = 2.0  # times the squared difference of levels that noise gives
_SLIGHT = 0.02  # of the variance over time: coarse samples give levels no truer than this
_STRAY = 2.5  # times the typical misfit, at which a gene has half its weight
_LEAST_GAIN = 1.15
_FEWEST_TIMES = 4
_ROUNDS = 3


def on_one_level(pair: Pair) -> tuple[Pair, bool]:
    """Warp and level in turn, and then weigh down stray genes. Also whether levels were moved."""
    path, rounds = pair.warp(), 0
    while not pair.options.loop and rounds < _ROUNDS and (moved := _levelled(pair, path)):
        pair, path, rounds = moved, moved.warp(), rounds + 1
    differences = pair.a.at(path.time_a) - pair.b_at(path.time_b)
    misfit = differences.var(axis=0) / sum(each.noise for each in pair.variations)
    parts = pair.weights * pair.a.values.var(axis=0) + 1e-100
    typical = np.exp(np.average(np.log(misfit + 1e-9), weights=parts))
    weights = pair.weights / (1 + (misfit / (_STRAY * typical)) ** 4)
    return replace(pair, weights=weights), rounds > 0


def _levelled(pair: Pair, path: Warp) -> Pair | None:
    """The pair with b brought to a's levels and amplitude along a path; None if it is there.

    Levels that agree are left alone, as they help to place a course that only rises or falls.
    """
    a, b, mapped = pair.a, pair.b, own_times(pair, path)
    rows = np.flatnonzero((mapped >= b.time[0]) & (mapped <= b.time[-1]))
    if len(rows) < _FEWEST_TIMES:
        return None
    levels, sizes, chance = [], [], np.zeros(len(pair.weights))
    readings = np.eye(len(a))[rows], cubic(b.time, mapped[rows], None)
    for series, read, each in zip((a, b), readings, pair.variations, strict=True):
        mean, noise = read.mean(axis=0), pair.weights * each.noise
        levels.append(mean @ series.values)
        seen = pair.weights @ (read @ series.values).var(axis=0)
        sizes.append(seen - noise.sum() * read.var(axis=0).sum())
        chance += noise * (mean @ mean)
    gain = np.sqrt(sizes[0] / sizes[1]) if min(sizes) > 0 else 1.0
    usual = _CHANCE * (chance.sum() + 2 * np.linalg.norm(chance)) + _SLIGHT * max(sizes)
    if pair.weights @ (levels[0] - levels[1]) ** 2 <= usual and max(gain, 1 / gain) < _LEAST_GAIN:
        return None
    moved = b.scaled(gain)
    return replace(pair, b=replace(moved, values=moved.values + levels[0] - gain * levels[1]))
