"""Fit each group, and set each condition against its reference."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from genedial.errors import listing
from genedial.rhythm.compare.changes import WavePair, changes
from genedial.rhythm.compare.contrasts import Contrast, contrasts_of
from genedial.rhythm.compare.overall import movement
from genedial.rhythm.curves import GroupCurves
from genedial.rhythm.design import Design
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
        rows = changes(design.data, pair, _silent(courses, contrast), settings)
        labels = _labels(contrast, factors=len(factors) > 1)
        for column, label in labels.items():
            rows.insert(int(rows.columns.get_indexer(["change"])[0]), column, label)
        tested = rows["p_value"].notna().to_numpy(float)[None]
        moved = movement(courses, contrast, pair, tested, settings)
        answer += _sentences(contrast, rows, moved.iloc[0], settings)
        tables.append(rows)
        moves.append(pd.DataFrame([labels]).join(moved))
    table = pd.concat(tables, ignore_index=True)
    return Rhythms(
        table,
        settings.method,
        settings.period,
        settings.time_unit,
        settings.fdr,
        tuple(answer),
        (*dict.fromkeys(notes), *design.notes),
        courses,
        contrasts=tuple(contrasts),
        overall=pd.concat(moves, ignore_index=True),
    )


def _labels(contrast: Contrast, *, factors: bool) -> dict[str, str]:
    """The columns that say what a row compares."""
    labels = {"condition": contrast.condition, "reference": contrast.reference}
    return {"factor": contrast.factor, **labels} if factors else labels


def _silent(courses: Mapping[str, GroupCurves], contrast: Contrast) -> np.ndarray:
    """The genes that some group has almost no reads of."""
    groups = [courses[name] for name in contrast.difference]
    if groups[0].design.depth is None:
        return np.zeros(len(groups[0].level), bool)
    reads = [np.exp2(group.level) * np.nanmedian(group.design.depth) for group in groups]  # type: ignore[arg-type]
    return np.min(reads, axis=0) < _FEWEST_READS + 0.5


def _sentences(
    contrast: Contrast, rows: pd.DataFrame, moved: pd.Series, settings: Settings
) -> list[str]:
    against = f"{contrast.condition} against {contrast.reference}"
    counts = rows["change"].value_counts().reindex(CHANGES, fill_value=0)
    levels = int((rows["level_change_q_value"] <= settings.fdr).sum())
    genes = (
        f"{against}, gene by gene, with {settings.cycle} and {settings.rate}: "
        f"{listing(f'{count:,} {kind}' for kind, count in counts.items())}; "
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
        f"{against}, over the {moved['cycling']:,.0f} genes that cycle: amplitudes are "
        f"{ratio:.2f} times as large (95% interval {low:.2f} to {high:.2f}), and {peaks}"
    )
    return [overall, genes]
