"""The genes that cycle: when they peak, how strongly, and with what period."""

from typing import cast

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.projections.polar import PolarAxes
from matplotlib.ticker import MaxNLocator

from genedial.plot import marks, style
from genedial.plot.rhythms import day
from genedial.rhythm import Rhythms
from genedial.rhythm.periods import FEWEST_CYCLES

_MOST_ON_A_DIAL = 3
MOST_NAMED = 14


def peaks(result: Rhythms, *, dark: day.Dark = "auto", ax: Axes | None = None) -> Axes:
    """When the genes that cycle peak. Groups in rows are each scaled to their tallest bar."""
    style.need(result.periods is None, "This figure needs one period for all genes, not a scan.")
    edges = np.linspace(0, result.period, 25)
    counts = {
        name: np.histogram(own["peak"][own["q_value"] <= result.fdr], edges)[0]
        for name, own in result.own_rhythms().items()
    }
    if len(counts) > _MOST_ON_A_DIAL if ax is None else not isinstance(ax, PolarAxes):
        ax = _rows(ax, counts, edges, result)
        day.cycle_axis(ax, result, "Genes by peak time", dark)
        return ax
    ax = _dial(style.dial(ax, result.period), counts)
    day.shade(ax, result, dark, 2 * np.pi / result.period)
    return style.finish(ax, xlabel=day.time_label(result, "Genes by peak time", dark))


def _dial(ax: Axes, groups: dict[str, np.ndarray]) -> Axes:
    edges, tallest = np.linspace(0, 2 * np.pi, 25), np.max(list(groups.values()), axis=0)
    for index, (name, counts) in enumerate(groups.items()):
        look = style.line(index)
        ax.bar(edges[:-1], counts, edges[1], align="edge", alpha=0.25, color=look["color"])
        outline = np.r_[edges.repeat(2)[1:-1], edges[-1]], np.r_[counts.repeat(2), counts[0]]
        label = f"{style.label(name, 20)} ({counts.sum():,})" if len(groups) > 1 else ""
        ax.plot(*outline, label=label, **look)
    emptiest = tallest.reshape(8, 3).max(axis=1).argmin()  # between two labels of time
    cast(PolarAxes, ax).set_rlabel_position(45 * (emptiest + 0.5))
    ax.yaxis.set_major_locator(MaxNLocator(4, integer=True, prune="both"))
    ax.tick_params(axis="y", labelsize=8)
    return ax


def _rows(ax: Axes | None, groups: dict, edges: np.ndarray, result: Rhythms) -> Axes:
    names = (f"{style.label(name, 26)} ({counts.sum():,})" for name, counts in groups.items())
    ax, parts = style.rows(ax, names, 0.36, 5.6), result.parts.values()
    within = [at for part in parts if part.contrasts for at in range(len(part.courses))]
    for row, counts in enumerate(groups.values()):
        tops = row + 0.4 - 0.85 * counts / max(counts.max(), 1)
        colour = style.colour(within[row] if within else row)
        ax.stairs(tops, edges, baseline=row + 0.4, fill=True, color=colour)
    return ax


def volcano(result: Rhythms, *, ax: Axes | None = None) -> Axes:
    """Each gene's evidence against its amplitude. Those that cycle are blue."""
    ax, rows = style.axes(ax), result.table.dropna(subset=["p_value", "amplitude"])
    x, y = rows["amplitude"], -np.log10(rows["p_value"].clip(1e-300))
    found = rows["q_value"] <= result.fdr
    ax.scatter(x[~found], y[~found], **style.points(0, len(rows), color="#BBBBBB"))
    ax.scatter(x[found], y[found], **style.points(0, len(rows)))
    named = (x * y)[found].nlargest(MOST_NAMED).index
    ax.scatter(x[named], y[named], **style.points(0, 300))
    ax.set(xlabel=day.level_label(result, "Amplitude"), xlim=(0, None), ylim=(0, None))
    name_genes(ax, rows.loc[named], x[named], y[named])
    return style.finish(ax, ylabel="−log10 p")


def name_genes(ax: Axes, rows: pd.DataFrame, x: pd.Series, y: pd.Series) -> None:
    marks.name_points(ax, rows.get("symbol", rows["gene"]), x, y, fontstyle="italic")


def spectrum(result: Rhythms, *, ax: Axes | None = None) -> Axes:
    """How much of the variance of a series' clearest genes each period explains. The line is faint
    where the series is too short to fix a period.
    """
    if result.periods is None:
        raise style.NothingToDrawError('This figure needs a scan: give `period="scan"`.')
    ax, rows, few = style.axes(ax), result.periods, len(result.spectra) <= len(style.COLOURS)
    group = "" if result.by is None else rows[result.by] + " "
    periods = rows.set_index(group + rows["series"])
    for index, (name, curve) in enumerate(result.spectra.items()):
        row, look = periods.loc[name], style.line(index)
        found = f"{row['period']:.3g}" if row["period"] > 0 else row["status"]
        ax.plot(curve, alpha=0.3, **look)
        fixable = curve[curve.index * FEWEST_CYCLES <= row["length"]]
        ax.plot(fixable, label=f"{style.label(name, 16)}: {found}" * few, **look)
    if result.spectra:
        style.log_axis(ax.xaxis, *ax.dataLim.intervalx)
    ax.set_xlabel(day.time_label(result, "Period"))
    return style.finish(ax, ylim=(0, 1), ylabel="Share of variance explained")
