"""Figures of single cells and their populations."""

import numpy as np
from matplotlib.axes import Axes

from genedial import circular
from genedial.cells import CellPhases
from genedial.cells.populations import MOST_SPREAD, OUT_OF_STEP, WEAK
from genedial.plot import style

MOST_POPULATIONS = 40
_MOST_CELLS = 300  # of each
_CALLS = ("in step", "out of step", "weak", "unclear")


def populations(result: CellPhases, *, ax: Axes | None = None) -> Axes:
    """Each population's phase and 90% arc, over its cells' phases."""
    groups, period = result.groups[:MOST_POPULATIONS], result.model.period
    ax = style.axes(ax, size=(7, 1.2 + 0.32 * len(groups)))
    for place, row in enumerate(groups.itertuples()):
        phases = result.phase[result.population == place]
        phases = phases[:: 1 + len(phases) // _MOST_CELLS]
        heights = place + 0.6 * (np.arange(len(phases)) * 0.618 % 1 - 0.5)
        ax.scatter(phases, heights, s=3, color=style.COLOURS[5], lw=0, alpha=0.6, rasterized=True)
        if np.isnan(row.phase):
            ax.text(period / 2, place, "no common phase", ha="center", va="center", fontsize=8)
            continue
        arc = row.lower + np.array([0, circular.arc_length(row.lower, row.upper, period)])
        for turn in (0, period):
            ax.plot(arc - turn, [place, place], color=style.COLOURS[6], lw=1.2)
        ax.plot(row.phase, place, "o", color=style.COLOURS[6], ms=5, clip_on=False)
    ax.set_yticks(range(len(groups)), map(style.label, result.names[:MOST_POPULATIONS]))
    ax.set(xlim=(0, period), ylim=(len(groups) - 0.5, -0.5))
    style.cycle_axis(ax.xaxis, period, f"Phase (h; {style.label(result.model.time_reference)})")
    return ax


def synchrony(result: CellPhases, *, ax: Axes | None = None) -> Axes:
    """Each population's spread against its cells' amplitude, with 90% intervals."""
    ax, groups = style.axes(ax, size=(6.4, 4)), result.groups
    for index, call in enumerate(_CALLS):
        own = groups[groups["call"] == call]
        if own.empty:
            continue
        spread = own["spread"].fillna((own["spread_lower"] + own["spread_upper"]) / 2)
        look = style.points(index, len(groups))
        faint = {"color": look["color"], "lw": 0.8, "alpha": 0.4}
        ax.hlines(own["amplitude"], own["spread_lower"], own["spread_upper"], **faint)
        ax.vlines(spread, own["amplitude_lower"], own["amplitude_upper"], **faint)
        ax.scatter(own["spread"], own["amplitude"], label=call, **look)
    ax.axvline(OUT_OF_STEP * result.model.period, color=style.GREY, lw=0.8, ls=":")
    ax.axhline(WEAK, color=style.GREY, lw=0.8, ls=":")
    ax.set(xlabel="Spread of the cells' phases (h)", ylabel="A cell's amplitude (model = 1)")
    ax.set(xlim=(0, MOST_SPREAD * result.model.period), ylim=(0, None))
    style.legend(ax)
    return ax
