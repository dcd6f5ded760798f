"""All that is found in one group: its call, its samples' calls, and its share of broken clocks."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from genedial import circular
from genedial.cycle.grid import tempered
from genedial.health.clock import GroupClock
from genedial.health.panel import LEAST_SAMPLES, ClockGenes
from genedial.health.parts import Parts
from genedial.health.ring import Ring
from genedial.health.samples import SHARES, STILL, UNCLEAR, distances, judge_samples
from genedial.health.still import both_arms_high
from genedial.health.verdict import DISRUPTED, HEALTHY, OK, UNDETERMINED, WEAK, Verdict

MIXED = "holds both working and broken clocks"
SOME_STILL = "many samples may be stopped clocks: second draws would settle it"
_UNSEEN = 3 / 24
_FEW = 0.2  # a healthy group has a smaller share of broken clocks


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

    panel: ClockGenes
    verdict: Verdict
    healthy: Ring
    samples: pd.DataFrame
    share: np.ndarray


def conclude(panel: ClockGenes, parts: Parts, controls: GroupClock | None, own: bool) -> Finding:
    """``own`` says that the group is among the controls, and was set against the model."""
    healthy = controls.ring if controls else _model(panel, parts[0][1])
    tables: list[pd.DataFrame] = []
    shares, verdicts = [], []
    for clock, verdict in parts:
        if own and verdict.status == WEAK:  # it ticks, and is said to be healthy
            verdict = replace(verdict, call=HEALTHY, status=OK)
        verdicts.append(verdict)
        if own and controls and controls.amplitude.ticks:
            ratio = np.sqrt(np.maximum(clock.amplitude.power / controls.amplitude.power[0], 0))
            verdict = replace(verdict, amplitude=ratio, anchored=True)
        ring = healthy if verdict.anchored else _model(panel, verdict)
        table, share = judge_samples(clock, verdict, ring)
        if tables:  # the samples of hours that all went to the weak part, rightly or not
            apart = circular.distance(clock.panel.phase[:, None], parts[0][0].panel.phase, 1.0)
            unseen = (apart.min(axis=1) > _UNSEEN) & (table["call"] == DISRUPTED)
            table.loc[unseen, ["call", "status", "departure"]] = UNDETERMINED, UNCLEAR, None
        tables.append(table)
        shares.append(share * (np.nan if verdict.call == UNDETERMINED else 1))
    samples = pd.concat([pd.concat(tables), distances(panel, healthy)], axis=1).loc[panel.rows]
    verdict, share = verdicts[0], shares[0]
    if len(parts) > 1:
        verdict, share = _together(verdicts, shares, np.array([len(table) for table in tables]))
    if len(parts) == 1 or verdicts[1].call != HEALTHY:  # two sound parts just differ in levels
        high = both_arms_high(panel) & (samples["call"] == HEALTHY)
        samples.loc[high, ["call", "status", "phase"]] = UNDETERMINED, STILL, np.nan
    still = (samples["status"] == STILL).sum()
    if verdict.call == HEALTHY and still >= max(_FEW * len(panel), LEAST_SAMPLES):
        verdict = verdict.withheld(SOME_STILL)
    ring = healthy if own or verdict.anchored else _model(panel, verdict)
    return Finding(panel, verdict, ring, samples, share)


def _model(panel: ClockGenes, verdict: Verdict) -> Ring:
    cycle = panel.cycle
    return Ring(cycle.level, verdict.strength * cycle.curve, np.diag(cycle.noise), 0.0)


def _together(verdicts: list[Verdict], shares: list, sizes: np.ndarray) -> tuple:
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
