"""When genes peak, and with what period."""

from typing import cast

import numpy as np
from matplotlib.axes import Axes
from matplotlib.projections.polar import PolarAxes
from matplotlib.ticker import LogLocator, MaxNLocator, NullLocator, ScalarFormatter

from genedial.errors import InputError
from genedial.plot import style
from genedial.plot.rhythms import marks
from genedial.rhythm import Rhythms
from genedial.rhythm.periods import FEWEST_CYCLES

_MOST_ON_A_DIAL = 3


def peaks(result: Rhythms, *, dark: marks.Dark = "auto", ax: Axes | None = None) -> Axes:
    """The peak times of the genes that cycle in each group: on a dial, or for many in rows."""
    marks.need_one_period(result)
    edges = np.linspace(0, result.period, 25)
    counts = {
        name: np.histogram(own["peak"][own["q_value"] <= result.fdr], edges)[0]
        for name, own in result.own_rhythms().items()
    }
    if len(counts) > _MOST_ON_A_DIAL if ax is None else not isinstance(ax, PolarAxes):
        ax = _rows(style.axes(ax, size=(5.6, 0.36 * len(counts) + 1.2)), counts, edges, result)
        marks.cycle_axis(ax.xaxis, result, "Genes by peak time", dark)
        marks.shade(ax, result, dark)
        return ax
    ax = _dial(style.axes(ax, polar=True), counts, result.period)
    ax.set_xlabel(marks.time_label(result, "Genes by peak time", dark))
    marks.shade(ax, result, dark, 2 * np.pi / result.period)
    return ax


def _dial(ax: Axes, groups: dict[str, np.ndarray], period: float) -> Axes:
    edges, tallest = np.linspace(0, 2 * np.pi, 25), np.max(list(groups.values()), axis=0)
    for index, (name, counts) in enumerate(groups.items()):
        look = style.line(index)
        ax.bar(edges[:-1], counts, edges[1], align="edge", alpha=0.25, color=look["color"])
        outline = np.r_[edges.repeat(2)[1:-1], edges[-1]], np.r_[counts.repeat(2), counts[0]]
        ax.plot(*outline, label=f"{style.label(name, 20)} ({counts.sum():,})", **look)
    emptiest = tallest.reshape(8, 3).max(axis=1).argmin()  # between two labels of time
    cast(PolarAxes, ax).set_rlabel_position(45 * (emptiest + 0.5))
    ax.set(theta_zero_location="N", theta_direction=-1)
    ax.set_xticks(edges[:-1:3], [f"{time:.4g}" for time in np.arange(8) * period / 8])
    ax.yaxis.set_major_locator(MaxNLocator(4, integer=True, prune="both"))
    ax.tick_params(axis="y", labelsize=8)
    ax.grid(alpha=0.4)
    if len(groups) > 1:
        style.legend(ax)
    return ax


def _rows(ax: Axes, groups: dict[str, np.ndarray], edges: np.ndarray, result: Rhythms) -> Axes:
    """Each row is scaled to its own tallest bar, and its label has its number of genes."""
    within = [
        at for part in result.parts.values() if part.contrasts for at in range(len(part.courses))
    ]
    for index, counts in enumerate(groups.values()):
        colour = marks.colour(within[index] if within else index)
        heights = 0.85 * counts / max(counts.max(), 1) - index
        ax.stairs(heights, edges, baseline=-index, fill=True, color=colour)
    names = [f"{style.label(name, 26)} ({counts.sum():,})" for name, counts in groups.items()]
    ax.set_yticks(0.3 - np.arange(len(groups)), names, size=9)
    ax.tick_params(axis="y", length=0)
    ax.set_xlim(edges[0], edges[-1])
    return ax


def spectrum(result: Rhythms, *, ax: Axes | None = None) -> Axes:
    """How well each period fits a series' clearest genes; faint where too long to be fixed."""
    if result.periods is None:
        raise InputError('This figure needs a scan: give `period="scan"`.')
    ax, rows = style.axes(ax), result.periods
    group = "" if result.by is None else rows[result.by] + " "
    periods = rows.set_index(group + rows["series"])
    for index, (name, curve) in enumerate(result.spectra.items()):
        row, look = periods.loc[name], style.line(index)
        found = f"{row['period']:.3g}" if row["period"] > 0 else row["status"]
        ax.plot(curve, alpha=0.3, **look)
        fixable = curve[curve.index * FEWEST_CYCLES <= row["length"]]
        ax.plot(fixable, label=f"{style.label(name, 16)}: {found}", **look)
    ax.set(xscale="log", ylim=(0, 1), xlabel=marks.time_label(result, "Period"))
    ax.set_ylabel("Share of variance explained")
    low, high = ax.get_xlim()
    ax.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)) if high > 5 * low else MaxNLocator(6))
    ax.xaxis.set(major_formatter=ScalarFormatter(), minor_locator=NullLocator())
    if 0 < len(result.spectra) <= len(style.COLOURS):
        style.legend(ax)
    return ax
