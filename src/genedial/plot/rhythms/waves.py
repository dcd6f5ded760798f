"""Genes' values over time, with their fitted waves."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from genedial import circular
from genedial.errors import InputError, listing
from genedial.plot import style
from genedial.plot.rhythms import marks
from genedial.rhythm import Rhythms
from genedial.rhythm.fit.curves import GroupCurves

MOST_PANELS = 96
_MOST_BANDS = 4
_OUTLYING = 4.5  # robust SDs from the wave


def curves(
    result: Rhythms,
    gene: str,
    *,
    group: str | None = None,
    legend: bool = True,
    dark: marks.Dark = "auto",
    ax: Axes | None = None,
) -> Axes:
    """A gene's values, and its wave with a 95% band, in each group or in one ``group``.

    Each series' own offset is taken out, and a sample far from the wave is named. Times are folded
    into one cycle, with groups set a little apart, except in a scan.
    ``dark`` is when the lights go off and on.
    """
    if group is not None and group in result.parts:
        result, group = result.parts[group], None
    if group is not None and group not in result.courses:
        raise InputError(f"There is no group {group!r}; the groups are {listing(result.courses)}.")
    ax, position = style.axes(ax), result.position(gene)
    folded, outliers = result.periods is None, []
    count = sum(len(course.time) for course in result.courses.values())
    for index, (name, course) in enumerate(result.courses.items()):
        if group not in (None, name):
            continue
        time, values, colour = course.time, course.points(position), marks.colour(index)
        first, last = (0, result.period) if folded else (time.min(), time.max())
        grid = np.linspace(first, last, 200)
        wave, margin = course.curve(position, grid), course.margin(position, grid)
        shown = circular.wrap(time, result.period) if folded else time
        if folded and group is None and len(result.courses) <= _MOST_BANDS:  # side by side
            shown = shown + (index - (len(result.courses) - 1) / 2) * result.period / 80
        look: dict = style.points(index, count) | {"color": colour, "zorder": 3, "clip_on": False}
        ax.scatter(shown, values, label=style.label(name), **look)
        dashes = style.line(index)["linestyle"]
        ax.plot(grid, wave, color=colour, linestyle=dashes, linewidth=1.3, zorder=2)
        if group or len(result.courses) <= _MOST_BANDS:
            ax.fill_between(grid, wave - margin, wave + margin, color=colour, alpha=0.16, lw=0)
        outliers += [(course.samples[at], shown[at], values[at]) for at in _far(course, position)]
    if folded:
        marks.cycle_axis(ax.xaxis, result, "Time", dark)
        marks.shade(ax, result, dark)
        ax.set_xlim(-0.03 * result.period, result.period)
    else:
        ax.set_xlabel(marks.time_label(result, "Time"))
    if np.isnan(ax.dataLim.height) or not np.isfinite(ax.dataLim.y0):
        ax.set_yticks([])
        ax.text(0.5, 0.5, "not measured", ha="center", color=style.GREY, transform=ax.transAxes)
    marks.name_points(ax, outliers[:3], color="#555555")
    ax.set_ylabel("Expression" if result.data.scale == "none" else "Expression (log2)")
    ax.set_title(style.label(result.names[position]), fontstyle="italic")
    if legend and len(result.courses) > 1:
        style.legend(ax)
    return ax


def gallery(
    result: Rhythms,
    genes: Sequence[str],
    *,
    groups: Sequence[str | None] | None = None,
    dark: marks.Dark = "auto",
) -> Figure:
    """``curves`` for each gene; apart for each group of ``by``, and each series of a scan.

    ``groups`` instead names the one group to draw for each gene.
    """
    apart: list[str | None] = [*(result.parts if result.periods is None else result.courses)]
    apart = apart or [None]
    panels = [(gene, group) for gene in genes for group in apart]
    panels = panels if groups is None else list(zip(genes, groups, strict=True))
    if not 0 < len(panels) <= MOST_PANELS:
        raise InputError(f"A figure has 1 to {MOST_PANELS} panels, not {len(panels):,}.")
    wide = next((n for n in (6, 5, 4, 3, 2) if len(apart) % n == 0), 3 if len(panels) < 10 else 4)
    columns = min(len(panels), wide)
    rows = math.ceil(len(panels) / columns)
    figure = style.figure((min(2.4 * columns, 11) + 0.8, 2 * rows + 0.6))
    keys: dict[str, Artist] = {}
    for index, (gene, group) in enumerate(panels):
        ax = figure.add_subplot(rows, columns, index + 1)
        curves(result, gene, group=group, legend=False, dark=dark, ax=ax)
        keys |= {label: mark for mark, label in zip(*ax.get_legend_handles_labels(), strict=True)}
        if group:
            ax.set_title(f"{ax.get_title()}\n{style.label(group, 20)}", size=9)
        if index % columns:
            ax.set_ylabel("")
        if index < len(panels) - columns:
            ax.set_xlabel("")
    if result.contrasts:
        figure.legend(keys.values(), keys, loc="outside upper center", ncols=4, frameon=False)
    return figure


def _far(course: GroupCurves, gene: int) -> np.ndarray:
    """The samples far from the wave, furthest first."""
    distance = np.nan_to_num(np.abs(course.points(gene) - course.curve(gene, course.time)))
    limit = _OUTLYING * 1.4826 * np.median(distance[distance > 0]) if distance.any() else np.inf
    return np.argsort(-distance)[: (distance > limit).sum() * (len(distance) >= 12)]
