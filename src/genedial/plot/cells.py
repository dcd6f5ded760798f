"""Figures of single cells and their populations."""

import numpy as np
from matplotlib.axes import Axes

from genedial.cells import CellPhases
from genedial.cells.populations import MOST_SPREAD, OUT_OF_STEP, WEAK
from genedial.plot import marks, style

_MOST_POPULATIONS = 40
_MOST_CELLS = 300  # of each
_LOOKS = {"in step": 0, "out of step": 1, "weak": 2, "unclear": 3}


def populations(result: CellPhases, *, ax: Axes | None = None) -> Axes:
    """Each population's phase and 90% arc (black), for 40 at most. The dots are cells' best
    phases, which are drawn toward their donor's: their scatter is not the spread.
    """
    groups, period = result.groups[:_MOST_POPULATIONS], result.model.period
    ax = style.rows(ax, map(style.label, result.names[:_MOST_POPULATIONS]), 0.32)
    for row, phase in enumerate(groups["phase"]):
        phases = result.phase[result.population == row]
        phases = phases[:: 1 + len(phases) // _MOST_CELLS]
        heights = row + marks.spread(len(phases))
        ax.scatter(phases, heights, s=3, color=style.colour(5), lw=0, alpha=0.6, rasterized=True)
        if np.isnan(phase):
            ax.text(period / 2, row, "no common phase", ha="center", va="center", fontsize=8)
    arcs = groups[["phase", "lower", "upper"]].where(groups["phase"].notna())
    marks.intervals(ax, range(len(groups)), arcs, 6, period=period)
    style.cycle_axis(ax.xaxis, period, f"Phase (h; {style.label(result.model.time_reference)})")
    return ax


def synchrony(result: CellPhases, *, ax: Axes | None = None) -> Axes:
    """Right of the dotted line, cells are out of step with each other; below the other, each is
    weak. Bars are 90% intervals, and a cross with no point is a spread that is unknown.
    """
    ax, period = style.axes(ax, (6.4, 4)), result.model.period
    own = result.groups[result.groups["call"].isin(_LOOKS)]
    spread = own["spread"].fillna((own["spread_lower"] + own["spread_upper"]) / 2)
    faint: dict = {"color": [style.colour(_LOOKS[call]) for call in own["call"]], "alpha": 0.4}
    ax.hlines(own["amplitude"], own["spread_lower"], own["spread_upper"], lw=0.8, **faint)
    ax.vlines(spread, own["amplitude_lower"], own["amplitude_upper"], lw=0.8, **faint)
    marks.scatter(ax, own["spread"], own["amplitude"], own["call"], _LOOKS)
    ax.axvline(OUT_OF_STEP * period, ls=":", **style.GUIDE)
    ax.axhline(WEAK, ls=":", **style.GUIDE)
    ax.set(xlabel="Spread of the cells' phases (h)", ylabel="A cell's amplitude (model = 1)")
    return style.finish(ax, xlim=(0, MOST_SPREAD * period), ylim=(0, None))
