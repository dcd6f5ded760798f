"""The groups of one study, each set against that study's controls."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from genedial.health.clock import GroupClock
from genedial.health.finding import Finding, conclude
from genedial.health.panel import LEAST_GENES, LEAST_PRESENT, LEAST_SAMPLES, ClockGenes
from genedial.health.parts import Parts, find_parts
from genedial.health.ring import Ring
from genedial.health.samples import distances, nearest, scores
from genedial.health.verdict import HEALTHY, UNDETERMINED
from genedial.stats.groups import centred_by

LEAST_CONTROLS = 6
FEW_GENES = "too few of the clock's genes are measured"
FEW_SAMPLES = f"one sample cannot show ticking: a group of {LEAST_SAMPLES} or more would settle it"


@dataclass
class Controls:
    """The controls that are like most of the others, each group of them on its own levels.

    ``parts`` keeps what was found in each group on the way, by its samples and genes.
    """

    panel: ClockGenes
    seed: int
    parts: dict[tuple, Parts]
    _clocks: dict[bytes, GroupClock] = field(default_factory=dict)

    @classmethod
    def of(cls, everyone: ClockGenes, groups: list[np.ndarray], seed: int) -> "Controls | None":
        if min(map(len, groups)) < LEAST_SAMPLES:
            groups = [np.concatenate(groups)]
        kept, found = [], {}
        for rows in groups:
            if (panel := _prepared(everyone.take(rows), None)) is not None:
                (clock, _), *weaker = found[_key(panel)] = find_parts(panel, None, seed)
                sound = [clock, *(part for part, verdict in weaker if verdict.call == HEALTHY)]
                kept += [part.usual.rows for part in sound]
        if sum(map(len, kept)) < LEAST_SAMPLES:
            return None
        rows, group = np.concatenate(kept), np.repeat(np.arange(len(kept)), list(map(len, kept)))
        panel = everyone.take(rows)
        panel = panel.keep(panel.measured())
        parts = [panel.take(group == code).normalised() for code in range(len(kept))]
        values = centred_by(np.vstack([part.values for part in parts]), group) + panel.level
        panel = replace(panel, values=values, weight=np.concatenate([p.weight for p in parts]))
        return cls(panel, seed, found)

    def on(self, genes: np.ndarray) -> GroupClock:
        """Measured on these genes, so that a comparison is of like with like."""
        which = np.isin(self.panel.genes, genes)
        if which.tobytes() not in self._clocks:
            self._clocks[which.tobytes()] = GroupClock(self.panel.keep(which), self.seed)
        return self._clocks[which.tobytes()]


class Examined(NamedTuple):
    """One group. Its ``finding`` is None if it cannot be judged, and ``row`` then says why."""

    row: dict[str, Any]  # the start of its row in the table of groups
    finding: Finding | None
    samples: pd.DataFrame  # empty for a stratum that leaves the whole study to speak for them
    controls: ClockGenes | None  # those that it is compared with


def examine_study(everyone: ClockGenes, sheet: pd.DataFrame, seed: int) -> Iterator[Examined]:
    """Each group of the whole study, and then of each stratum. ``sheet`` is indexed by place."""
    for stratum, layer in [("all", sheet), *sheet.groupby("stratum", sort=False)]:
        grouped = layer.groupby(["group", "control"], sort=False)
        members = {key: part.index.to_numpy() for key, part in grouped}
        healthy = [rows for (_, control), rows in members.items() if control]
        enough = layer["control"].sum() >= LEAST_CONTROLS
        controls = Controls.of(everyone, healthy, seed) if enough else None
        for (name, control), rows in members.items():
            label = f"{name} (controls)" if control and (name, False) in members else name
            status = FEW_SAMPLES if len(rows) < LEAST_SAMPLES else FEW_GENES
            row = {"study": layer["study"].iloc[0], "stratum": stratum, "group": label}
            row |= {"n": len(rows), "control": control, "call": UNDETERMINED, "status": status}
            found = _examine(group := everyone.take(rows), controls, bool(control), seed)
            samples = found.samples if found else _alone(group, controls)
            if layer is not sheet and not (found and found.verdict.call != UNDETERMINED):
                samples = samples[:0]
            yield Examined(row, found, samples, None if control or not controls else controls.panel)


def _examine(group: ClockGenes, controls: Controls | None, own: bool, seed: int) -> Finding | None:
    if (panel := _prepared(group, controls)) is None:
        return None
    healthy = controls.on(panel.genes) if controls else None
    parts = controls.parts.get(_key(panel)) if controls else None
    return conclude(panel, parts or find_parts(panel, None if own else healthy, seed), healthy, own)


def _key(panel: ClockGenes) -> tuple:
    return panel.rows.tobytes(), *panel.genes


def _prepared(group: ClockGenes, controls: Controls | None) -> ClockGenes | None:
    """The genes that it shares with the controls, in the samples that have them; or None."""
    if len(group) < LEAST_SAMPLES:
        return None
    group = _shared(group.keep(group.measured()), controls)
    present = np.isfinite(group.values).sum(axis=1)
    group = group.take(present >= max(LEAST_GENES, LEAST_PRESENT * len(group.genes)))
    return group.normalised() if len(group) >= LEAST_SAMPLES else None


def _shared(group: ClockGenes, controls: Controls | None) -> ClockGenes:
    return group.keep(np.isin(group.genes, controls.panel.genes)) if controls else group


def _alone(group: ClockGenes, controls: Controls | None) -> pd.DataFrame:
    """Samples with no levels of their own borrow the reference's, which allows no call."""
    few, group = len(group) < LEAST_SAMPLES, _shared(group, controls)
    group = group.take(np.isfinite(group.values).sum(axis=1) >= LEAST_GENES)
    if not (few and len(group)):
        return pd.DataFrame()
    cycle = group.cycle
    ring = Ring(cycle.level, cycle.curve, np.diag(cycle.spread()), 0.0)
    ring = controls.on(group.genes).ring if controls else ring
    shift = np.nanmean(group.values - ring.level - nearest(group, ring), axis=1, keepdims=True)
    table = scores(replace(group, values=group.values - shift), ring, 1.0, ring.curve)
    return table.assign(**distances(group, ring), call=UNDETERMINED, status=FEW_SAMPLES)
