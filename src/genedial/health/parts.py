"""Whether to read a group as one clock or as two."""

from dataclasses import replace

import numpy as np

from genedial.health import mixture
from genedial.health.clock import GroupClock
from genedial.health.one_hour import fills_a_gap
from genedial.health.panel import ClockGenes
from genedial.health.verdict import (
    DISRUPTED,
    HEALTHY,
    LEAST_HEALTHY,
    NO_POWER,
    OK,
    ONE_HOUR,
    UNDETERMINED,
    WEAK,
    Verdict,
    judge,
)

_APART = 0.25  # log2, between two groups' levels
_MANY, _LEAST_MANY = 0.4, 12  # of a group, and in all

Parts = list[tuple[GroupClock, Verdict]]


def find_parts(panel: ClockGenes, controls: GroupClock | None, seed: int) -> Parts:
    """The group as one clock; or as two, the stronger first, if that changes what is called."""
    clock, verdict = _judged(GroupClock.of(panel, seed), controls)
    doubtful = []
    for side in mixture.divisions(clock):
        parts = [_judged(GroupClock.of(panel.take(rows), seed), controls) for rows in (side, ~side)]
        parts.sort(key=lambda part: -np.nan_to_num(part[1].amplitude[0]))
        (strong, first), (weak, second) = parts
        if first.call == UNDETERMINED or first.call == second.call == verdict.call:
            continue
        if second.call == HEALTHY or first.call == DISRUPTED:
            return parts
        if shown := _weaker(weak, second, strong, controls):
            if second.call == DISRUPTED:
                return [parts[0], (weak, shown)]
            doubtful.append([parts[0], (weak, shown)])  # another cut may be cleaner
    return doubtful[0] if doubtful else [(clock, verdict)]


def _weaker(
    weak: GroupClock, verdict: Verdict, strong: GroupClock, controls: GroupClock | None
) -> Verdict | None:
    """The verdict on a part beside a healthy one; None if it may be a few hours of the same day."""
    within = judge(weak, strong)
    few = len(weak.panel) < _MANY * (len(weak.panel) + len(strong.panel))
    if few and not weak.usual.round_the_day and fills_a_gap(weak, strong):
        within = replace(within, call=UNDETERMINED, status=ONE_HOUR)
        if verdict.call != DISRUPTED:
            return None
    if controls and verdict.anchored:
        # On other levels than the controls', only the rest of the group shows how an hour looks.
        if within.status == ONE_HOUR and np.std(strong.ring.level - controls.ring.level) > _APART:
            doubted = replace(verdict, call=UNDETERMINED, status=ONE_HOUR)
            return doubted if verdict.call == DISRUPTED else _if_many(weak, verdict, strong)
        low = verdict.status == NO_POWER and verdict.amplitude[0] < LEAST_HEALTHY
        return verdict if low or DISRUPTED in (verdict.call, within.call) else None
    if within.call == DISRUPTED:
        return verdict if verdict.status == WEAK else replace(verdict, call=DISRUPTED, status=OK)
    if not within.amplitude[0] < LEAST_HEALTHY:
        return None
    return verdict if weak.usual.round_the_day else _if_many(weak, verdict, strong)


def _if_many(weak: GroupClock, verdict: Verdict, strong: GroupClock) -> Verdict | None:
    """So many untimed samples of one seeming hour are not shown to tick by the rest."""
    many = len(weak.panel) >= max(_MANY * (len(weak.panel) + len(strong.panel)), _LEAST_MANY)
    doubted = replace(verdict, call=UNDETERMINED, status=ONE_HOUR)
    return doubted if many and weak.panel.timed.mean() <= 0.5 else None


def _judged(clock: GroupClock, controls: GroupClock | None) -> tuple[GroupClock, Verdict]:
    verdict = judge(clock, controls)
    if verdict.out_of_step:
        clock = GroupClock.of(clock.panel, clock.seed, use_times=False)
    return clock, verdict
