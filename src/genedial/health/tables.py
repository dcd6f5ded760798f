"""The table of samples, and the rows of the table of groups."""

from typing import Any

import numpy as np
import pandas as pd

from genedial import circular
from genedial.clocks.dial.reference import Checkable
from genedial.clocks.reading import estimate
from genedial.cycle.draws import Draws
from genedial.data import Dataset
from genedial.health.finding import Finding
from genedial.health.samples import SHARES
from genedial.health.study import Examined
from genedial.health.verdict import DISRUPTED, OK, UNDETERMINED
from genedial.stats.resampling import p_value

COLUMNS = (
    *("study", "stratum", "group", "reference", "n", "call", "status", "p_value"),
    *("amplitude_ratio", "amplitude_lower", "amplitude_upper"),
    *("offset", "offset_lower", "offset_upper", "broken", "broken_lower", "broken_upper"),
    *("median_score", "disrupted", "auroc", "ccd", "ccd_expected", "ccd_p_value"),
    *("distance", "panel_effect", "random_effect", "random_p_value"),
)
CONTROLS, MODEL = "the controls", "the model"
_LIMITS = (0.025, 0.975)
_FOUND = ("call", "status", "phase", "amplitude", "p_value", "departure", "distance", "drivers")


def of_samples(
    data: Dataset, model: Checkable, values: np.ndarray, found: list[Examined], status: np.ndarray
) -> pd.DataFrame:
    """A sample's stratum speaks for it, if it can. ``status`` is for those that no group has."""
    rows = pd.concat([group.samples for group in found if len(group.samples)] or [pd.DataFrame()])
    rows = rows[~rows.index.duplicated(keep="last")].reindex(range(len(status)), columns=_FOUND)
    rows = rows.astype(dict.fromkeys(("call", "status", "departure", "drivers"), object))
    rows["call"] = rows["call"].where(rows["call"].notna(), UNDETERMINED)
    rows["status"] = rows["status"].where(rows["status"].notna(), status)
    pooled = Draws.pooled(values, data.time, data.series_codes())
    own = estimate(model, Draws.alone(values, data.time) if model.draws_needed else pooled)
    added = {name: own.columns[name] for name in ("theta", "max_loglik") if name in own.columns}
    # TimeTeller's phase goes with its Θ; dial's is better for being read on the group's own ring.
    on_ring = rows["phase"].notna() & (not added)
    phase = np.where(on_ring, rows["phase"] * model.period, own.phase)
    offset = circular.difference(phase, data.time, model.period)
    columns = {
        "sample": data.samples.index,
        "phase": phase,
        "score": 1 - rows["amplitude"],
        "p_value": rows["p_value"].where(rows["status"] == OK),
        **rows[["call", "status", "departure", "amplitude"]],
        "offset": np.where(rows["phase"].notna(), offset, np.nan),
        **rows[["distance", "drivers"]],
        "control": False,
    }
    return pd.DataFrame(columns | added)


def describe_clock(found: Finding, period: float) -> dict[str, Any]:
    """The call, and the estimates with their 95% intervals."""
    verdict, samples = found.verdict, found.samples
    row = {
        "reference": CONTROLS if verdict.anchored else MODEL,
        "call": verdict.call,
        "status": verdict.status,
        "median_score": 1 - samples["amplitude"].median(),
        "disrupted": (samples["call"] == DISRUPTED).mean(),
        "distance": np.std(found.panel.level - found.healthy.level),
    }
    if np.isfinite(amplitude := verdict.amplitude).all():
        row |= _interval("amplitude", amplitude) | {"amplitude_ratio": amplitude[0]}
        row["p_value"] = float(p_value(1.0, amplitude[1:]))
    if np.ptp(np.quantile(verdict.offset, _LIMITS)) < 1 / 3:  # a still clock has no timing
        offset = verdict.offset - np.round(verdict.offset[0])
        row |= _interval("offset", period * offset) | {"offset": period * offset[0]}
    if np.isfinite(found.share).all():
        lower, upper = SHARES[np.searchsorted(found.share.cumsum(), _LIMITS)]
        share = {"broken": found.share @ SHARES, "broken_lower": lower - SHARES[0]}
        row |= share | {"broken_upper": upper + SHARES[0]}
    return row


def _interval(name: str, estimates: np.ndarray) -> dict[str, float]:
    lower, upper = np.quantile(estimates, _LIMITS)
    return {f"{name}_lower": lower, f"{name}_upper": upper}
