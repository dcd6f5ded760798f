"""The groups of one study, each set against that study's controls."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from genedial.health.clock import GroupClock
from genedial.health.finding import Finding, conclude
from genedial.health.panel import LEAST_GENES, LEAST_SAMPLES, ClockGenes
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
        if min(map(len, groups), default=0) < LEAST_SAMPLES:
            groups = [np.concatenate(groups)] if groups else []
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
            self._clocks[which.tobytes()] = GroupClock.of(self.panel.keep(which), self.seed)
        return self._clocks[which.tobytes()]


@dataclass(frozen=True)
class Examined:
    """One row of the table of groups.

    Attributes
    ----------
    finding
        None if the group cannot be judged; ``status`` then says why.
    controls
        Those that it is compared with.
    counts
        Whether ``samples`` is to be given, in place of what the whole study says of them.
    """

    labels: dict[str, Any]
    control: bool
    finding: Finding | None
    status: str
    samples: pd.DataFrame
    controls: ClockGenes | None
    counts: bool


def examine_study(everyone: ClockGenes, sheet: pd.DataFrame, seed: int) -> Iterator[Examined]:
    """Each group of the whole study, and then of each stratum. ``sheet`` is indexed by place."""
    for place, (stratum, layer) in enumerate(
        [("all", sheet), *sheet.groupby("stratum", sort=False)]
    ):
        members = {
            (name, control): part.index.to_numpy()
            for (name, control), part in layer.groupby(["group", "control"], sort=False)
        }
        healthy = [rows for (_, control), rows in members.items() if control]
        enough = layer["control"].sum() >= LEAST_CONTROLS
        controls = Controls.of(everyone, healthy, seed) if enough else None
        for (name, control), rows in members.items():
            label = f"{name} (controls)" if control and (name, False) in members else name
            labels = {"study": layer["study"].iloc[0], "stratum": stratum, "group": label}
            group = everyone.take(rows)
            found = _examine(group, controls, bool(control), seed)
            yield Examined(
                labels=labels | {"n": len(rows)},
                control=bool(control),
                finding=found,
                status=FEW_SAMPLES if len(rows) < LEAST_SAMPLES else FEW_GENES,
                samples=found.samples if found else _alone(group, controls),
                controls=controls.panel if controls and not control else None,
                counts=not place or bool(found and found.verdict.call != UNDETERMINED),
            )


def _examine(group: ClockGenes, controls: Controls | None, own: bool, seed: int) -> Finding | None:
    panel = _prepared(group, controls)
    if panel is None:
        return None
    healthy = controls.on(panel.genes) if controls else None
    parts = controls.parts.get(_key(panel)) if controls else None
    parts = parts or find_parts(panel, None if own else healthy, seed)
    return conclude(panel, parts, healthy, own=own)


def _key(panel: ClockGenes) -> tuple:
    return panel.rows.tobytes(), *panel.genes


def _prepared(group: ClockGenes, controls: Controls | None) -> ClockGenes | None:
    """The genes that it shares with the controls, in the samples that have them; or None."""
    if len(group) < LEAST_SAMPLES:
        return None
    group = _shared(group.keep(group.measured()), controls)
    group = group.take(group.complete())
    return group.normalised() if len(group) >= LEAST_SAMPLES else None


def _shared(group: ClockGenes, controls: Controls | None) -> ClockGenes:
    return group.keep(np.isin(group.genes, controls.panel.genes)) if controls else group


def _alone(group: ClockGenes, controls: Controls | None) -> pd.DataFrame:
    """Samples with no levels of their own borrow the reference's, which allows no call."""
    status = FEW_SAMPLES if len(group) < LEAST_SAMPLES else FEW_GENES
    group = _shared(group, controls)
    group = group.take(np.isfinite(group.values).sum(axis=1) >= LEAST_GENES)
    if status == FEW_GENES or not len(group):
        return pd.DataFrame()
    cycle = group.cycle
    ring = Ring(cycle.level, cycle.curve, np.diag(cycle.spread()), 0.0)
    ring = controls.on(group.genes).ring if controls else ring
    shift = np.nanmean(group.values - ring.level - nearest(group, ring), axis=1, keepdims=True)
    table = scores(replace(group, values=group.values - shift), ring, 1.0, ring.curve)
    return pd.concat([table, distances(group, ring)], axis=1).assign(
        call=UNDETERMINED, status=status
    )
