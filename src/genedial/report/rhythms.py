"""The page for ``rhythms``."""

from collections.abc import Sequence

from genedial.plot import rhythms as plots
from genedial.plot.rhythms import day
from genedial.report.explorer import Panel, explorer
from genedial.report.page import Page
from genedial.rhythm import Rhythms
from genedial.rhythm.table import CHANGES, change_counts

_DEFAULT_CURVES, _DEFAULT_PANELS = 6, 24


def page(
    result: Rhythms,
    *,
    genes: Sequence[str] = (),
    heatmap: Sequence[str] = (),
    dark: day.Dark = "auto",
) -> Page:
    """What cycles or changed.

    Parameters
    ----------
    genes
        Those whose curves are drawn; by default, the strongest.
    heatmap
        The genes of the heat map, or one class of change.
    dark
        When the lights go off and on; by default 12 and 24, if times are ZT or CT.
    """
    found, scan, sets = result.hits(), result.periods is not None, result.enrichment
    tables = {
        "Periods": result.periods,
        "Overall": result.overall,
        "Gene sets, strongest first": None if sets is None else sets.sort_values("p_value"),
        "Genes, strongest first": found.drop(columns="status"),
    }
    title = "Period scan" if scan else "Changes of rhythm" if result.contrasts else "Rhythms"
    page = Page(title, result.answer, tables, explorer=lambda: _explorer(result, dark))
    _curves(page, result, genes, dark)
    _comparison(page, result, dark)
    if result.spectra:
        page.draw("spectrum", plots.spectrum, result)
    if len(found) or heatmap:
        change = heatmap[0] if len(heatmap) == 1 and heatmap[0] in CHANGES else None
        which = "cycle" if result.reference is None else "differ"
        which = f"are classed {change}" if change else "were asked for" if heatmap else which
        rows, note = () if change else heatmap, f"These genes {which}."
        page.draw("heatmap", plots.heatmap, result, rows, change=change, dark=dark, note=note)
    if len(found) or result.contrasts:
        page.draw("peaks", plots.peaks, result, dark=dark)
    if len(found) and not (scan or result.contrasts or result.parts):
        page.draw("volcano", plots.volcano, result)
    page.draw("pathways", plots.pathways, result, dark=dark)
    return page


def _curves(page: Page, result: Rhythms, genes: Sequence[str], dark: day.Dark) -> None:
    found, groups = result.hits(), None
    if not genes and result.periods is not None:  # the best of each series in turn
        turn = found.groupby(found.index // len(result.genes)).cumcount().sort_values(kind="stable")
        best = turn.index[:_DEFAULT_CURVES]
        genes = found["gene"][best].tolist()
        groups = [list(result.courses)[row // len(result.genes)] for row in best]
    elif not genes:
        most = min(_DEFAULT_CURVES, _DEFAULT_PANELS // max(len(result.parts), 1))
        genes = found["gene"].unique()[:most].tolist()
    if genes:
        nights = day.nights(result, dark)
        note = " ".join(f"Night is shaded, from {start:g} to {end:g}." for start, end in nights)
        page.draw("curves", plots.gallery, result, genes, groups=groups, dark=dark, note=note)


def _comparison(page: Page, result: Rhythms, dark: day.Dark) -> None:
    if result.overall is not None and len(result.overall) > 1:
        page.draw("overall", plots.overall, result)
    if result.overall is None or result.parts:
        return
    decided = change_counts(result.table)[list(CHANGES[:4])].sum(axis=1)
    for number, (name, both) in enumerate(result.overall[["condition", "in_both"]].to_numpy(), 1):
        if decided[name]:
            page.draw(f"changes-{number}", plots.changes, result, condition=name)
        if both:
            page.draw(f"shifts-{number}", plots.shifts, result, condition=name, dark=dark)


def _explorer(result: Rhythms, dark: day.Dark) -> dict:
    panels = [
        Panel(name, c.time, list(c.samples), c.points(), c.level, c.coefficients, c.period, part)
        for part, own in (result.parts or {"": result}).items()
        for name, c in own.courses.items()
    ]
    axes = ("reference_amplitude", "amplitude") if result.contrasts else ("amplitude", "p_value")
    nights = [(*night, result.period) for night in day.nights(result, dark)]
    settings = {"time": day.time_label(result, "Time", dark), "by": result.by, "fdr": result.fdr}
    return explorer(result.table, result.genes, panels, axes=axes, nights=nights, **settings)
