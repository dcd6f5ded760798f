"""Each gene's lag against the common map."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from genedial.align.analyses.profiles import CLEAR, chances_of, estimates, profile
from genedial.align.courses.pair import Pair
from genedial.align.options import LEVEL
from genedial.align.pairwise import Alignment
from genedial.errors import listing
from genedial.result import Result
from genedial.stats.fdr import q_values

CLASSES = ("in step", "early", "late", "opposite", "another shape", "flat")
_COLUMNS = ["gene", "lag", "lower", "upper", "q_value", "class"]
_MOST_TIMES = 32
_FEWEST_TIMES = 4
_LEAST_MEASURED = 0.8  # of the times: a line drawn across more of them can pass for a lag
_SURE = 0.9  # the chance at which a gene is said to have another shape


@dataclass(frozen=True, eq=False, repr=False)
class GeneLags(Result):
    """A row per gene, strongest first: ``gene lag lower upper q_value class``.

    ``lag`` is how much later the gene runs in b than the common map says, with its 95% interval.
    One whose interval reaches half a cycle is ``opposite``, as it could be early or late.
    Genes that are ``flat`` or have ``another shape`` have no lag.
    """

    figure = "alignment_analyses:strongest_genes"

    table: pd.DataFrame
    alignment: Alignment
    notes: tuple[str, ...] = ()

    def describe(self) -> list[str]:
        if not len(self.table):
            return ["No gene's lag is given: there is no common map to depart from."]
        counts, kind = self.summary()["classes"], self.table["class"]
        sentence = (
            f"Against the common map, {counts['early']:,} genes run early and {counts['late']:,} "
            f"late in {self.alignment.pair.b.name}, at a false-discovery rate of 5%. Of the rest, "
            f"{counts['in step']:,} are not told from in step, {counts['another shape']:,} have "
            f"another shape, and {counts['flat']:,} show no course."
        )
        for way in ("early", "late"):
            if counts[way]:
                sentence += f" Most clearly {way}: {listing(self.table['gene'][kind == way][:5])}."
        if len(genes := self.table["gene"][kind == "opposite"]):
            sentence += f" About half a cycle off, so either early or late: {listing(genes, 5)}."
        return [sentence]

    def summary(self) -> dict[str, Any]:
        """How many genes each class has."""
        return {"classes": {name: int((self.table["class"] == name).sum()) for name in CLASSES}}


def gene_lags(alignment: Alignment, *, jobs: int = -1) -> GeneLags:
    """Find the genes that run early or late in b, beyond what the common map says.

    A gene's two courses are fitted as one smooth curve, at each lag, whatever their levels and
    amplitudes. Its own scatter and its replicates give the noise.

    Parameters
    ----------
    alignment
        The result of `align` for two series.
    jobs
        How many threads; -1 is one per core.

    Returns
    -------
    GeneLags

    Examples
    --------
    >>> a, b = (genedial.simulate(shift=h, study=f"s{h}", rng=h).to_dataset() for h in (0, 2))
    >>> found = genedial.align(a, b, by="study", ends="cyclic")
    >>> genedial.align.gene_lags(found).to_frame().loc["Dbp", "class"]
    'in step'
    """
    pair = on_common_time(alignment)
    if pair is None:
        return GeneLags(pd.DataFrame(columns=_COLUMNS), alignment)
    lags, kinds, profiles = profile(pair, jobs)
    chances = chances_of(kinds)
    flat, same, other = chances[:, 0], chances[:, 1:3].sum(axis=1), chances[:, 3:].sum(axis=1)
    # Where most genes have a course, one that shows none must not be lent theirs.
    timed = (same > flat) & (other < _SURE) & (kinds[:, 1:].max(axis=1) > 1)
    found = np.full((4, len(timed)), np.nan)
    if timed.any():
        found[:, timed] = estimates(pair, profiles[timed], lags)
    lag, lower, upper, p = found
    q = q_values(np.minimum(p / _side_weights(lag, p), 1))
    opposite = np.maximum(-lower, upper) >= (pair.options.loop or np.inf) / 2
    way = np.select([opposite, lag > 0], ["opposite", "late"], "early")
    kind = np.select([q <= LEVEL, timed, other >= _SURE], [way, "in step", "another shape"], "flat")
    columns = pair.a.genes, lag, lower, upper, q, kind
    table = pd.DataFrame(dict(zip(_COLUMNS, columns, strict=True)))
    order = np.lexsort([-kinds.max(axis=1), flat > 0.5, p])
    notes = []
    if (q <= LEVEL).any() and not (pair.a.replicated or pair.b.replicated):
        notes.append("With no replicates, a gene's lag may be that of a few odd samples.")
    if lacking := len(alignment.pair.weights) - len(table):
        notes.append(f"{lacking:,} genes lack over a fifth of their times, and get no lag.")
    return GeneLags(table.iloc[order].reset_index(drop=True), alignment, tuple(notes))


def on_common_time(alignment: Alignment) -> Pair | None:
    """The matched parts of the pair, with a's samples at their times in b; None if too short."""
    pair, timing = alignment.pair, alignment.map
    pair = pair.with_genes(np.flatnonzero(pair.measured >= _LEAST_MEASURED)).filled()
    a, b = pair.a, pair.b
    in_b = np.ones(len(b), bool)
    for name, start, end in timing.gaps:
        in_b &= (name != b.name) | (b.time < start) | (b.time > end)
    in_a = ~np.isnan(timing.time_b)
    if in_a.sum() < _FEWEST_TIMES or not len(pair.weights):
        return None
    if not pair.options.loop:
        in_b &= np.abs(b.time - np.clip(b.time, *timing.time_b[in_a][[0, -1]])) <= b.step
    a, b = replace(a, time=timing.time_b).take(in_a), b.take(in_b)
    return replace(pair, a=a, b=b).thinned(_MOST_TIMES) if len(b) >= _FEWEST_TIMES else None


def _side_weights(lag: np.ndarray, p: np.ndarray) -> np.ndarray:
    """Weights with a mean of 1 over early and late, by how the other clear genes divide."""
    late, clear = (lag > 0).astype(int), p <= CLEAR
    counts = np.bincount(late[clear], minlength=2)
    return 2 * (counts[late] - clear + 2) / (counts.sum() - clear + 4)
