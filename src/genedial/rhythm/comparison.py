"""Fit each group, and set each condition against its reference."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from genedial.errors import listing
from genedial.rhythm.compare.changes import WavePair, changes
from genedial.rhythm.compare.contrasts import Contrast, contrasts_of
from genedial.rhythm.compare.overall import movement
from genedial.rhythm.curves import GroupCurves
from genedial.rhythm.design import Design
from genedial.rhythm.design.normalisation import TRACE
from genedial.rhythm.detection import fit
from genedial.rhythm.result import Rhythms
from genedial.rhythm.settings import Settings
from genedial.rhythm.table import CHANGES, strongest

_ENOUGH_FOR_A_SHARE = 20
_FEWEST_READS = 2  # in a typical sample; below that, the half read that is added damps a wave


def compared(
    design: Design, settings: Settings, factors: Sequence[str], references: Sequence[str]
) -> Rhythms:
    """Compare the groups of one column of the sheet, or of two with their interaction."""
    group, contrasts = contrasts_of(design.data, factors, references)
    notes, waves, courses = [], {}, {}
    for name in dict.fromkeys(name for c in contrasts for name in [*c.before, *c.after]):
        part, samples = design.take(group == name), f"The samples of {name}"
        notes += settings.check(part, samples)
        waves[name], courses[name] = fit(part, settings, samples)
    if all(wave.subjects is not None for wave in waves.values()):
        notes.append("Differences are judged against how much the subjects disagree.")
    elif design.repeated and design.subjects > 1:
        notes.append(
            "With so few subjects, a difference speaks for these series, not a population."
        )

    tables, moves, answer = [], [], []
    for contrast in contrasts:
        pair = WavePair.of(waves, contrast)
        silent, kept = _scarcity([courses[name] for name in contrast.difference])
        rows = changes(design.data, pair, silent, kept, settings)
        labels = {"factor": contrast.factor} if len(factors) > 1 else {}
        labels |= {"condition": contrast.condition, "reference": contrast.reference}
        for column, label in labels.items():
            rows.insert(int(rows.columns.get_indexer(["change"])[0]), column, label)
        tested = rows["p_value"].notna().to_numpy(float)[None]
        moved = movement(courses, contrast, pair, tested, settings)
        answer += _sentences(contrast, rows, moved.iloc[0], settings)
        tables.append(rows)
        moves.append(pd.DataFrame([labels]).join(moved))
    table, overall = (pd.concat(parts, ignore_index=True) for parts in (tables, moves))
    said = (*dict.fromkeys(notes), *design.notes)
    return Rhythms(table, *settings.shown, tuple(answer), said, courses, tuple(contrasts), overall)


def _scarcity(courses: Sequence[GroupCurves]) -> tuple[np.ndarray, np.ndarray]:
    """The genes that some group has almost none of, and the share of a wave that the log keeps."""
    levels, whole = np.array([course.level for course in courses]), np.ones(len(courses[0].level))
    if courses[0].design.shares:
        kept = 1 - 1 / (np.exp2(np.fmax.reduce(levels)) + TRACE)
        return levels.min(axis=0) < np.log2(TRACE), kept.clip(TRACE)
    depths = [np.nanmedian(c.design.depth) for c in courses if c.design.depth is not None]
    reads = np.exp2(levels).T * (depths or np.inf)
    return reads.min(axis=1) < _FEWEST_READS + 0.5, whole


def _sentences(
    contrast: Contrast, rows: pd.DataFrame, moved: pd.Series, settings: Settings
) -> list[str]:
    against = f"{contrast.condition} against {contrast.reference}"
    counts = rows["change"].value_counts().to_dict()
    levels = int((rows["level_change_q_value"].to_numpy() <= settings.fdr).sum())
    genes = (
        f"{against}, gene by gene, with {settings.cycle} and {settings.rate}: "
        f"{listing(f'{counts.get(kind, 0):,} {kind}' for kind in CHANGES)}; "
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
        f"{against}, over the {moved['cycling']:,.0f} genes that cycle in the two together: "
        "amplitudes are "
        f"{ratio:.2f} times as large (95% interval {low:.2f} to {high:.2f}), and {peaks}"
    )
    return [overall, genes]
