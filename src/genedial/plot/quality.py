"""Figures of sample quality. Suspects are ringed and named."""

from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from genedial import circular
from genedial.plot import marks, style
from genedial.quality import Inspection, Quality
from genedial.quality.expressed import expressed

_MOST_NAMED = 8
_MOST_TICKS = 40
_MOST_SAMPLES = 500
_LEAST_BLOCK = 4
_GENES = 2000


def overview(result: Quality | Inspection) -> Figure:
    """All the ``panels`` in one figure."""
    drawings = panels(result.quality if isinstance(result, Inspection) else result).values()
    figure = style.grid(len(drawings), 2, (5.2, 3.7))
    for ax, (plot, *arguments) in zip(figure.axes, drawings, strict=True):
        plot(*arguments, ax=ax)
    return figure


def panels(quality: Quality) -> dict[str, tuple[Callable[..., Axes], *tuple[Any, ...]]]:
    """The plots that can be drawn of this screen, by name, each with its arguments."""
    found: dict = {"libraries": (libraries, quality)}
    table = quality.table
    # Bad libraries would take up a whole figure. Of a large study, an even share is enough.
    shown = quality.suspect | (table.index % (1 + len(table) // _MOST_SAMPLES) == 0)
    shown &= ~table["status"].isin(["failed", "shallow"]).to_numpy()
    if quality.labels and shown.sum() >= 3 and not quality.data.sparse:
        # Series may be tissues, which would make a plaid of the blocks if they were interleaved.
        series = quality.data.series_codes()
        blocks = table.assign(series=series * (np.bincount(series)[series] >= _LEAST_BLOCK))
        rows = blocks[shown].sort_values(["group", "series", "time"]).index.to_numpy()
        values = expressed(quality.data.whole, rows, _GENES)
        if values.shape[1] >= 3:
            for plot in components, correlations:
                found[plot.__name__] = (plot, quality, rows, values - values.mean(axis=0))
    if quality.labels and table["read_time"].notna().any():
        found["read-times"] = (times, quality)
    return found


def libraries(quality: Quality, *, ax: Axes | None = None) -> Axes:
    """A failed or shallow library lies far below the rest. Suspects are ringed."""
    ax, table = style.axes(ax), quality.table
    rows, reads = np.arange(len(table)), np.maximum(table["reads"].to_numpy(float), 1) / 1e6
    if counted := np.isfinite(reads).any():
        style.log_axis(ax.xaxis, np.nanmin(reads) / 1.1, np.nanmax(reads) * 1.1)
    ax.set_xlabel("Reads (millions)" if counted else "Sample, in file order")
    ax.set(ylabel="Genes detected", ylim=(0, 1.08 * max(table["detected"].max(), 1)))
    return _scatter(ax, quality, rows, reads if counted else rows + 1, table["detected"].to_numpy())


def times(quality: Quality, *, ax: Axes | None = None) -> Axes:
    """Each sample's time, read from the genes that cycle in the other samples. A wrong label lies
    far from the line.
    """
    ax, table, period = style.axes(ax), quality.table, quality.period or circular.DAY
    rows = np.flatnonzero(table["read_time"].notna())
    labelled = circular.wrap(table["time"].to_numpy()[rows], period)
    read = labelled + circular.difference(table["read_time"].to_numpy()[rows], labelled, period)
    read = np.where(np.abs(read - period / 2) > 0.65 * period, circular.wrap(read, period), read)
    ax.plot([0, period], [0, period], **style.GUIDE)
    style.cycle_axis(ax.xaxis, period, "Labelled time")
    style.cycle_axis(ax.yaxis, period, "Read time")
    ax.autoscale()
    return _scatter(ax, quality, rows, labelled, read)


def components(quality: Quality, rows: np.ndarray, values: np.ndarray, ax: Any = None) -> Axes:
    """Principal components of the expressed genes, without bad libraries."""
    ax, (left, singular, _) = style.axes(ax), np.linalg.svd(values, full_matrices=False)
    share = singular**2 / (singular**2).sum()
    ax.set(xlabel=f"PC 1 ({share[0]:.0%})", ylabel=f"PC 2 ({share[1]:.0%})")
    return _scatter(ax, quality, rows, *(left * singular).T[:2])


def correlations(quality: Quality, rows: np.ndarray, values: np.ndarray, ax: Any = None) -> Axes:
    """Correlations after each gene is centred, in order of group, series and time. A swapped
    sample is a stripe through its block.
    """
    ax = style.axes(ax, (6.2, 5.0))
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


def _scatter(ax: Axes, quality: Quality, rows: np.ndarray, x: np.ndarray, y: np.ndarray) -> Axes:
    table, suspects = quality.table.iloc[rows], np.flatnonzero(quality.suspect[rows])
    marks.scatter(ax, x, y, table.get("group"))
    ax.scatter(x[suspects], y[suspects], 90, "none", edgecolors="black", clip_on=False)
    named = suspects[:_MOST_NAMED]
    marks.name_points(ax, table["sample"].iloc[named], x[named], y[named])
    return style.finish(ax)
