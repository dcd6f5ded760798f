"""What bears on the calls of one run."""

import numpy as np
import pandas as pd

from genedial.errors import listing
from genedial.health.samples import ODD, SHIFTED
from genedial.health.study import Examined
from genedial.health.tables import MODEL
from genedial.health.verdict import DISRUPTED, HEALTHY, OK

_FAR_OFF = 4.0  # hours; healthy studies and tissues differ by less


def on_result(
    found: list[Examined], groups: pd.DataFrame, table: pd.DataFrame, asked: bool
) -> list[str]:
    """``asked`` says that controls were given."""
    bad = table["control"] & ((table["call"] == DISRUPTED) | table["status"].isin([ODD, SHIFTED]))
    control = np.array([group.row["control"] for group in found])
    against_model = groups["reference"] == MODEL
    disrupted = groups["call"] == DISRUPTED
    out_of_step = np.array([bool(g.finding and g.finding.verdict.out_of_step) for g in found])
    untimed = np.array([bool(g.finding and g.finding.panel.timed.mean() <= 0.5) for g in found])
    off = groups["offset"].where(against_model & (groups["call"] == HEALTHY))
    odd, far_off = table["status"].isin([ODD, SHIFTED]) & ~bad, off.abs() > _FAR_OFF
    samples, names = table["sample"], groups["group"].replace("all", "the samples")
    about = {
        "Controls that look wrong: {}.": samples[bad],
        "Samples unlike their group or their time: {}.": samples[odd],
        "The model is the reference for {}: the controls are too few, show no ticking, or cover "
        "too little of the day.": names[against_model & ~control & asked],
        f"The clocks of {{}} tick, but {off[far_off].abs().median():.1f} h off the model's. If the "
        "whole study is, its times may count from another zero, as clock times do "
        "against ZT.": names[far_off],
        "The clocks of {} tick, but not in step with their sampling times, so the times were not "
        "used.": names[out_of_step],
        "Without times, the call on {} assumes samples from as much of the day as the "
        "controls'.": names[disrupted & untimed],
        "The call on {} assumes a tissue whose healthy clock is about as strong as the model's; "
        "controls of the same tissue would show that.": names[disrupted & against_model],
    }
    notes = [note.format(listing(whom.unique())) for note, whom in about.items() if len(whom)]
    for why, n in table["status"].value_counts().drop(OK, errors="ignore").items():
        notes.append(f"No call for {n:,} of {len(table):,} samples: {why}.")
    return notes
