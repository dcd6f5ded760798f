"""The page for ``rhythms``."""

import math
from collections.abc import Sequence

from matplotlib.artist import Artist
from matplotlib.figure import Figure

from genedial.errors import InputError
from genedial.plot import rhythms as plots
from genedial.plot import style
from genedial.report.page import Exhibit, Page
from genedial.rhythm import Rhythms
from genedial.rhythm.table import change_counts

_DEFAULT_CURVES, _MOST_CURVES, _CURVES_IN_A_ROW = 6, 24, 3

Panels = Sequence[tuple[str, str | None]]


def page(result: Rhythms, *, genes: Sequence[str] = ()) -> Page:
    """What cycles or changed, with the curves of ``genes``; by default, of the strongest."""
    found, exhibits, tables = result.hits(), [], {}
    title = "Rhythms"
    if result.periods is not None:
        title, tables["Periods"] = "Period scan", result.periods
        exhibits += _scan(result)
    elif result.reference is not None:
        title, tables["Changes"] = "Changes of rhythm", change_counts(result.table).reset_index()
        exhibits += [*_comparison(result), *_overview(result)]
    elif len(found):
        exhibits += _overview(result)
    if panels := _panels(result, genes):
        caption = "Measured values, less each series' own offset, and the least-squares wave."
        exhibits.insert(0, Exhibit("curves", _curves(result, panels), caption))
    if len(found):
        tables["Genes, strongest first"] = found.drop(columns="status")
    return Page(title, result.answer, exhibits, tables, result.notes)


def _panels(result: Rhythms, genes: Sequence[str]) -> Panels:
    """The gene of each panel and, in a scan, its series: waves of unlike periods do not overlay."""
    if len(genes) > _MOST_CURVES:
        raise InputError(f"A report draws at most {_MOST_CURVES} genes, not {len(genes):,}.")
    found = result.hits()
    if result.periods is None:
        return [(gene, None) for gene in genes or found["gene"].unique()[:_DEFAULT_CURVES]]
    if genes:
        return [(gene, series) for series in result.courses for gene in genes][:_MOST_CURVES]
    found = found[found["series"].isin(result.periods.dropna()["series"])]
    turn = found.groupby("series").cumcount().sort_values(kind="stable")
    best = found.loc[turn.index[:_DEFAULT_CURVES]]
    return list(zip(best["gene"], best["series"], strict=True))


def _curves(result: Rhythms, panels: Panels) -> Figure:
    columns = min(len(panels), _CURVES_IN_A_ROW)
    rows = math.ceil(len(panels) / columns)
    figure = style.figure((2.4 * columns + 1, 2.2 * rows + 0.6))
    keys: dict[str, Artist] = {}
    for index, (gene, series) in enumerate(panels):
        ax = figure.add_subplot(rows, columns, index + 1)
        plots.curves(result, gene, group=series, legend=False, ax=ax)
        keys |= {label: mark for mark, label in zip(*ax.get_legend_handles_labels(), strict=True)}
        if index % columns:
            ax.set_ylabel("")
        if index < len(panels) - columns:
            ax.set_xlabel("")
    if len(result.courses) > 1:
        figure.legend(keys.values(), keys, loc="outside upper center", ncols=4, frameon=False)
    return figure


def _overview(result: Rhythms) -> list[Exhibit]:
    exhibits = [Exhibit("peaks", plots.peaks(result), "When the genes that cycle peak.")]
    if len(result.hits()):
        which = "cycle" if result.reference is None else "differ"
        caption = (
            f"The genes that {which} (at most the strongest {plots.MOST_ROWS:,}), a row each. "
            "Red is above a gene's mean, blue below, and grey missing."
        )
        exhibits.insert(0, Exhibit("heatmap", plots.heatmap(result), caption))
    return exhibits


def _comparison(result: Rhythms) -> list[Exhibit]:
    caption = "Genes below the line are damped; those that are undecided are left out."
    decided = change_counts(result.table).drop(columns="undecided").sum(axis=1)
    return [
        Exhibit(f"changes-{number}", plots.changes(result, condition=name), caption)
        for number, name in enumerate(decided.index[decided > 0], 1)
    ]


def _scan(result: Rhythms) -> list[Exhibit]:
    caption = (
        "How much of the variance of a series' clearest genes each period explains. "
        "The line is faint where the series is too short to fix a period."
    )
    return [Exhibit("spectrum", plots.spectrum(result), caption)] if result.spectra else []
