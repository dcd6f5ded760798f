"""Figures of sample quality. Suspects are ringed and named."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from genedial import circular
from genedial.plot import style
from genedial.quality import Inspection, Quality
from genedial.quality.result import STATUSES
from genedial.quality.similarity import Similarity, similarity

_MOST_NAMED = 8
_MOST_TICKS = 40


def overview(result: Quality | Inspection) -> Figure:
    """Those of ``libraries``, ``components``, ``correlations`` and ``times`` that can be drawn."""
    quality = result.quality if isinstance(result, Inspection) else result
    alike, timed = similarity(quality), has_times(quality)
    count = 1 + 2 * bool(alike) + timed
    columns, rows = min(count, 2), (count + 1) // 2
    figure = style.figure((style.SIZE[0] * columns, style.SIZE[1] * rows))
    panels = (figure.add_subplot(rows, columns, place + 1) for place in range(count))
    libraries(quality, ax=next(panels))
    if timed:
        times(quality, ax=next(panels))
    if alike:
        components(quality, alike, ax=next(panels))
        correlations(quality, alike, ax=next(panels))
    return figure


def has_times(quality: Quality) -> bool:
    """Whether any sample's time could be read."""
    return "read_time" in quality.table and bool(quality.table["read_time"].notna().any())


def libraries(quality: Quality, *, ax: Axes | None = None) -> Axes:
    """Genes detected against depth or, if the input was not counts, in the order of the file."""
    ax, table = style.axes(ax), quality.table
    rows, reads = np.arange(len(table)), table["reads"].to_numpy(float)
    counted = bool(np.isfinite(reads).any())
    if counted:
        ax.set_xscale("log")
    across = np.fmax(reads, 1) if counted else rows + 1
    _scatter(ax, quality, rows, across, table["detected"], ringed=("failed", "shallow"))
    ax.set(xlabel="Reads" if counted else "Sample, in file order", ylabel="Genes detected")
    ax.set_ylim(0, 1.08 * max(table["detected"].max(), 1))
    return ax


def times(quality: Quality, *, ax: Axes | None = None) -> Axes:
    """The time that each sample reads as, against its label."""
    ax, table, period = style.axes(ax), quality.table, quality.period or circular.DAY
    rows = np.flatnonzero(table["read_time"].notna())
    labelled = circular.wrap(table["time"].to_numpy()[rows], period)
    read = labelled + circular.difference(table["read_time"].to_numpy()[rows], labelled, period)
    read = np.where(np.abs(read - period / 2) > 0.65 * period, circular.wrap(read, period), read)
    ax.plot([0, period], [0, period], color=style.GREY, linewidth=0.8, zorder=0)
    _scatter(ax, quality, rows, labelled, read)
    style.cycle_axis(ax.xaxis, period, "Labelled time")
    style.cycle_axis(ax.yaxis, period, "Read time")
    return ax


def components(quality: Quality, alike: Similarity, *, ax: Axes | None = None) -> Axes:
    """The first two principal components."""
    ax = style.axes(ax)
    _scatter(ax, quality, alike.rows, *alike.components.T)
    ax.set(xlabel=f"PC 1 ({alike.explained[0]:.0%})", ylabel=f"PC 2 ({alike.explained[1]:.0%})")
    return ax


def correlations(quality: Quality, alike: Similarity, *, ax: Axes | None = None) -> Axes:
    """Each sample's correlation with each other, in order of group and time."""
    ax = style.axes(ax, size=(6.2, 5.0))
    image = ax.imshow(alike.correlations, cmap="RdBu_r", vmin=-1, vmax=1, interpolation="nearest")
    ax.figure.colorbar(image, ax=ax, label="Correlation", shrink=0.8)
    table, suspect = quality.table.iloc[alike.rows], quality.suspect[alike.rows]
    named = np.arange(len(table))
    if len(table) > _MOST_TICKS:
        named = named[suspect]
        named = named[
            np.diff(named, prepend=-np.inf) >= len(table) / _MOST_TICKS
        ]  # or they overlap
    ax.set_yticks(named, [style.label(name, 20) for name in table["sample"].iloc[named]], size=7)
    for tick, row in zip(ax.get_yticklabels(), named, strict=True):
        tick.set_fontweight("bold" if suspect[row] else "normal")
    groups = table.reset_index().groupby("group", sort=False).indices
    groups = groups if 1 < len(groups) <= _MOST_TICKS else {}
    names = [style.label(name, 20) for name in groups]
    ax.set_xticks([rows.mean() for rows in groups.values()], names, size=8)
    ax.tick_params(axis="x", rotation=90 if len(groups) > 3 else 0, length=0)
    return ax


def _scatter(
    ax: Axes,
    quality: Quality,
    rows: np.ndarray,
    across: object,
    up: object,
    ringed: tuple = STATUSES,
) -> None:
    table, x, y = quality.table.iloc[rows], np.asarray(across), np.asarray(up)
    groups = table.groupby("group").indices if "group" in table else {}
    if 1 < len(groups) <= len(style.COLOURS):
        for index, (name, some) in enumerate(groups.items()):
            look = style.points(index, len(x))
            ax.scatter(x[some], y[some], label=style.label(name or "blank"), clip_on=False, **look)
        style.legend(ax)
    else:
        ax.scatter(x, y, clip_on=False, **style.points(0, len(x)))
    suspects = np.flatnonzero(table["status"].isin(ringed))
    if len(suspects):
        ax.scatter(x[suspects], y[suspects], 90, "none", edgecolors="black", clip_on=False)
    for turn, row in enumerate(suspects[:_MOST_NAMED]):
        name, offset = style.label(table["sample"].iloc[row], 20), (6, -11 if turn % 2 else 5)
        ax.annotate(name, (x[row], y[row]), offset, textcoords="offset points", fontsize=8)
