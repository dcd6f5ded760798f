"""Figures of an ordered cohort."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from genedial import circular
from genedial.order import Ordering
from genedial.plot import marks, style
from genedial.stats.harmonic import least_squares

_MOST_ARCS = 24
_MOST_CURVES = 12


def dial(result: Ordering, *, ax: Axes | None = None) -> Axes:
    """Each sample's phase, and the 90% arcs of up to 24 of them. The distance from the centre only
    keeps them apart.
    """
    table, period = result.table.dropna(subset="phase").sort_values("phase"), result.period
    arced = slice(None, None, 1 + (len(table) - 1) // _MOST_ARCS)
    width = circular.arc_length(table["lower"], table["upper"], period)
    ax, turn, place = style.dial(ax, period), 2 * np.pi / period, 0.69 + marks.spread(len(table))
    place[arced] = 0.69 + marks.spread(len(place[arced]))  # or a stride may give them one radius
    angles = (table["lower"].to_numpy() + np.linspace(0, 1, 60)[:, None] * width)[:, arced] * turn
    ax.plot(angles, np.broadcast_to(place[arced], angles.shape), color=style.colour(5), lw=1.2)
    ax.scatter(table["phase"] * turn, place, zorder=3, **style.points(0, len(table)))
    return style.finish(ax, ylim=(0, 1.02), yticks=[], xlabel=_axis_name(result))


def curves(result: Ordering) -> Figure:
    """Genes that placed the samples. They fit these phases by construction, so their fit is no
    evidence of a cycle.
    """
    columns = np.flatnonzero(result.data.genes.isin(result.clock_genes or result.own_genes))
    style.need(len(columns) and result.in_cohort.any(), "The samples were not placed as a cohort.")
    phase, values = result.phase[result.in_cohort], result.data.values[result.in_cohort][:, columns]
    hours = np.linspace(0, result.period, 97)
    seen, line = (
        np.column_stack([np.ones(len(t)), circular.harmonics(t, 2, result.period)])
        for t in (phase, hours)
    )
    fit = least_squares(seen, values, ridge=0.01)
    left = np.nansum((values - seen @ fit) ** 2, axis=0)
    total = np.nansum((values - fit[0]) ** 2, axis=0) + 1e-12
    shown = np.argsort(left / total)[:_MOST_CURVES]
    figure = style.grid(len(shown), 4, (1.9, 1.7))
    for ax, gene in zip(figure.axes, shown, strict=True):
        ax.scatter(phase, values[:, gene], **style.points(0, 4 * len(phase)))
        ax.plot(hours, line @ fit[:, gene], color=style.colour(1))
        ax.set_title(style.label(result.data.names[columns[gene]], 18), fontsize=10)
        style.cycle_axis(ax.xaxis, result.period, _axis_name(result), 4)
        ax.set_ylabel("log2 expression")
    return style.finish_grid(figure)


def _axis_name(result: Ordering) -> str:
    return f"Phase (h; {style.label(result.time_reference or 'origin and direction unknown')})"
