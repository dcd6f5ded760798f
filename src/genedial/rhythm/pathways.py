"""Gene sets: which cycle, when they peak, and which move between conditions."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from genedial.errors import listing
from genedial.rhythm.compare.contrasts import Mixture
from genedial.rhythm.compare.mixtures import WavePair, mixed
from genedial.rhythm.compare.overall import movement
from genedial.rhythm.fit.cosinor import cosinor
from genedial.rhythm.fit.inference import f_tail, mahalanobis
from genedial.rhythm.fit.waves import WaveFit
from genedial.rhythm.result import Rhythms
from genedial.rhythm.sets import FEWEST_GENES, membership
from genedial.stats.fdr import q_values
from genedial.stats.groups import centred_by


def with_pathways(result: Rhythms, sets: Mapping[str, list[str]]) -> Rhythms:
    """The result with a row for each set or, in a comparison, each set and condition."""
    tested = result.table["p_value"].notna().to_numpy().reshape(-1, len(result.genes)).any(axis=0)
    level = np.fmax.reduce([course.level for course in result.courses.values()])
    names, members = membership(sets, result.data, np.where(tested, level, np.nan))
    scores = _Scores(result, members, tested)
    head = pd.DataFrame({"set": names, "genes": members.sum(axis=1).astype(int)})
    if result.overall is None:
        table = head.join(_cycling(result, scores))
        answer = [_sentence(table, "peak together", result)]
        if len(rich := table[table["excess_q_value"] <= result.fdr]):
            answer.append(
                f"Richer in cycling genes than sets drawn at random, whatever their peaks: "
                f"{listing(rich.sort_values('excess_q_value')['set'], 3)}."
            )
    else:
        tables = [head.join(rows) for rows in _moving(result, scores)]
        table = pd.concat(tables, ignore_index=True)
        answer = [
            _sentence(t, f"move or change amplitude in {t['condition'][0]}", result) for t in tables
        ]
    notes = list(result.notes)
    if left := len(sets) - len(names):
        notes.append(f"Left out {left:,} sets with under {FEWEST_GENES} tested genes.")
    return replace(result, enrichment=table, answer=(*result.answer, *answer), notes=tuple(notes))


def _cycling(result: Rhythms, scores: "_Scores") -> pd.DataFrame:
    from scipy.stats import hypergeom  # it loads slowly

    members, tested = scores.members, scores.tested
    wave, p_value = scores.test({"": 1})
    shape, found = wave.columns(result.period), (result.table["q_value"] <= result.fdr).to_numpy()
    cycling, sizes = (members @ found).astype(int), members.sum(axis=1)
    excess = hypergeom.sf(cycling - 1, tested.sum(), found.sum(), sizes)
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


def _moving(result: Rhythms, scores: "_Scores") -> list[pd.DataFrame]:
    assert result.overall is not None
    labels, tables = result.overall.filter(["factor", "condition", "reference"]), []
    for contrast, label in zip(result.contrasts, labels.to_dict("records"), strict=True):
        moved = movement(WavePair(result.courses, contrast), scores.members, result)
        either = np.array([moved["shift_p_value"], moved["amplitude_ratio_p_value"]])
        p_value = np.minimum(2 * either.min(axis=0), either.max(axis=0))  # Simes's test
        table = {**label, "p_value": p_value, "q_value": q_values(p_value)}
        for side, peak, q in [
            (contrast.after, "peak", "rhythm_q_value"),
            (contrast.before, "reference_peak", "reference_q_value"),
        ]:
            wave, rhythm = scores.test(side)
            table[peak], table[q] = wave.peak(result.period), q_values(rhythm)
        for name, column in moved.items():
            table[name.replace("_p_", "_q_")] = q_values(column) if "_p_" in name else column
        tables.append(pd.DataFrame(table))
    return tables


def _sentence(table: pd.DataFrame, what: str, result: Rhythms) -> str:
    found = table[table["q_value"] <= result.fdr].sort_values("p_value", kind="stable")
    named = f" Strongest: {listing(found['set'].head(3))}." if len(found) else ""
    return f"The genes of {len(found):,} of {len(table):,} sets {what}, {result.rate}.{named}"


class _Scores:
    """The waves of the mean standardised value of each set, in each group.

    A score is fitted like a gene, so its error takes in how its genes move together.
    """

    def __init__(self, result: Rhythms, members: Any, tested: np.ndarray) -> None:
        self.members, self.tested, self._courses = members, tested, result.courses
        centred = {
            name: np.nan_to_num(centred_by(course.design.values[:, tested], course.design.series))
            for name, course in result.courses.items()
        }
        self._sizes = members.sum(axis=1)
        self._scale = np.vstack(list(centred.values())).std(axis=0) + 1e-12
        self._own, self._relative = {}, {}
        for name, course in result.courses.items():
            values = centred[name] / self._scale
            own = (members[:, tested] @ values.T).T / self._sizes
            self._own[name], self._relative[name] = (
                cosinor(course.design.with_values(scores), result.period, moderate=False)
                for scores in (own, own - values.mean(axis=1, keepdims=True))
            )

    def test(self, mixture: Mixture) -> tuple[WaveFit, np.ndarray]:
        """Each set's wave, and the p-value that it both cycles and stands out from all genes."""
        own, relative = mixed(self._own, mixture), mixed(self._relative, mixture)
        genes = mixed(self._courses, mixture)
        scale, count = self._scale[:, None], len(self._scale)
        waves = np.nan_to_num(genes.coefficients[self.tested, :2]) / scale
        noise = np.nan_to_num(genes.covariance[self.tested, :2, :2]) / scale[..., None] ** 2
        # Sets drawn at random differ by the true rhythms of their genes, as well as by noise.
        variances, axes = np.linalg.eigh(np.cov(waves.T) - noise.mean(axis=0))
        spread = axes * variances.clip(0) @ axes.T
        drawn = (1 / self._sizes - 1 / count)[:, None, None] * spread
        squares = mahalanobis(relative.coefficients, relative.full_rank_covariance + drawn)
        return own, np.maximum(own.p_value, f_tail(squares, 2, relative.df))
