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
    figure = style.grid(2, 2, (4.1, 3.2))
    discoveries(result, ax=figure.axes[0])
    power_by_peak(result, ax=figure.axes[1])
    return style.finish_grid(figure, shared=False)


def discoveries(result: Plan, *, ax: Axes | None = None) -> Axes:
    """Even times have one sample each, and replicated times several. The best times do most for
    the worst-placed peak, and targeted times for the peaks that these genes have. Designs of equal
    power lie on each other.
    """
    ax = style.axes(ax)
    for index, (design, rows) in enumerate(result.table.groupby("design", sort=False)):
        look = style.line(index, marked=True, fillstyle="none", markersize=7)
        ax.plot(rows["samples"], rows["genes_found"], label=design, clip_on=False, **look)
    ax.set(xlim=(0, None), ylim=(0, max(1.05 * result.table["genes_found"].max(), 1)))
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 1.2, 2.4, 6, 10]))
    return style.finish(ax, "Design", xlabel="Samples in all", ylabel="Genes expected to be found")


def power_by_peak(result: Plan, *, samples: int | None = None, ax: Axes | None = None) -> Axes:
    """A dip is a time of peak at which the design is likelier to miss a gene."""
    ax, samples = style.axes(ax), samples or int(result.table["samples"].min())
    for index, design in enumerate(result.table["design"].unique()):
        power = result.power_by_peak[samples, design]
        ax.plot(np.r_[power, power[0]], label=design, clip_on=False, **style.line(index))
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    style.cycle_axis(ax.xaxis, DAY, f"Peak of a gene of amplitude {result.amplitude:g} (h)")
    return style.finish(ax, "Design", ylabel=f"Power with {samples:,} samples", ylim=(0, 1))
