"""Genes' values over time, with their fitted waves."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from genedial import circular
from genedial.errors import InputError, listing
from genedial.plot import marks, style
from genedial.plot.rhythms import day
from genedial.rhythm import Rhythms
from genedial.rhythm.fit.curves import GroupCurves

_MOST_PANELS = 96
_MOST_BANDS = 4
_OUTLYING = 4.5  # robust SDs from the wave


def curves(
    result: Rhythms,
    gene: str,
    *,
    group: str | None = None,
    dark: day.Dark = "auto",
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
        time, values = course.time, course.points(position)
        first, last = (0, result.period) if folded else (time.min(), time.max())
        grid = np.linspace(first, last, 200)
        wave, margin = course.curve(position, grid), course.margin(position, grid)
        shown = circular.wrap(time, result.period) if folded else time
        if folded and group is None and len(result.courses) <= _MOST_BANDS:  # side by side
            shown = shown + (index - (len(result.courses) - 1) / 2) * result.period / 80
        label = style.label(name) * (len(result.courses) > 1)
        ax.scatter(shown, values, label=label, zorder=3, **style.points(index, count))
        ax.plot(grid, wave, linewidth=1.3, **style.line(index))
        if group or len(result.courses) <= _MOST_BANDS:
            marks.band(ax, grid, wave - margin, wave + margin, index)
        outliers += [(course.samples[at], shown[at], values[at]) for at in _far(course, position)]
    if folded:
        day.cycle_axis(ax, result, "Time", dark)
        ax.set_xlim(-0.03 * result.period, result.period)
    else:
        ax.set_xlabel(day.time_label(result, "Time"))
    if np.isnan(ax.dataLim.height) or not np.isfinite(ax.dataLim.y0):
        marks.message(ax, "not measured")
    if outliers:
        marks.name_points(ax, *zip(*outliers[:3], strict=True), color="#555555")
    ax.set_title(style.label(result.names[position]), fontstyle="italic")
    return style.finish(ax, ylabel=day.level_label(result, "Expression"))


def gallery(
    result: Rhythms,
    genes: Sequence[str],
    *,
    groups: Sequence[str | None] | None = None,
    dark: day.Dark = "auto",
) -> Figure:
    """Measured values, less each series' own offset, and the fitted wave. Any band is its 95%
    interval.

    These are the ``curves`` of each gene: apart for each group of ``by`` and each series of a scan,
    unless ``groups`` names the one group to draw for each gene.
    """
    apart: list[str | None] = [*(result.parts if result.periods is None else result.courses)]
    apart = apart or [None]
    panels = [(gene, group) for gene in genes for group in apart]
    panels = panels if groups is None else list(zip(genes, groups, strict=True))
    if not 0 < len(panels) <= _MOST_PANELS:
        raise InputError(f"A figure has 1 to {_MOST_PANELS} panels, not {len(panels):,}.")
    wide = next((n for n in (6, 5, 4, 3, 2) if len(apart) % n == 0), 3 if len(panels) < 10 else 4)
    figure = style.grid(len(panels), wide, (2.4, 2))
    for ax, (gene, group) in zip(figure.axes, panels, strict=True):
        curves(result, gene, group=group, dark=dark, ax=ax)
        if group:
            ax.set_title(f"{ax.get_title()}\n{style.label(group, 20)}", size=9)
    return style.finish_grid(figure, legend=bool(result.contrasts))


def _far(course: GroupCurves, gene: int) -> np.ndarray:
    """The samples far from the wave, furthest first."""
    distance = np.nan_to_num(np.abs(course.points(gene) - course.curve(gene, course.time)))
    limit = _OUTLYING * 1.4826 * np.median(distance[distance > 0]) if distance.any() else np.inf
    return np.argsort(-distance)[: (distance > limit).sum() * (len(distance) >= 12)]
