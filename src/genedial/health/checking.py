"""``check``: from a model and a data set to a call for each sample."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from genedial import parallel
from genedial.clocks.dial.reference import Checkable
from genedial.clocks.draws import OK, statuses
from genedial.clocks.findings import blanks
from genedial.clocks.matching import panel_of
from genedial.clocks.model import Model
from genedial.clocks.model_file import load_model
from genedial.clocks.reading import estimate
from genedial.cycle.draws import Draws, subject_codes
from genedial.data import Data, Dataset, as_dataset
from genedial.errors import InputError, listing
from genedial.health import judging
from genedial.health.groups import compare_groups
from genedial.health.p_values import LEVEL

CALLS = ("healthy", "disrupted", "undetermined")
_FEW_GENES = "too few of the panel's genes"
_UNSURE = "cannot tell a disturbed clock from an unfamiliar platform: add --controls"
_UNANCHORED = (
    "Without controls only gross departures show, so healthy means that none was found, and "
    "scores can be compared only within one platform and tissue."
)


@dataclass(frozen=True, eq=False)
class Check:
    """How well each sample's clock works.

    Attributes
    ----------
    groups
        Each group set against the reference group, within each stratum.
    by
        The sheet's column of groups, if there is one.
    """

    page: ClassVar[str] = "check:page"

    table: pd.DataFrame
    groups: pd.DataFrame
    data: Dataset
    model: Model
    by: str | None
    notes: tuple[str, ...]

    def to_frame(self) -> pd.DataFrame:
        """``sample phase score p_value call status departure drivers amplitude shift control``."""
        return self.table.copy()

    def summary(self) -> dict[str, Any]:
        calls = {call: int((self.table["call"] == call).sum()) for call in CALLS}
        return {"samples": len(self.table), **calls, "groups": self.groups.to_dict("records")}

    def describe(self) -> list[str]:
        """The result in words."""
        counts = self.summary()
        calls = ", ".join(f"{counts[call]:,} {call}" for call in CALLS)
        sentences = [f"Of {counts['samples']:,} samples: {calls}."]
        for row in self.groups.dropna(subset="p_value").head(8).itertuples():
            where = f" in {row.stratum}" if row.stratum != "all" else ""
            verdict = "worse than" if row.auroc > 0.5 else "better than"
            sentences.append(
                f"{row.group}{where} scores {verdict if row.p_value <= LEVEL else 'much like'} "
                f"{row.reference} (AUROC {row.auroc:.2f}, p = {row.p_value:.2g})."
            )
            if np.isfinite(row.amplitude_ratio):
                sentences[-1] += (
                    f" Its clock has {row.amplitude_ratio:.0%} of the amplitude "
                    f"({row.amplitude_lower:.0%} to {row.amplitude_upper:.0%})."
                )
        return sentences


def check(
    data: Data,
    model: Model | str | Path,
    *,
    controls: Mapping[str, object] | None = None,
    by: str | None = None,
    strata: str | None = None,
    orthologues: bool = False,
    rng: parallel.Rng = 0,
    jobs: int = -1,
) -> Check:
    """Score each sample alone by how badly a healthy clock explains it.

    Parameters
    ----------
    model
        A dial or TimeTeller model, its file, or the name of a built-in one.
    controls
        The healthy samples to anchor on, as in ``{"condition": "WT"}``. Each study uses its own.
    by
        The sheet's column of groups to compare; by default that of the controls, or ``condition``.
    strata
        A column within whose values the groups are compared again.
    """
    data, model = as_dataset(data), load_model(model)
    if not isinstance(model, Checkable):
        raise InputError(f"check needs a dial or timeteller model, and this is {model.method}.")
    values, notes = panel_of(data, model, orthologues=orthologues)
    usable = model.has_enough(values)
    values = np.where(usable[:, None], values, np.nan)
    control = usable & _controls(data, controls)
    expected = data.time / model.period + model.reference.lead
    samples = judging.Samples(model.genes, values, expected)
    fold_seed, group_seed = parallel.seeds(rng, 2)
    found, said = _judge(data, model, samples, control, bool(controls), fold_seed, jobs)
    table = _table(data, model, values, found, control)

    by = by or next(iter(controls or ()), "condition" if data.sheet_has("condition") else None)
    groups, caveats = compare_groups(
        data, model, samples, table, by=by, strata=strata, rng=group_seed, jobs=jobs
    )
    notes = [*data.notes, *notes, *said, *blanks(table["status"], "call"), *caveats]
    return Check(table, groups, data, model, by, tuple(dict.fromkeys(notes)))


def _controls(data: Dataset, controls: Mapping[str, object] | None) -> np.ndarray:
    if not controls:
        return np.zeros(len(data), bool)
    return np.logical_and.reduce([data.has(*condition) for condition in controls.items()])


def _judge(
    data: Dataset,
    model: Checkable,
    samples: judging.Samples,
    control: np.ndarray,
    asked: bool,
    seed: int,
    jobs: int,
) -> tuple[pd.DataFrame, list[str]]:
    """Each study by its own controls, where it has enough, since each has its own platform."""
    parts, anchored, unanchored = [], [], []
    for name, rows in data.samples.groupby("study", sort=False).indices.items():
        own = samples.take(rows)
        if control[rows].sum() >= judging.LEAST_CONTROLS:
            subject = subject_codes(data.take(rows))
            part = judging.by_controls(
                own, model.reference, control[rows], subject, rng=seed, jobs=jobs
            )
            anchored.append(name)
        else:
            known = data.sheet_has("study") and name in model.card.studies
            part = judging.by_reference(own, model.reference, trained_on=known)
            unanchored.append(name)
        parts.append(part.set_axis(rows).assign(anchored=name in anchored))
    if asked and not anchored:
        raise InputError(
            f"--controls needs {judging.LEAST_CONTROLS} or more healthy samples of one study that "
            f"have enough of the model's genes, and finds {control.sum()} in all."
        )
    notes = (
        [f"Too few controls to anchor on in {listing(unanchored)}."] if asked and unanchored else []
    )
    return pd.concat(parts).sort_index(), notes + [_UNANCHORED] * bool(unanchored)


def _table(
    data: Dataset, model: Checkable, values: np.ndarray, found: pd.DataFrame, control: np.ndarray
) -> pd.DataFrame:
    own = estimate(
        model,
        Draws.alone(values, data.time)
        if model.draws_needed
        else Draws.pooled(values, data.time, data.series_codes()),
    )
    reasons = {_FEW_GENES: found["score"].isna().to_numpy(), _UNSURE: found["unsure"].to_numpy()}
    status = statuses(len(data), reasons)
    disrupted = (found["p_value"] <= LEVEL) & (status == OK)
    added = {name: own.columns[name] for name in own.columns if name not in ("lower", "upper")}
    # TimeTeller's phase goes with its Θ; dial's is better for being anchored.
    anchored = found["anchored"] & (found["amplitude"] > 0) & (not added)
    columns = {
        "sample": data.samples.index,
        "phase": np.where(anchored, found["phase"] * model.period, own.phase),
        "score": found["score"],
        "p_value": found["p_value"].where(status == OK),
        "call": np.select([status != OK, disrupted], ["undetermined", "disrupted"], "healthy"),
        "status": status,
        "departure": found["departure"].where(disrupted),
        "drivers": found["drivers"].where(disrupted),
        "amplitude": found["amplitude"].where(status == OK),
        "shift": found["shift"].where(status == OK) * model.period,
        "control": control & found["anchored"],
    }
    return pd.DataFrame(columns | added)
