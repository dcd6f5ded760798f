"""The report of an alignment, a multiple alignment, a ranking or a delay search."""

from genedial.align import Alignment, Delays, MultipleAlignment, Ranking
from genedial.align.courses.selection import Groups
from genedial.plot import alignment
from genedial.plot import alignment_analyses as plots
from genedial.report.page import Page

_TIMING = ["series", "normalised_score", "correlation", "stretch", "shift", "status"]
# For each further analysis: its figure's file name, its plot, and its table's heading, if any.
_ANALYSES: dict[str, tuple] = {
    "per_gene": ("genes", plots.strongest_genes, "Genes"),
    "tests": ("nulls", plots.nulls, "Tests"),
    "stability": ("stability", plots.areas, ""),
    "ward": ("ward", plots.tree, "Clustering against warping"),
    "probabilities": ("probabilities", plots.probabilities, ""),
    "superpositions": ("superpositions", plots.group_maps, "Groups of genes"),
}


def page(
    result: Alignment | MultipleAlignment | Ranking | Delays, *, groups: Groups | None = None
) -> Page:
    """The page for any result of ``genedial.align``. ``groups`` are the genes to draw."""
    if isinstance(result, Alignment):
        return _pairwise(result, groups)
    if isinstance(result, MultipleAlignment):
        tables = {"Against the first series": result.against_first.table[_TIMING]}
        page = Page("Multiple alignment", result.describe(), tables)
        page.draw("paths", plots.paths, result)
    elif isinstance(result, Ranking):
        page = Page("Ranking", result.describe(), {"Series": result.table[_TIMING]})
        page.draw("ranking", plots.ranks, result)
    else:
        page = Page("Delay search", result.describe(), {"Best pairs": result.table})
        note = f"This is the best pair (q = {result.table['q_value'].min():.2g})."
        page.draw("best-pair", plots.delayed_pair, result, note=note)
    return page


def _pairwise(result: Alignment, groups: Groups | None) -> Page:
    page = Page("Time warping", result.describe(), {})
    if result.status == "ok":
        page.draw("time-map", alignment.time_map, result)
        page.tables["Time map"] = result.map.to_frame()
    page.draw("alignment", alignment.four_panels, result, groups)
    for keyword, analysis in result.analyses.items():
        name, plot, heading = _ANALYSES[keyword]
        if len(analysis.table):
            page.draw(name, plot, analysis)
        if heading:
            page.tables[heading] = analysis.table.drop(columns="genes", errors="ignore")
    page.tables["Path"] = result.table
    return page
