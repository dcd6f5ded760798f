"""The report of an alignment, a multiple alignment, a ranking or a delay search."""

from genedial.align import Alignment, MultipleAlignment, Ranking
from genedial.align.courses.selection import Groups
from genedial.plot.alignment import four_panels
from genedial.report.page import Exhibit, Page
from genedial.result import Result

_TIMING = ["series", "normalised_score", "correlation", "stretch", "shift", "status"]
# For each further analysis: its figure's file name and caption, and its table's heading, if any.
_ANALYSES = {
    "per_gene": (
        "genes",
        "The genes with the clearest lags. The first series is drawn where the common map puts it.",
        "Genes",
    ),
    "tests": ("nulls", "A lower score is a closer match.", "Tests"),
    "stability": ("stability", "Small areas: the path depends little on the choice of genes.", ""),
    "ward": ("ward", "Clustering ignores the order of the times.", "Clustering against warping"),
    "probabilities": (
        "probabilities",
        "The probability of each match. A column sums to 1 at most.",
        "",
    ),
    "superpositions": (
        "superpositions",
        "Each group aligned alone. A star marks a warp of its own.",
        "Groups of genes",
    ),
}


def page(result: Result, *, groups: Groups | None = None) -> Page:
    """The page for any result of ``genedial.align``. ``groups`` are the genes to draw."""
    if isinstance(result, Alignment):
        return _pairwise(result, groups)
    if isinstance(result, MultipleAlignment):
        title, name = "Multiple alignment", "paths"
        caption = "Each series' path against the consensus. A steeper line is a slower series."
        tables = {"Against the first series": result.against_first.table[_TIMING]}
    elif isinstance(result, Ranking):
        title, name, tables = "Ranking", "ranking", {"Series": result.table[_TIMING]}
        caption = "Shorter is closer. A hollow bar is a series that was not shown to correspond."
    else:
        title, name, tables = "Delay search", "best-pair", {"Best pairs": result.table}
        caption = f"The best pair (q = {result.table['q_value'].min():.2g})."
    exhibits = [Exhibit(name, result.plot(), caption)] if len(result.table) else []
    return Page(title, result.describe(), exhibits, tables)


def _pairwise(result: Alignment, groups: Groups | None) -> Page:
    caption = (
        "The two series (A, B; a band is the SD over a group's genes), the path on the distances "
        f"over all {len(result.pair.weights):,} genes (C), and both series in aligned time (D)."
    )
    exhibits = [Exhibit("alignment", four_panels(result, groups), caption)]
    tables = {}
    if result.status == "ok":
        caption = "When the second series reaches the state that the first has at each time."
        exhibits.insert(0, Exhibit("time-map", result.plot(), caption))
        tables["Time map"] = result.map.to_frame()
    for keyword, analysis in result.analyses.items():
        name, caption, heading = _ANALYSES[keyword]
        if len(analysis.table):
            exhibits.append(Exhibit(name, analysis.plot(), caption))
            if heading:
                tables[heading] = analysis.table.drop(columns="genes", errors="ignore")
    return Page("Time warping", result.describe(), exhibits, tables | {"Path": result.table})
