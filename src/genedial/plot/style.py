"""What all figures share: colours that the colour-blind can tell apart, plain axes and legends."""

import io
from collections.abc import Iterable
from typing import Any

import numpy as np
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.figure import Figure
from matplotlib.layout_engine import TightLayoutEngine

from genedial.errors import InputError

# Okabe and Ito's palette, less its yellow. Markers and dashes repeat what colour says.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#777777")
_ALL_COLOURS = (*COLOURS, "#882255", "#999933", "#332288", "#8C510A")
_MARKERS = ("o", "s", "^", "D", "v", "P", "X", "*")
_DASHES = ("-", "--", "-.", ":", (0, (5, 1)), (0, (3, 1, 1, 1, 1, 1)), (0, (1, 2)), (0, (6, 3)))
GREY = "#888888"
GUIDE: dict = {"color": GREY, "linewidth": 0.8, "zorder": 0}
_MOST_VECTOR_POINTS = 800


class NothingToDrawError(InputError):
    """The result lacks what a figure shows. A report leaves that figure out."""


def need(present: object, message: str) -> None:
    if not present:
        raise NothingToDrawError(message)


class _NotebookFigure(Figure):
    """A notebook shows this without pyplot."""

    def _repr_png_(self) -> bytes:
        buffer = io.BytesIO()
        self.savefig(buffer, format="png")
        return buffer.getvalue()


def figure(size: tuple[float, float], layout: Any = "constrained") -> Figure:
    """An empty figure that pyplot does not know of, so it needs no screen and no closing."""
    return _NotebookFigure(figsize=size, layout=layout)


def axes(ax: Axes | None, size: tuple[float, float] = (5.6, 4.0)) -> Axes:
    """The caller's axes, or new ones on a figure of their own."""
    ax = ax or figure(size).add_subplot()
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def rows(ax: Axes | None, names: Iterable[str], pitch: float = 0.22, width: float = 6.5) -> Axes:
    """Axes with a row for each name, from the top down. New ones give a row ``pitch`` inches."""
    names = list(names)
    # Axes that are free to stretch need only one pass of layout, and layout is most of the cost.
    size = (width, 1.2 + pitch * len(names))
    ax = axes(ax or figure(size, TightLayoutEngine(pad=0.3)).add_subplot())
    ax.set_yticks(range(len(names)), names, size=9)
    ax.set_ylim(max(len(names), 1) - 0.4, -0.6)
    return ax


def dial(ax: Axes | None, period: float) -> Axes:
    """Polar axes that read as a clock face."""
    ax, eighths = ax or figure((5.6, 4.6)).add_subplot(polar=True), np.arange(8) / 8
    ax.set(theta_zero_location="N", theta_direction=-1)
    ax.set_xticks(2 * np.pi * eighths, [f"{time:.4g}" for time in period * eighths])
    ax.grid(alpha=0.4)
    return ax


def finish(ax: Axes, key: str | None = None, **settings: Any) -> Axes:
    """Apply ``settings``, and put what has a label in a legend beside the data, titled ``key``."""
    ax.set(**settings)
    if ax.get_legend_handles_labels()[0]:
        box = ax.legend(title=key, frameon=False, fontsize=9, loc=2, bbox_to_anchor=(1, 1))
        for handle in box.legend_handles:
            if isinstance(handle, PathCollection):  # a crowded plot's faint dots make a poor key
                handle.set(alpha=1, sizes=[25], rasterized=False)
    return ax


def grid(count: int, columns: int, each: tuple[float, float] = (2.8, 2.2)) -> Figure:
    """A figure whose ``axes`` are ``count`` panels, of ``each`` inches."""
    columns, down = min(count, columns), -(-count // columns)
    panels = figure((min(each[0] * columns, 11) + 0.8, each[1] * down + 0.6))
    for place in range(count):
        axes(panels.add_subplot(down, columns, place + 1))
    return panels


def finish_grid(panels: Figure, *, shared: bool = True, legend: bool = True) -> Figure:
    """Give the panels one legend and, if their axes are ``shared``, one name for each axis."""
    keys: dict = {}
    if shared:
        panels.supxlabel(panels.axes[0].get_xlabel(), fontsize=10)
        panels.supylabel(panels.axes[0].get_ylabel(), fontsize=10)
    for ax in panels.axes:
        keys |= {name: mark for mark, name in zip(*ax.get_legend_handles_labels(), strict=True)}
        ax.legend_ = None
        if shared:
            ax.set(xlabel="", ylabel="")
    if keys and legend:
        panels.legend(keys.values(), keys, loc="outside upper center", ncols=4, frameon=False)
    return panels


def cycle_axis(axis: Any, period: float, name: str, steps: int = 6) -> None:
    """An axis that spans one cycle, in equal steps."""
    ticks = np.linspace(0, period, steps + 1)
    axis.set_ticks(ticks, [f"{tick:.4g}" for tick in ticks])
    axis.axes.set(**{f"{axis.axis_name}lim": (0, period), f"{axis.axis_name}label": name})


def log_axis(axis: Any, low: float, high: float) -> None:
    """A logarithmic axis with plain numbers."""
    axis.axes.set(**{f"{axis.axis_name}scale": "log", f"{axis.axis_name}lim": (low, high)})
    steps = (1, 2, 5) if high < 150 * low else (1, 3) if high < 1500 * low else (1,)
    axis.set_major_locator(
        ticker.LogLocator(subs=steps) if high > 4 * low else ticker.AutoLocator()
    )
    axis.set_major_formatter("{x:,.10g}")
    axis.set_minor_locator(ticker.NullLocator())


def label(text: object, most: int = 32) -> str:
    """Users' text made fit for a figure: short, never read as TeX, never hidden from a legend."""
    text = str(text)
    text = text if len(text) <= most else text[: most - 1] + "…"
    return (" " if text.startswith("_") else "") + text.replace("$", r"\$")


def colour(index: int) -> str:
    return _ALL_COLOURS[index % len(_ALL_COLOURS)]


def line(index: int, *, marked: bool = False, **changes: Any) -> dict:
    """Keywords for the line of the ``index``-th group."""
    look = {"color": colour(index), "linestyle": _DASHES[index % len(_DASHES)]}
    marker = {"marker": _MARKERS[index % len(_MARKERS)], "markersize": 4.5} if marked else {}
    return look | marker | changes


def points(index: int, count: int, **changes: Any) -> dict:
    """Keywords for the ``index``-th group of a scatter plot of ``count`` points in all."""
    return {
        "color": colour(index),
        "marker": _MARKERS[index % len(_MARKERS)],
        "s": float(np.clip(4000 / max(count, 1), 3, 22)),
        "alpha": float(np.clip(500 / max(count, 1), 0.25, 0.85)),
        "linewidths": 0,
        "clip_on": False,
        "rasterized": count > _MOST_VECTOR_POINTS,  # keeps pages small and quick
    } | changes
