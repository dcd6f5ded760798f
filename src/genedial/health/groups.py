"""A group's row of the table: its call, and beside it how the group differs from the controls."""

from typing import Any

import numpy as np
import pandas as pd

from genedial.health.correlation import correlation_distance
from genedial.health.finding import Finding
from genedial.health.panel import ClockGenes
from genedial.health.random_panels import against_random_panels
from genedial.health.samples import SHARES
from genedial.health.verdict import DISRUPTED
from genedial.stats.resampling import p_value

COLUMNS = (
    *("study", "stratum", "group", "reference", "n", "call", "status", "p_value"),
    *("amplitude_ratio", "amplitude_lower", "amplitude_upper"),
    *("offset", "offset_lower", "offset_upper", "broken", "broken_lower", "broken_upper"),
    *("median_score", "disrupted", "auroc", "ccd", "ccd_expected", "ccd_p_value"),
    *("distance", "panel_effect", "random_effect", "random_p_value"),
)
CONTROLS, MODEL = "the controls", "the model"
_LEAST_SUBJECTS = 4
_CCD_GENES = 12
_LIMITS = (0.025, 0.975)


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


def compare(
    everything: np.ndarray,
    panel: np.ndarray,
    found: Finding,
    controls: ClockGenes,
    table: pd.DataFrame,
    seed: int,
    jobs: int,
) -> dict[str, float]:
    """What is shown beside the call and plays no part in it. ``table`` has every sample's row."""
    own = found.panel
    controls = controls.keep(np.isin(controls.genes, own.genes))
    rows, values = np.append(own.rows, controls.rows), np.vstack([own.values, controls.values])
    case = np.arange(len(rows)) < len(own)
    phase = np.append(own.phase, controls.phase)
    if np.isnan(phase).any():
        phase = table["phase"].to_numpy()[rows]
    measured = np.flatnonzero(np.isfinite(values).all(axis=0))
    strongest = measured[np.argsort(-own.cycle.shares()[measured])[:_CCD_GENES]]
    unit = _units(np.append(own.subject, controls.subject), case)
    amplitude = np.append(found.samples["amplitude"], table["amplitude"].to_numpy()[controls.rows])
    ranks = pd.Series(-amplitude).rank().to_numpy()[case]
    return (
        {"auroc": (ranks.mean() - (len(own) + 1) / 2) / len(controls)}
        | correlation_distance(values[:, strongest], case, unit, phase, seed, jobs)
        | against_random_panels(everything[rows], panel[rows], case, phase, seed)
    )


def _interval(name: str, estimates: np.ndarray) -> dict[str, float]:
    return dict(
        zip((f"{name}_lower", f"{name}_upper"), np.quantile(estimates, _LIMITS), strict=True)
    )


def _units(subject: np.ndarray, case: np.ndarray) -> np.ndarray:
    """What counts as independent: a subject within a side, unless a side has only a few."""
    if min(len(np.unique(subject[side])) for side in (case, ~case)) < _LEAST_SUBJECTS:
        return np.arange(len(case))
    return np.unique(2 * subject + case, return_inverse=True)[1]
