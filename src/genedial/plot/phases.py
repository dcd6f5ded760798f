"""Figures of a model's panel, and of the phases that it gives."""

import numpy as np
from matplotlib.axes import Axes

from genedial import circular
from genedial.clocks import Model, Prediction
from genedial.plot import style

MOST_GENES = 30
MOST_ARCS = 40


def panel(model: Model, *, ax: Axes | None = None) -> Axes:
    """The genes of most weight, each with the hour of its peak."""
    genes = model.to_frame().nlargest(MOST_GENES, "weight")[::-1]
    ax = style.axes(ax, size=(5.6, 1.0 + 0.2 * len(genes)))
    bars = ax.barh(range(len(genes)), genes["weight"], color=style.COLOURS[0])
    hours = (genes["peak"].round() % model.period).map("{:.0f} h".format)
    if "housekeeper" in genes:
        hours = hours.mask(genes["housekeeper"], "housekeeper")
    ax.bar_label(bars, hours, padding=3, fontsize=8)
    ax.set_yticks(range(len(genes)), [style.label(gene) for gene in genes["gene"]], fontsize=9)
    ax.set(xlabel="Share of the model's weight", ylim=(-0.7, len(genes) - 0.3))
    ax.margins(x=0.1)
    return ax


def arcs(result: Prediction, *, what: str = "phase", ax: Axes | None = None) -> Axes:
    """The first samples' phases with their 90% arcs, beside the times at which they were taken."""
    table, period = result.table.head(MOST_ARCS), result.model.period
    ax, rows = style.axes(ax, size=(7.0, 1.2 + 0.2 * len(table))), np.arange(len(table))
    start = 0 if what == "phase" else period / 2  # melatonin's onset is near midnight
    hours = np.array([table["phase"], table["lower"], result.samples["time"].head(MOST_ARCS)])
    phase, lower, time = circular.wrap(hours - start, period)
    if not np.isnan(lower).all():
        upper = lower + circular.arc_length(table["lower"], table["upper"], period)
        for turn, name in ((0, "90% interval"), (period, "")):
            ax.hlines(rows, lower - turn, upper - turn, style.COLOURS[5], lw=4, label=name)
    ax.plot(phase, rows, "o", color=style.COLOURS[0], label=what, clip_on=False)
    if not np.isnan(time).all():
        ax.plot(time, rows, "x", color=style.COLOURS[1], label="time taken", clip_on=False)
    ax.set_yticks(rows, [style.label(name, 24) for name in table["sample"]], fontsize=9)
    style.cycle_axis(ax.xaxis, period, f"{what.capitalize()} (h)")
    if start:
        ax.set_xticklabels(f"{hour:g}" for hour in (ax.get_xticks() + start) % period)
    ax.set(xlim=(0, period), ylim=(len(table) - 0.3, -0.7))
    style.legend(ax)
    return ax


def offsets(result: Prediction, *, ax: Axes | None = None) -> Axes:
    """How far each sample's clock is ahead of the time at which it was taken."""
    ax, period = style.axes(ax, size=(6.4, 4.0)), result.model.period
    time, offset = result.samples["time"].to_numpy() % period, result.table["offset"].to_numpy()
    ax.axhline(0, color=style.GREY, lw=0.8)
    style.scatter_samples(ax, time, offset, result.samples)
    style.cycle_axis(ax.xaxis, period, "Time taken (h)")
    ax.set(xlim=(0, period), ylabel="Phase − time (h); above 0 is early")
    return ax


def histogram(result: Prediction, *, ax: Axes | None = None) -> Axes:
    """How many samples fall in each hour of the cycle."""
    ax, period = style.axes(ax), result.model.period
    ax.hist(result.phase, 24, range=(0, period), color=style.COLOURS[0], rwidth=0.9)
    style.cycle_axis(ax.xaxis, period, "Phase (h)")
    ax.set(xlim=(0, period), ylabel="Samples")
    return ax
