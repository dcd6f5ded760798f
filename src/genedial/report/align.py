"""The report of an alignment, a multiple alignment, a ranking or a delay search."""

import pandas as pd

from genedial.align import (
    Alignment,
    Delays,
    MatchProbabilities,
    MultipleAlignment,
    Ranking,
    Significance,
    Stability,
    Superpositions,
    WardComparison,
)
from genedial.plot import alignment as figures
from genedial.plot import alignment_analyses as more
from genedial.report.page import Exhibit, Page

Analysis = Significance | Stability | WardComparison | MatchProbabilities | Superpositions
_TIMING = ["series", "normalised_score", "correlation", "stretch", "shift", "status"]


def page(
    result: Alignment | MultipleAlignment | Ranking | Delays,
    *analyses: Analysis,
    groups: figures.Groups | None = None,
) -> Page:
    """The page for any result of ``genedial.align``.

    ``analyses`` of an `Alignment` are added to its page, and ``groups`` are the genes to draw.
    """
    if isinstance(result, Alignment):
        return _pairwise(result, analyses, groups)
    if isinstance(result, MultipleAlignment):
        title, exhibits = "Multiple alignment", [_paths(result)]
        tables = {"Against the first series": result.against_first.to_frame()[_TIMING]}
    elif isinstance(result, Ranking):
        caption = "Shorter is closer. A hollow bar is a series that was not shown to correspond."
        title, exhibits = "Ranking", [Exhibit("ranking", more.ranks(result), caption)]
        tables = {"Series": result.to_frame()[_TIMING]}
    else:
        title, exhibits, tables = "Delay search", [], {"Best pairs": result.to_frame()}
        if len(result.table):
            caption = f"The best pair (q = {result.table['q_value'].iloc[0]:.2g})."
            exhibits = [Exhibit("best-pair", more.delayed_pair(result), caption)]
    return Page(title, [result.sentence], exhibits, tables, result.notes)


def _paths(result: MultipleAlignment) -> Exhibit:
    caption = "Each series' path against the consensus. A steeper line is a slower series."
    return Exhibit("paths", more.paths(result), caption)


def _pairwise(
    result: Alignment, analyses: tuple[Analysis, ...], groups: figures.Groups | None
) -> Page:
    caption = (
        "The two series (A, B; a band is the SD over a group's genes), the path on the distances "
        f"over all {len(result.pair.weights):,} genes (C), and both series in aligned time (D)."
    )
    exhibits = [Exhibit("alignment", figures.four_panels(result, groups), caption)]
    tables = {}
    if result.status == "ok":
        caption = "When the second series reaches the state that the first has at each time."
        exhibits.insert(0, Exhibit("time-map", figures.time_map(result), caption))
        tables["Time map"] = result.map.to_frame()
    for analysis in analyses:
        exhibits += _exhibits(result, analysis)
        tables |= _tables(analysis)
    answer = [result.sentence, *(note for analysis in analyses for note in analysis.notes)]
    return Page(
        "Time warping", answer, exhibits, tables | {"Path": result.to_frame()}, result.notes
    )


def _exhibits(result: Alignment, analysis: Analysis) -> list[Exhibit]:
    match analysis:
        case Significance():
            return [Exhibit("nulls", more.nulls(analysis), "A lower score is a closer match.")]
        case Stability():
            caption = "The smaller the areas, the less the path depends on the choice of genes."
            return [Exhibit("stability", more.areas(analysis), caption)]
        case WardComparison():
            caption = "Clustering ignores the order of the times, and often groups a series alone."
            return [Exhibit("ward", more.tree(analysis), caption)]
        case MatchProbabilities():
            caption = "The probability of each match. A column sums to 1 at most."
            return [Exhibit("probabilities", more.probabilities(result, analysis), caption)]
        case Superpositions() if not analysis.maps.empty:
            caption = "Each group aligned alone. A star marks a warp of its own."
            return [Exhibit("superpositions", more.group_maps(result, analysis), caption)]
    return []


def _tables(analysis: Analysis) -> dict[str, pd.DataFrame]:
    match analysis:
        case Significance():
            return {"Tests": analysis.to_frame()}
        case WardComparison():
            return {"Clustering against warping": analysis.to_frame()}
        case Superpositions() if len(analysis.table):
            return {"Groups of genes": analysis.to_frame().drop(columns="genes")}
    return {}
