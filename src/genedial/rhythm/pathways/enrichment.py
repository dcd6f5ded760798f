"""The table of gene sets, and what is said of it."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse, stats

from genedial.errors import listing
from genedial.rhythm.compare.mixtures import WavePair
from genedial.rhythm.compare.overall import movement
from genedial.rhythm.pathways.scores import SetScores
from genedial.rhythm.pathways.sets import FEWEST_GENES, membership
from genedial.rhythm.result import Rhythms
from genedial.rhythm.settings import Settings
from genedial.stats.fdr import q_values


def with_pathways(result: Rhythms, sets: Mapping[str, list[str]], settings: Settings) -> Rhythms:
    """The result with a row for each set or, in a comparison, each set and condition."""
    tested = result.table["p_value"].notna().to_numpy().reshape(-1, len(result.genes)).any(axis=0)
    level = np.fmax.reduce([course.level for course in result.courses.values()])
    names, members = membership(sets, result.data, np.where(tested, level, np.nan))
    scores = SetScores(result.courses, members, tested, settings.period)
    head = pd.DataFrame({"set": names, "genes": members.sum(axis=1).astype(int)})
    if result.overall is None:
        table = head.join(_cycling(result, scores, members, tested))
        answer = [_sentence(table, "peak together", settings)]
        if len(rich := table[table["excess_q_value"] <= settings.fdr]):
            answer.append(
                f"Richer in cycling genes than sets drawn at random, whatever their peaks: "
                f"{listing(rich.sort_values('excess_q_value')['set'], 3)}."
            )
    else:
        tables = [head.join(rows) for rows in _moving(result, scores, members, settings)]
        table = pd.concat(tables, ignore_index=True)
        answer = [
            _sentence(t, f"move or change amplitude in {t['condition'][0]}", settings)
            for t in tables
        ]
    notes = list(result.notes)
    if left := len(sets) - len(names):
        notes.append(f"Left out {left:,} sets with under {FEWEST_GENES} tested genes.")
    return replace(result, enrichment=table, answer=(*result.answer, *answer), notes=tuple(notes))


def _cycling(
    result: Rhythms, scores: SetScores, members: sparse.csr_array, tested: np.ndarray
) -> pd.DataFrame:
    wave, p_value = scores.test({"": 1})
    shape, found = wave.columns(result.period), (result.table["q_value"] <= result.fdr).to_numpy()
    cycling, sizes = (members @ found).astype(int), members.sum(axis=1)
    excess = stats.hypergeom.sf(cycling - 1, tested.sum(), found.sum(), sizes)
    return pd.DataFrame(
        {
            "p_value": p_value,
            "q_value": q_values(p_value),
            **{name: shape[name] for name in ("peak", "peak_lower", "peak_upper")},
            "cycling": cycling,
            "expected": sizes * found.sum() / tested.sum(),
            "excess_q_value": q_values(excess),
        }
    )


def _moving(
    result: Rhythms, scores: SetScores, members: sparse.csr_array, settings: Settings
) -> list[pd.DataFrame]:
    assert result.overall is not None
    labels, tables = result.overall.filter(["factor", "condition", "reference"]), []
    for contrast, label in zip(result.contrasts, labels.to_dict("records"), strict=True):
        pair = WavePair(result.waves, contrast)
        moved = movement(result.courses, contrast, pair, members, settings)
        either = np.array([moved["shift_p_value"], moved["amplitude_ratio_p_value"]])
        p_value = np.minimum(2 * either.min(axis=0), either.max(axis=0))  # Simes's test
        table = {**label, "p_value": p_value, "q_value": q_values(p_value)}
        for side, peak, q in [
            (contrast.after, "peak", "rhythm_q_value"),
            (contrast.before, "reference_peak", "reference_q_value"),
        ]:
            wave, rhythm = scores.test(side)
            table[peak], table[q] = wave.peak(settings.period), q_values(rhythm)
        for name, column in moved.items():
            table[name.replace("_p_", "_q_")] = q_values(column) if "_p_" in name else column
        tables.append(pd.DataFrame(table))
    return tables


def _sentence(table: pd.DataFrame, what: str, settings: Settings) -> str:
    found = table[table["q_value"] <= settings.fdr].sort_values("p_value", kind="stable")
    named = f" Strongest: {listing(found['set'].head(3))}." if len(found) else ""
    return f"The genes of {len(found):,} of {len(table):,} sets {what}, {settings.rate}.{named}"
