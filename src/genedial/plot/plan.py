"""Figures of a plan."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from genedial.circular import DAY
from genedial.plan import Plan
from genedial.plot import style


def overview(result: Plan) -> Figure:
    """The genes found by size of study, beside the power by peak in the smallest."""
    figure = style.figure((9, 3.6))
    left, right = figure.subplots(1, 2)
    discoveries(result, ax=left)
    left.legend().remove()
    power_by_peak(result, ax=right)
    return figure


def discoveries(result: Plan, *, ax: Axes | None = None) -> Axes:
    """The genes that each design should find."""
    ax = style.axes(ax)
    for index, (design, rows) in enumerate(result.table.groupby("design", sort=False)):
        look: dict = style.line(index) | {"marker": style.MARKERS[index], "fillstyle": "none"}
        ax.plot(rows["samples"], rows["genes_found"], label=design, clip_on=False, **look)
    ax.set(xlabel="Samples in all", ylabel="Genes expected to be found")
    ax.set(xlim=(0, None), ylim=(0, max(1.05 * result.table["genes_found"].max(), 1)))
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 1.2, 2.4, 6, 10]))
    style.legend(ax, "Design")
    return ax


def power_by_peak(result: Plan, *, samples: int | None = None, ax: Axes | None = None) -> Axes:
    """Which peaks each design is weak at, in a study of ``samples``; by default the smallest."""
    ax, samples = style.axes(ax), samples or int(result.table["samples"].min())
    for index, design in enumerate(result.table["design"].unique()):
        power = result.power_by_peak[samples, design]
        ax.plot(np.r_[power, power[0]], label=design, clip_on=False, **style.line(index))
    ax.set(ylabel=f"Power with {samples:,} samples", xlim=(0, DAY), ylim=(0, 1))
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    style.cycle_axis(ax.xaxis, DAY, f"Peak of a gene of amplitude {result.amplitude:g} (h)")
    style.legend(ax, "Design")
    return ax
