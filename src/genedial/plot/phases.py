"""Figures of a model's panel, and of the phases that it gives."""

import numpy as np
from matplotlib.axes import Axes

from genedial import circular
from genedial.clocks import Model, Prediction
from genedial.plot import marks, style

_MOST_GENES = 30
MOST_ARCS = 40


def panel(model: Model, *, ax: Axes | None = None) -> Axes:
    """The panel's genes of most weight, up to 30. The hour beside a bar is that gene's peak."""
    genes = model.to_frame().nlargest(_MOST_GENES, "weight")
    ax = style.rows(ax, map(style.label, genes["gene"]), width=5.6)
    bars = ax.barh(range(len(genes)), genes["weight"], color=style.colour(0))
    hours = (genes["peak"].round() % model.period).map("{:.0f} h".format)
    if "housekeeper" in genes:
        hours = hours.mask(genes["housekeeper"], "housekeeper")
    ax.bar_label(bars, hours, padding=3, fontsize=8)
    return style.finish(ax, xlabel="Share of the model's weight", xmargin=0.1)


def arcs(result: Prediction, *, what: str = "phase", ax: Axes | None = None) -> Axes:
    """A dot is the hour that a sample's genes show, and any bar its 90% interval."""
    table, period = result.table.head(MOST_ARCS), result.model.period
    ax, rows = (
        style.rows(ax, (style.label(name, 24) for name in table["sample"])),
        range(len(table)),
    )
    start = 0 if what == "phase" else period / 2  # melatonin's onset is near midnight
    marks.intervals(ax, rows, table[["phase", "lower", "upper"]] - start, period=period, label=what)
    time = circular.wrap(result.samples["time"].to_numpy()[:MOST_ARCS] - start, period)
    zero = "clock" if start else style.label(result.model.time_reference)
    if not np.isnan(time).all():
        ax.plot(time, rows, "x", color=style.colour(1), label="time taken", clip_on=False)
    style.cycle_axis(ax.xaxis, period, f"{what.capitalize()} (h; {zero})")
    if start:
        ax.set_xticklabels(f"{hour:g}" for hour in (ax.get_xticks() + start) % period)
    return style.finish(ax)


def offsets(result: Prediction, *, ax: Axes | None = None) -> Axes:
    """How far each sample's clock is ahead of the time at which it was taken."""
    ax, period, samples = style.axes(ax, (6.4, 4.0)), result.model.period, result.samples
    ax.update_datalim([(0, -2), (0, 2)])  # healthy studies differ by this much
    ax.axhline(0, **style.GUIDE)
    groups = marks.grouping(samples, "study", "condition")
    marks.scatter(ax, samples["time"] % period, result.table["offset"], groups)
    style.cycle_axis(ax.xaxis, period, "Time taken (h)")
    return style.finish(ax, ylabel="Phase − time (h); above 0 is early")


def histogram(result: Prediction, *, ax: Axes | None = None) -> Axes:
    """How many samples fall in each hour of the cycle."""
    ax, period = style.axes(ax), result.model.period
    ax.hist(result.phase, 24, range=(0, period), color=style.colour(0), rwidth=0.9)
    style.cycle_axis(ax.xaxis, period, "Phase (h)")
    return style.finish(ax, ylabel="Samples")
