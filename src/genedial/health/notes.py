"""What bears on the calls of one run."""

import numpy as np
import pandas as pd

from genedial.errors import listing
from genedial.health.groups import MODEL
from genedial.health.samples import ODD, SHIFTED
from genedial.health.study import Examined
from genedial.health.verdict import DISRUPTED, HEALTHY, OK

_FAR_OFF = 4.0  # hours; healthy studies and tissues differ by less


def on_result(
    found: list[Examined], groups: pd.DataFrame, table: pd.DataFrame, asked: bool
) -> list[str]:
    """``asked`` says that controls were given."""
    bad = table["control"] & ((table["call"] == DISRUPTED) | table["status"].isin([ODD, SHIFTED]))
    control = np.array([group.control for group in found])
    against_model = groups["reference"] == MODEL
    disrupted = groups["call"] == DISRUPTED
    verdicts = [group.finding.verdict if group.finding else None for group in found]
    out_of_step = np.array([bool(verdict and verdict.out_of_step) for verdict in verdicts])
    untimed = np.array([bool(g.finding and g.finding.panel.timed.mean() <= 0.5) for g in found])
    off = groups["offset"].where(against_model & (groups["call"] == HEALTHY))

    def named(rows: np.ndarray | pd.Series) -> str:
        return listing(groups["group"][rows].replace("all", "the samples").unique())

    notes = []
    if bad.any():
        notes.append(f"Controls that look wrong: {listing(table['sample'][bad])}.")
    if (rows := table["status"].isin([ODD, SHIFTED]) & ~bad).any():
        notes.append(f"Samples unlike their group or their time: {listing(table['sample'][rows])}.")
    if asked and (rows := against_model & ~control).any():
        notes.append(
            f"The model is the reference for {named(rows)}: the controls are too few, show no "
            "ticking, or cover too little of the day."
        )
    if (rows := off.abs() > _FAR_OFF).any():
        notes.append(
            f"The clocks of {named(rows)} tick, but {off[rows].abs().median():.1f} h off the "
            "model's. If the whole study is, its times may count from another zero, as clock "
            "times do against ZT."
        )
    if out_of_step.any():
        notes.append(
            f"The clocks of {named(out_of_step)} tick, but not in step with their sampling times, "
            "so the times were not used."
        )
    if (rows := disrupted & untimed).any():
        notes.append(
            f"Without times, the call on {named(rows)} assumes samples from as much of the day as "
            "the controls'."
        )
    if (rows := disrupted & against_model).any():
        notes.append(
            f"The call on {named(rows)} assumes a tissue whose healthy clock is about as strong as "
            "the model's; controls of the same tissue would show that."
        )
    counts = table["status"].value_counts().drop(OK, errors="ignore")
    return notes + [
        f"No call for {n:,} of {len(table):,} samples: {why}." for why, n in counts.items()
    ]
