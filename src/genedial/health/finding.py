"""All that is found in one group: its call, its samples' calls, and its share of broken clocks."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from genedial.cycle.grid import tempered
from genedial.health import mixture
from genedial.health.clock import GroupClock
from genedial.health.panel import Panel
from genedial.health.ring import Ring
from genedial.health.samples import SHARES, distances, judge_samples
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

MIXED = "holds both working and broken clocks"
_APART = 0.25  # log2, between two groups' levels
_FEW = 0.2  # a healthy group has a smaller share of broken clocks

Parts = list[tuple[GroupClock, Verdict]]


@dataclass(frozen=True)
class Finding:
    """One group against its reference.

    Attributes
    ----------
    healthy
        The ring of the reference.
    samples
        A row per sample, indexed by its row in the data set. Its ``place`` in the plane of the
        healthy ring is a complex number.
    share
        The posterior of the share of broken clocks, on ``SHARES``; NaN if it cannot be told.
    """

    panel: Panel
    verdict: Verdict
    healthy: Ring
    samples: pd.DataFrame
    share: np.ndarray


def find_parts(panel: Panel, controls: GroupClock | None, seed: int) -> Parts:
    """The group as one clock; or as two, the stronger first, if that changes what is called."""
    clock, verdict = _judged(GroupClock.of(panel, seed), controls)
    for side in mixture.divisions(clock):
        parts = [_judged(GroupClock.of(panel.take(rows), seed), controls) for rows in (side, ~side)]
        parts.sort(key=lambda part: -np.nan_to_num(part[1].amplitude[0]))
        (strong, first), (weak, second) = parts
        if first.call == UNDETERMINED or first.call == second.call == verdict.call:
            continue
        if second.call == HEALTHY or first.call == DISRUPTED:
            return parts
        if shown := _weaker(weak, second, strong, controls):
            return [parts[0], (weak, shown)]
    return [(clock, verdict)]


def _weaker(
    weak: GroupClock, verdict: Verdict, strong: GroupClock, controls: GroupClock | None
) -> Verdict | None:
    """The verdict on a part beside a healthy one; None if it may be a few hours of the same day."""
    within = judge(weak, strong)
    if controls and verdict.anchored:
        # On other levels than the controls', only the rest of the group shows how an hour looks.
        if within.status == ONE_HOUR and np.std(strong.ring.level - controls.ring.level) > _APART:
            doubted = replace(verdict, call=UNDETERMINED, status=ONE_HOUR)
            return doubted if verdict.call == DISRUPTED else None
        low = verdict.status == NO_POWER and verdict.amplitude[0] < LEAST_HEALTHY
        return verdict if low or DISRUPTED in (verdict.call, within.call) else None
    if within.call == DISRUPTED:
        return verdict if verdict.status == WEAK else replace(verdict, call=DISRUPTED, status=OK)
    return verdict if weak.usual.round_the_day and within.amplitude[0] < LEAST_HEALTHY else None


def conclude(
    panel: Panel, parts: Parts, controls: GroupClock | None, *, own: bool = False
) -> Finding:
    """``own`` says that the group is among the controls, and was set against the model."""
    cycle = panel.cycle
    model = Ring(cycle.level, cycle.curve, np.diag(cycle.noise), 0.0)
    healthy = controls.ring if controls else model
    tables, shares, verdicts = [], [], []
    for clock, verdict in parts:
        if own and verdict.status == WEAK:  # it ticks, and is said to be healthy
            verdict = replace(verdict, call=HEALTHY, status=OK)
        verdicts.append(verdict)
        if own and controls and controls.amplitude.ticks:
            ratio = np.sqrt(np.maximum(clock.amplitude.power / controls.amplitude.power[0], 0))
            verdict = replace(verdict, amplitude=ratio, anchored=True)
        table, share = judge_samples(clock, verdict, healthy if verdict.anchored else model)
        tables.append(table)
        shares.append(share * (np.nan if verdict.call == UNDETERMINED else 1))
    samples = pd.concat([pd.concat(tables), distances(panel, healthy)], axis=1).loc[panel.rows]
    verdict, share = verdicts[0], shares[0]
    if len(parts) > 1:
        verdict, share = _together(verdicts, shares, np.array([len(table) for table in tables]))
    return Finding(panel, verdict, healthy if own or verdict.anchored else model, samples, share)


def _judged(clock: GroupClock, controls: GroupClock | None) -> tuple[GroupClock, Verdict]:
    verdict = judge(clock, controls)
    if verdict.out_of_step:
        clock = GroupClock.of(clock.panel, clock.seed, use_times=False)
    return clock, verdict


def _together(
    verdicts: list[Verdict], shares: list[np.ndarray], sizes: np.ndarray
) -> tuple[Verdict, np.ndarray]:
    """The mean amplitude of the parts, and the offset of the stronger."""
    broken = sizes @ np.array(shares) @ SHARES
    logs = (broken - 0.5) * np.log(SHARES) + (sizes.sum() - broken - 0.5) * np.log(1 - SHARES)
    if np.isnan(broken) and sizes[1] >= _FEW * sizes.sum():
        call, status = UNDETERMINED, verdicts[1].status
    elif broken >= _FEW * sizes.sum() and verdicts[0].call == HEALTHY:
        call, status = DISRUPTED, MIXED
    else:
        call, status = verdicts[0].call, OK
    amplitude = sizes @ np.array([verdict.amplitude for verdict in verdicts]) / sizes.sum()
    whole = replace(verdicts[0], call=call, status=status, amplitude=amplitude)
    return whole, tempered(logs[None])[0]
