"""Figures of rhythms: fitted curves, heat maps, peak times, changes, gene sets and scans."""

from matplotlib.axes import Axes

from genedial.plot.rhythms.comparison import changes, overall, pathways, shifts
from genedial.plot.rhythms.heat import heatmap
from genedial.plot.rhythms.timing import peaks, spectrum, volcano
from genedial.plot.rhythms.waves import curves, gallery
from genedial.rhythm import Rhythms

__all__ = [
    "changes",
    "curves",
    "gallery",
    "heatmap",
    "overall",
    "overview",
    "pathways",
    "peaks",
    "shifts",
    "spectrum",
    "volcano",
]


def overview(result: Rhythms, *, ax: Axes | None = None) -> Axes:
    """The main figure: the peaks, the changes of a comparison, or the spectrum of a scan."""
    if result.periods is not None:
        return spectrum(result, ax=ax)
    return changes(result, ax=ax) if result.contrasts and not result.parts else peaks(result, ax=ax)
