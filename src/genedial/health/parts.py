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

Part = tuple[GroupClock, Verdict]
Parts = list[Part]


def find_parts(panel: ClockGenes, controls: GroupClock | None, seed: int) -> Parts:
    """The group as one clock; or as two, the stronger first, if that changes what is called."""
    clock, verdict = _judged(panel, controls, seed)
    unclear = []
    for side in mixture.divisions(clock):
        parts = [_judged(panel.take(rows), controls, seed) for rows in (side, ~side)]
        parts.sort(key=lambda part: -np.nan_to_num(part[1].amplitude[0]))
        (strong, first), (weak, second) = parts
        if first.call == UNDETERMINED or first.call == second.call == verdict.call:
            continue
        if second.call == HEALTHY or first.call == DISRUPTED:
            return parts
        if shown := _weaker(parts[1], strong, controls):
            if second.call == DISRUPTED:
                return [parts[0], (weak, shown)]
            unclear.append([parts[0], (weak, shown)])  # another cut may be cleaner
    return unclear[0] if unclear else [(clock, verdict)]


def _weaker(part: Part, strong: GroupClock, controls: GroupClock | None) -> Verdict | None:
    """The verdict on a part beside a healthy one; None if it may be a few hours of the same day."""
    (weak, verdict), within = part, judge(part[0], strong)
    few = len(weak.panel) < _MANY * (len(weak.panel) + len(strong.panel))
    # So many untimed samples of one seeming hour are not shown to tick by the rest.
    many = not few and len(weak.panel) >= _LEAST_MANY and weak.panel.timed.mean() <= 0.5
    if_many = verdict.withheld(ONE_HOUR) if many else None
    if few and not weak.usual.round_the_day and fills_a_gap(weak, strong):
        within = within.withheld(ONE_HOUR)
        if verdict.call != DISRUPTED:
            return None
    if controls and verdict.anchored:
        # On other levels than the controls', only the rest of the group shows how an hour looks.
        if within.status == ONE_HOUR and np.std(strong.ring.level - controls.ring.level) > _APART:
            return verdict.withheld(ONE_HOUR) if verdict.call == DISRUPTED else if_many
        low = verdict.status == NO_POWER and verdict.amplitude[0] < LEAST_HEALTHY
        return verdict if low or DISRUPTED in (verdict.call, within.call) else None
    if within.call == DISRUPTED:
        return verdict if verdict.status == WEAK else replace(verdict, call=DISRUPTED, status=OK)
    if not within.amplitude[0] < LEAST_HEALTHY:
        return None
    return verdict if weak.usual.round_the_day else if_many


def _judged(panel: ClockGenes, controls: GroupClock | None, seed: int) -> Part:
    verdict = judge(clock := GroupClock(panel, seed), controls)
    return GroupClock(panel, seed, use_times=False) if verdict.out_of_step else clock, verdict
