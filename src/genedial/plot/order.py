"""Figures of an ordered cohort."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from genedial import circular
from genedial.order import Ordering
from genedial.plot import style
from genedial.stats.harmonic import least_squares

_MOST_ARCS = 24
_MOST_CURVES, _COLUMNS = 12, 4


def dial(result: Ordering, *, ax: Axes | None = None) -> Axes:
    """Each sample on the clock face, and the 90% arcs of some."""
    table, period = result.table.dropna(subset="phase"), result.period
    table = table.sort_values("phase")
    arced = slice(None, None, 1 + (len(table) - 1) // _MOST_ARCS)
    width = circular.arc_length(table["lower"], table["upper"], period)
    # Steps of the golden ratio keep neighbours in phase apart.
    place = 0.4 + 0.58 * (np.arange(len(table)) * 0.618 % 1)
    ax, turn = style.axes(ax, size=(5.2, 5.2), polar=True), 2 * np.pi / period
    angles = (table["lower"].to_numpy() + np.linspace(0, 1, 60)[:, None] * width)[:, arced] * turn
    ax.plot(angles, np.broadcast_to(place[arced], angles.shape), color=style.COLOURS[5], lw=1.2)
    ax.scatter(table["phase"] * turn, place, zorder=3, **style.points(0, len(table)))
    hours = np.linspace(0, period, 8, endpoint=False)
    ax.set_xticks(hours * turn, [f"{hour:.3g}" for hour in hours])
    ax.set(theta_offset=np.pi / 2, theta_direction=-1, ylim=(0, 1.02), yticks=[])
    ax.set_xlabel(axis_name(result))
    return ax


def curves(result: Ordering) -> Figure:
    """The genes that follow the phases most closely, of those that placed the samples."""
    genes = result.data.genes
    columns = np.flatnonzero(genes.isin(result.clock_genes or result.own_genes))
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
    rows = -(-len(shown) // _COLUMNS)
    figure = style.figure((8.4, 0.5 + 1.7 * rows))
    for place, gene in enumerate(shown):
        ax = style.axes(figure.add_subplot(rows, _COLUMNS, place + 1))
        ax.scatter(phase, values[:, gene], **style.points(0, 4 * len(phase)))
        ax.plot(hours, line @ fit[:, gene], color=style.COLOURS[1])
        ax.set_title(style.label(result.data.names[columns[gene]], 18), fontsize=10)
        ax.set(xlim=(0, result.period), xticks=hours[::24])
    figure.supxlabel(axis_name(result), fontsize=10)
    figure.supylabel("log2 expression", fontsize=10)
    return figure


def axis_name(result: Ordering) -> str:
    """What the phases are measured from."""
    return f"Phase (h; {style.label(result.time_reference or 'origin and direction unknown')})"
