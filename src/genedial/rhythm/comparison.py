"""Fit each group, and set each condition against its reference."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd

from genedial.errors import listing
from genedial.rhythm.compare.changes import changes
from genedial.rhythm.compare.contrasts import contrasts_of
from genedial.rhythm.compare.mixtures import WavePair
from genedial.rhythm.compare.overall import movement
from genedial.rhythm.design import Design
from genedial.rhythm.detection import fit
from genedial.rhythm.result import Rhythms
from genedial.rhythm.settings import Settings
from genedial.rhythm.table import CHANGES, strongest

_ENOUGH_FOR_A_SHARE = 20


def compared(
    design: Design, settings: Settings, factors: Sequence[str], references: Sequence[str]
) -> Rhythms:
    """Compare the groups of one column of the sheet, or of two with their interaction."""
    group, contrasts = contrasts_of(design.data, factors, references)
    notes, courses = [], {}
    for name in dict.fromkeys(name for c in contrasts for name in [*c.before, *c.after]):
        courses[name], said = fit(design.take(group == name), settings, f"The samples of {name}")
        notes += said
    if all(wave.subjects is not None for wave in courses.values()):
        notes.append("Differences are judged against how much the subjects disagree.")
    elif design.between_subjects:
        notes.append(
            "With so few subjects, a difference speaks for these series, not a population."
        )

    tables, moves, answer = [], [], []
    for contrast in contrasts:
        labels = {"factor": contrast.factor} if len(factors) > 1 else {}
        labels |= {"condition": contrast.condition, "reference": contrast.reference}
        pair = WavePair(courses, contrast)
        rows = changes(pair, labels, settings)
        members = np.array([np.isfinite(rows["p_value"]), np.isin(rows["change"], CHANGES[:4])])
        moved = movement(pair, members.astype(float), settings)
        moves.append(labels | {name: column[0] for name, column in moved.items()})
        answer += _sentences(rows, moves[-1], moved["cycling"][1], settings)
        tables.append(pd.DataFrame(rows))
    table, overall = pd.concat(tables, ignore_index=True), pd.DataFrame(moves)
    summed = tuple(answer), (*dict.fromkeys(notes), *design.notes)
    return Rhythms(table, *summed, courses, tuple(contrasts), overall, **vars(settings))


def _sentences(rows: dict, moved: dict, classed: int, settings: Settings) -> list[str]:
    against = f"{moved['condition']} against {moved['reference']}"
    counts = Counter(rows["change"].tolist())
    levels = np.sum(rows["level_change_q_value"] <= settings.fdr)
    genes = (
        f"{against}, gene by gene, with {settings.cycle} and {settings.rate}: "
        f"{listing(f'{counts[kind]:,} {kind}' for kind in CHANGES)}; "
        f"{levels:,} differ in level.{strongest(rows, settings.fdr)}"
    )
    if np.isnan(moved["amplitude_ratio"]):
        return [genes]
    peaks = "no common shift can be stated."
    if not np.isnan(shift := moved["shift"]):
        sign, way = (-1, "earlier") if shift < 0 else (1, "later")
        low, high = sorted([sign * moved["shift_lower"], sign * moved["shift_upper"]])
        peaks = f"peaks are {abs(shift):.2f} {settings.time_unit} {way} ({low:.2f} to {high:.2f})."
        if low > 0 and moved["in_both"] >= _ENOUGH_FOR_A_SHARE:
            share = moved["earlier"] if shift < 0 else 1 - moved["earlier"]
            peaks += f" Of the {moved['in_both']:,.0f} that cycle in both, {share:.0%} peak {way}."
    ratio, low, high = (moved[f"amplitude_ratio{end}"] for end in ("", "_lower", "_upper"))
    overall = (
        f"{against}, over the {moved['cycling']:,.0f} genes that cycle when the groups are pooled: "
        f"amplitudes are {ratio:.2f} times as large (95% interval {low:.2f} to {high:.2f}), "
        f"and {peaks}"
    )
    if classed < moved["cycling"] / 2:
        overall += (
            f" Of those, {classed:,} have enough evidence alone to be classed "
            "as gained, lost, changed or same; more samples would class more."
        )
    return [overall, genes]
