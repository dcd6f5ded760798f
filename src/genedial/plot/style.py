"""What all figures share: colours that the colour-blind can tell apart, and plain axes."""

import io

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.collections import PathCollection
from matplotlib.figure import Figure

# Okabe and Ito's palette, less its yellow. Markers and dashes repeat what colour says.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#777777")
MARKERS = ("o", "s", "^", "D", "v", "P", "X", "*")
DASHES = ("-", "--", "-.", ":", (0, (5, 1)), (0, (3, 1, 1, 1, 1, 1)), (0, (1, 2)), (0, (6, 3)))
GREY = "#888888"
SIZE = (5.6, 4.0)
_MOST_VECTOR_POINTS = 1500


class _NotebookFigure(Figure):
    """A notebook shows this without pyplot."""

    def _repr_png_(self) -> bytes:
        buffer = io.BytesIO()
        self.savefig(buffer, format="png")
        return buffer.getvalue()


def figure(size: tuple[float, float] = SIZE) -> Figure:
    """An empty figure that pyplot does not know of, so it needs no screen and no closing."""
    return _NotebookFigure(figsize=size, layout="constrained")


def axes(ax: Axes | None, *, size: tuple[float, float] = SIZE, polar: bool = False) -> Axes:
    """The caller's axes, or new ones on a figure of their own."""
    if ax is None:
        ax = figure(size).add_subplot(polar=polar)
    if not polar:
        ax.spines[["top", "right"]].set_visible(False)
    return ax


def label(text: object, most: int = 32) -> str:
    """Users' text made fit for a figure: short, never read as TeX, never hidden from a legend."""
    text = str(text)
    text = text if len(text) <= most else text[: most - 1] + "…"
    return (" " if text.startswith("_") else "") + text.replace("$", r"\$")


def line(index: int) -> dict:
    """Keywords for the line of the ``index``-th group."""
    return {"color": COLOURS[index % len(COLOURS)], "linestyle": DASHES[index % len(DASHES)]}


def points(index: int, count: int) -> dict:
    """Keywords for the ``index``-th group of a scatter plot of ``count`` points in all."""
    return {
        "color": COLOURS[index % len(COLOURS)],
        "marker": MARKERS[index % len(MARKERS)],
        "s": float(np.clip(4000 / max(count, 1), 3, 22)),
        "alpha": float(np.clip(500 / max(count, 1), 0.25, 0.85)),
        "linewidths": 0,
        "rasterized": count > _MOST_VECTOR_POINTS,  # keeps pages small
    }


def legend(ax: Axes, title: str | None = None) -> None:
    """A legend beside the axes, where it covers no data."""
    box = ax.legend(title=title, frameon=False, fontsize=9, loc="upper left", bbox_to_anchor=(1, 1))
    for handle in box.legend_handles:
        if isinstance(handle, PathCollection):  # the faint dots of a crowded plot make a poor key
            handle.set(alpha=1, sizes=[25], rasterized=False)


def cycle_axis(axis: Axis, period: float, name: str) -> None:
    """Ticks at each sixth of the cycle."""
    axis.set_ticks(np.linspace(0, period, 7), [f"{t:.3g}" for t in np.linspace(0, period, 7)])
    axis.set_label_text(name)


def scatter_samples(ax: Axes, x: np.ndarray, y: np.ndarray, samples: pd.DataFrame) -> None:
    """A point per sample, marked by its study or condition if there are a few of those."""
    for column in samples.columns.intersection(["study", "condition"]).sort_values()[::-1]:
        groups = samples.groupby(column, sort=False, dropna=False).indices
        if 1 < len(groups) <= len(COLOURS):
            for index, (name, rows) in enumerate(groups.items()):
                look = points(index, len(x))
                ax.scatter(x[rows], y[rows], label=label(name), clip_on=False, **look)
            legend(ax, column)
            return
    ax.scatter(x, y, clip_on=False, **points(0, len(x)))
