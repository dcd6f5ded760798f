"""The page for ``rhythms``."""

from collections.abc import Sequence

from genedial.plot import rhythms as plots
from genedial.plot.rhythms import marks
from genedial.report.explorer import Explorer, Panel
from genedial.report.page import Exhibit, Page
from genedial.rhythm import Rhythms
from genedial.rhythm.table import CHANGES, change_counts

_DEFAULT_CURVES, _DEFAULT_PANELS = 6, 24


def page(
    result: Rhythms,
    *,
    genes: Sequence[str] = (),
    heatmap: Sequence[str] = (),
    dark: marks.Dark = "auto",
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
    found, title, tables = result.hits(), "Rhythms", {}
    exhibits = _curves(result, genes, dark)
    if result.periods is not None:
        title, tables["Periods"] = "Period scan", result.periods
        exhibits += _scan(result)
    else:
        if result.overall is not None:
            title, tables["Overall"] = "Changes of rhythm", result.overall
            exhibits += _comparison(result, dark)
        exhibits += _overview(result, heatmap, dark)
    if result.enrichment is not None:
        tables["Gene sets, strongest first"] = result.enrichment.sort_values("p_value")
        if (result.enrichment["q_value"] <= result.fdr).any():
            caption = "The strongest gene sets, with 95% intervals."
            exhibits.append(Exhibit("pathways", plots.pathways(result, dark=dark), caption))
    if len(found):
        tables["Genes, strongest first"] = found.drop(columns="status")
    return Page(title, result.answer, exhibits, tables, result.notes, _explorer(result, dark))


def _curves(result: Rhythms, genes: Sequence[str], dark: marks.Dark) -> list[Exhibit]:
    found, groups = result.hits(), None
    if not genes and result.periods is not None:  # the best of each series in turn
        turn = found.groupby(found.index // len(result.genes)).cumcount().sort_values(kind="stable")
        best = turn.index[:_DEFAULT_CURVES]
        genes = found["gene"][best].tolist()
        groups = [list(result.courses)[row // len(result.genes)] for row in best]
    elif not genes:
        most = min(_DEFAULT_CURVES, _DEFAULT_PANELS // max(len(result.parts), 1))
        genes = found["gene"].unique()[:most].tolist()
    if not genes:
        return []
    caption = "Measured values, less each series' own offset, and the fitted wave"
    caption += " with its 95% band." if result.periods is None else "."
    caption += "".join(
        f" Night is shaded, from {start:g} to {end:g}." for start, end in marks.nights(result, dark)
    )
    return [Exhibit("curves", plots.gallery(result, genes, groups=groups, dark=dark), caption)]


def _overview(result: Rhythms, rows: Sequence[str], dark: marks.Dark) -> list[Exhibit]:
    exhibits, found = [], len(result.hits())
    change = rows[0] if len(rows) == 1 and rows[0] in CHANGES else None
    if found or rows:
        which = "cycle" if result.reference is None else "differ"
        which = f"are classed {change}" if change else "were asked for" if rows else which
        caption = (
            f"The genes that {which} (at most {plots.MOST_ROWS:,}), a row each. "
            "Red is above a gene's mean, blue below, and grey missing or not expressed."
        )
        drawing = plots.heatmap(result, () if change else rows, change=change, dark=dark)
        exhibits.append(Exhibit("heatmap", drawing, caption))
    if found or result.contrasts:
        caption = "When the genes that cycle peak."
        exhibits.append(Exhibit("peaks", plots.peaks(result, dark=dark), caption))
    if found and not (result.contrasts or result.parts):
        exhibits.append(Exhibit("volcano", plots.volcano(result), "Genes that cycle are blue."))
    return exhibits


def _comparison(result: Rhythms, dark: marks.Dark) -> list[Exhibit]:
    assert result.overall is not None
    exhibits = []
    if len(result.overall) > 1:
        caption = "The change in all the genes that cycle, with 95% intervals."
        exhibits.append(Exhibit("overall", plots.overall(result), caption))
    if result.parts:
        return exhibits
    decided = change_counts(result.table)[list(CHANGES[:4])].sum(axis=1)
    for number, (name, both) in enumerate(result.overall[["condition", "in_both"]].to_numpy(), 1):
        if decided[name]:
            caption = "Genes below the line are damped; the arrhythmic and undecided are left out."
            exhibits.append(
                Exhibit(f"changes-{number}", plots.changes(result, condition=name), caption)
            )
        if both:
            caption = (
                "The genes that cycle on both sides. The band is the overall shift's interval."
            )
            drawing = plots.shifts(result, condition=name, dark=dark)
            exhibits.append(Exhibit(f"shifts-{number}", drawing, caption))
    return exhibits


def _scan(result: Rhythms) -> list[Exhibit]:
    caption = (
        "How much of the variance of a series' clearest genes each period explains. "
        "The line is faint where the series is too short to fix a period."
    )
    return [Exhibit("spectrum", plots.spectrum(result), caption)] if result.spectra else []


def _explorer(result: Rhythms, dark: marks.Dark) -> Explorer:
    panels = [
        Panel(name, c.time, list(c.samples), c.points(), c.level, c.coefficients, c.period, part)
        for part, own in (result.parts or {"": result}).items()
        for name, c in own.courses.items()
    ]
    x, y = ("reference_amplitude", "amplitude") if result.contrasts else ("amplitude", "p_value")
    label, nights = marks.time_label(result, "Time", dark), marks.nights(result, dark)
    how = result.by, result.fdr, nights, result.period
    return Explorer(result.table, list(result.genes), panels, label, x, y, *how)
