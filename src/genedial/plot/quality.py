"""Figures of sample quality. Suspects are ringed and named."""

from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from genedial import circular
from genedial.plot import style
from genedial.quality import Inspection, Quality
from genedial.quality.expressed import expressed

_MOST_NAMED = 8
_MOST_TICKS = 40
_MOST_SAMPLES = 500
_GENES = 2000


def overview(result: Quality | Inspection) -> Figure:
    """All the ``panels`` in one figure."""
    drawings = panels(result.quality if isinstance(result, Inspection) else result).values()
    columns, rows = min(len(drawings), 2), (len(drawings) + 1) // 2
    figure = style.figure((style.SIZE[0] * columns, style.SIZE[1] * rows))
    for place, draw in enumerate(drawings, 1):
        draw(ax=figure.add_subplot(rows, columns, place))
    return figure


def panels(quality: Quality) -> dict[str, partial[Axes]]:
    """The plots that can be drawn of this screen, by name. Each takes ``ax``."""
    found, table = {"libraries": partial(libraries, quality)}, quality.table
    # Bad libraries would take up a whole figure. Of a large study, an even share is enough.
    shown = quality.suspect | (table.index % (1 + len(table) // _MOST_SAMPLES) == 0)
    shown &= ~table["status"].isin(["failed", "shallow"]).to_numpy()
    if quality.labels and shown.sum() >= 3 and not quality.data.sparse:
        rows = table[shown].sort_values(["group", "time"], kind="stable").index.to_numpy()
        values = expressed(quality.data.whole, rows, _GENES)
        if values.shape[1] >= 3:
            for plot in components, correlations:
                found[plot.__name__] = partial(plot, quality, rows, values - values.mean(axis=0))
    if quality.labels and table["read_time"].notna().any():
        found["read-times"] = partial(times, quality)
    return found


def libraries(quality: Quality, *, ax: Axes | None = None) -> Axes:
    """Genes detected against depth or, if the input was not counts, in the order of the file."""
    ax, table = style.axes(ax), quality.table
    rows, reads = np.arange(len(table)), table["reads"].to_numpy(float)
    counted = bool(np.isfinite(reads).any())
    if counted:
        ax.set_xscale("log")
    across = np.fmax(reads, 1) if counted else rows + 1
    _scatter(ax, quality, rows, across, table["detected"])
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


def components(
    quality: Quality, rows: np.ndarray, values: np.ndarray, ax: Axes | None = None
) -> Axes:
    """The first two principal components of the samples at ``rows``."""
    ax, (left, singular, _) = style.axes(ax), np.linalg.svd(values, full_matrices=False)
    _scatter(ax, quality, rows, *(left * singular).T[:2])
    share = singular**2 / (singular**2).sum()
    ax.set(xlabel=f"PC 1 ({share[0]:.0%})", ylabel=f"PC 2 ({share[1]:.0%})")
    return ax


def correlations(
    quality: Quality, rows: np.ndarray, values: np.ndarray, ax: Axes | None = None
) -> Axes:
    """Each sample's correlation with each other."""
    ax = style.axes(ax, size=(6.2, 5.0))
    with np.errstate(invalid="ignore", divide="ignore"):  # a sample may lie at the very mean
        image = ax.imshow(np.corrcoef(values), "RdBu_r", vmin=-1, vmax=1, interpolation="nearest")
    ax.figure.colorbar(image, ax=ax, label="Correlation", shrink=0.8)
    table, suspect = quality.table.iloc[rows], quality.suspect[rows]
    named = np.flatnonzero(suspect | (len(rows) <= _MOST_TICKS))
    named = named[np.diff(named, prepend=-np.inf) >= len(rows) / _MOST_TICKS]  # or they overlap
    ax.set_yticks(named, [style.label(name, 20) for name in table["sample"].iloc[named]], size=7)
    for tick, row in zip(ax.get_yticklabels(), named, strict=True):
        tick.set_fontweight("bold" if suspect[row] else "normal")
    groups = table.reset_index().groupby("group", sort=False).indices
    groups = groups if 1 < len(groups) <= _MOST_TICKS else {}
    names = [style.label(name, 20) for name in groups]
    ax.set_xticks([some.mean() for some in groups.values()], names, size=8)
    ax.tick_params(axis="x", rotation=90 if len(groups) > 3 else 0, length=0)
    return ax


def _scatter(
    ax: Axes, quality: Quality, rows: np.ndarray, across: ArrayLike, up: ArrayLike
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
    suspects = np.flatnonzero(quality.suspect[rows])
    ax.scatter(x[suspects], y[suspects], 90, "none", edgecolors="black", clip_on=False)
    for turn, row in enumerate(suspects[:_MOST_NAMED]):
        name, offset = style.label(table["sample"].iloc[row], 20), (6, -11 if turn % 2 else 5)
        ax.annotate(name, (x[row], y[row]), offset, textcoords="offset points", fontsize=8)
