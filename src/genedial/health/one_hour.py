"""Whether an untimed group that hardly varies could be working clocks, all caught at one hour.

Here alone do levels count, and they can only withhold a call.
"""

from dataclasses import replace

import numpy as np

from genedial import circular
from genedial.cycle.grid import GRID
from genedial.health.clock import GroupClock
from genedial.stats.harmonic import least_squares

_GAINS = (0.7, 0.85, 1.0, 1.2)  # the mean of a few hours lies a little inside the ring
_ENOUGH_GENES = 16
_JOINED = 40
_UNSEEN = 4 / 24  # so far from any healthy sample, the ring's own error equals the noise
_ON_RING, _GAP = 0.7, 7.5 / 24
_MOST_EXCESS = 2.6  # the mean's misfit may exceed 1 by this, over the root of the number of genes
_MOST_WITHIN = 1.5  # of the samples: as a ratio to the healthy ones'


def at_one_hour(clock: GroupClock, healthy: GroupClock) -> bool:
    """Whether the group's mean lies on the healthy ring, and its samples vary only along it."""
    ring, panel = healthy.ring, clock.usual
    moved = (replace(ring, level=panel.level - point) for point in ring.points[::8])
    least = min(each.misfit(panel).min(axis=1).mean() for each in moved)  # at the best hour
    within = np.sqrt(least / ring.misfit(healthy.usual).min(axis=1).mean())
    return within < _MOST_WITHIN and _mean_on_ring(clock, healthy)


def fills_a_gap(clock: GroupClock, rest: GroupClock) -> bool:
    """Whether a part of a group lies just where the rest of it has no samples."""
    place = rest.ring.places(clock.usual.level - rest.ring.level)
    others = rest.ring.places(rest.usual.values - rest.ring.level)
    turns = np.angle(others / place) / (2 * np.pi) % 1
    return bool(abs(place) > _ON_RING and 1 - np.ptp(turns) > _GAP)


def _mean_on_ring(clock: GroupClock, healthy: GroupClock) -> bool:
    """Rather than off it or at its centre. Clock genes may stray as far as genes at large do."""
    gap = clock.usual.level - healthy.ring.level
    points, variance = healthy.ring.points, healthy.ring.variance
    own, others = clock.usual.others, healthy.usual.others.astype(float)
    seen = healthy.ring.best_phase(healthy.usual)
    if clock.panel.unchosen:
        gaps = own.mean(axis=0) - others.mean(axis=0)
        variance = variance + (1.48 * np.median(np.abs(gaps - np.median(gaps)))) ** 2
    elif len(gap) < _ENOUGH_GENES < others.shape[1]:
        # A few genes fit some hour by chance, so those that best follow the ring must fit it too.
        terms = np.column_stack([np.ones(len(seen)), circular.to_unit(seen, 1.0)])
        fit = least_squares(terms, others, ridge=0.01)
        noise = (others - terms @ fit).var(axis=0) + variance.min() / 4
        best = np.argsort(-(terms @ fit).var(axis=0) / noise)[:_JOINED]
        gap = np.append(gap, own[:, best].mean(axis=0) - fit[0, best])
        points = np.hstack([points, circular.to_unit(GRID, 1.0) @ fit[1:, best]])
        variance = np.append(variance, noise[best])
    residuals = gap - np.vstack([0 * gap, *(gain * points for gain in _GAINS)])
    residuals -= residuals.mean(axis=1, keepdims=True)
    misfits = np.sqrt((residuals**2 / variance).mean(axis=1))
    unseen = circular.distance(GRID[:, None], np.unique(seen), 1.0).min(axis=1) / _UNSEEN
    least = (misfits[1:].reshape(len(_GAINS), -1) / np.hypot(1, unseen)).min()
    return bool(least < min(1 + _MOST_EXCESS / np.sqrt(len(gap)), np.hypot(misfits[0], 1)))
