"""Figures of two aligned series: the time map, the path, and the paper's four panels."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from genedial.align import Alignment
from genedial.align.courses.pair import Pair
from genedial.align.courses.selection import Groups, positions
from genedial.align.path.distances import squared_distances
from genedial.errors import InputError, listing
from genedial.plot import marks, style

_MOST_GROUPS = 6
_MOST_CELLS = 150  # along each side of a drawn grid


def time_label(name: str, unit: str) -> str:
    """The label of a series' time axis."""
    return f"{style.label(name)} ({style.label(unit or 'time')})"


def grid_axes(pair: Pair, ax: Axes | None) -> Axes:
    """Axes with a's time across and b's time up."""
    ax, unit = style.axes(ax), pair.options.time_unit
    ax.set(xlabel=time_label(pair.a.name, unit), ylabel=time_label(pair.b.name, unit))
    return ax


def time_map(alignment: Alignment, ax: Axes | None = None) -> Axes:
    """When the second series reaches the state that the first has at each time."""
    ax, timing, t = grid_axes(alignment.pair, ax), alignment.map, alignment.map.time_a
    marks.band(ax, t, timing.lower, timing.upper, 0, label="95% band")
    ax.plot(t, timing.time_b, label="map", **style.line(0, marked=len(t) <= 50))
    known = t[~np.isnan(timing.time_b)]
    if not timing.stalls and not timing.gaps:
        ax.plot(known, timing.line(known), label="shift and stretch", **style.line(1))
    for kind, found in (("stall", timing.stalls), ("gap", timing.gaps)):
        for name, start, end in found:
            span = ax.axvspan if name == alignment.pair.a.name else ax.axhspan
            span(start, end, color=style.GREY, alpha=0.2, label=f"{kind} in {style.label(name)}")
    ax.plot(t, t, color=style.GREY, linestyle=":", label="same time")
    return style.finish(ax)


def path(alignment: Alignment, ax: Axes | None = None) -> Axes:
    """The path on the grid of distances between samples."""
    pair, found = alignment.pair.thinned(_MOST_CELLS), alignment.path
    ax = grid_axes(pair, ax)
    distance = np.sqrt(squared_distances(pair.a.values, pair.b.values, pair.weights))
    mesh = ax.pcolormesh(pair.a.time, pair.b.time, distance.T, cmap="Greys", rasterized=True)
    ax.figure.colorbar(mesh, ax=ax, label="distance")
    t, u = found.time_a, found.time_b
    if pair.options.ends == "cyclic":
        u = u % pair.options.period
        wraps = np.flatnonzero(np.diff(u) < -pair.options.period / 2) + 1
        t, u = np.insert(t, wraps, np.nan), np.insert(u, wraps, np.nan)
    joined = "none" if pair.options.gaps else "-"
    marker = "o" if len(found) <= 100 or pair.options.gaps else None
    ax.plot(t, u, color=style.COLOURS[1], linestyle=joined, marker=marker, markersize=3.5)
    return ax


def four_panels(alignment: Alignment, groups: Groups | None = None) -> Figure:
    """The two series (A, B; a band is the SD over a group's genes), the path on the distances over
    all genes (C), and both series in aligned time (D).

    After Aach and Church's Figure 2. ``groups`` maps labels to genes; by default, the three genes
    that agree most along the path.
    """
    pair, found, unit = alignment.pair, alignment.path, alignment.pair.options.time_unit
    members = _members(alignment, groups or alignment.groups or _telling_genes(alignment))
    figure = style.grid(4, 2, (4.4, 3.3))
    first, second, grid, both = figure.axes
    second.sharey(first)
    for ax, letter, series in (first, "A", pair.a), (second, "B", pair.b):
        values = series.filled().values
        for index, (name, genes) in enumerate(members.items()):
            mean, spread = values[:, genes].mean(axis=1), values[:, genes].std(axis=1)
            marks.band(ax, series.time, mean - spread, mean + spread, index)
            ax.plot(series.time, mean, label=style.label(name), **_look(index, len(series), "-"))
        ax.set(xlabel=time_label(series.name, unit), ylabel="expression")
        ax.set_title(f"{letter}. {style.label(series.name)}", loc="left")
    path(alignment, grid).set_title(f"C. Path, score {alignment.score:.6g}", loc="left")
    for index, own in enumerate(map(pair.with_genes, members.values())):
        a, b = own.a.at(found.time_a).mean(axis=1), own.b_at(found.time_b).mean(axis=1)
        both.plot(found.time, a, **_look(index, len(found), "-"))
        both.plot(found.time, b, mfc="white", **_look(index, len(found), "--"))
    both.set(xlabel=time_label("aligned time", unit), ylabel="expression")
    both.set_title("D. Aligned: A solid, B dashed", loc="left")
    return style.finish_grid(figure, shared=False)


def _look(index: int, count: int, dashes: str) -> dict:
    return style.line(index, marked=True, linestyle=dashes, markevery=1 + count // 45)


def _members(alignment: Alignment, groups: Groups) -> dict[str, np.ndarray]:
    members = {name: positions(genes, alignment.pair.a.genes) for name, genes in groups.items()}
    present = [name for name, genes in members.items() if len(genes)]
    if not present:
        raise InputError(f"No gene to draw is among those aligned: {listing(groups)}.")
    return {name: members[name] for name in present[:_MOST_GROUPS]}


def _telling_genes(alignment: Alignment) -> Groups:
    pair, found = alignment.pair, alignment.path
    a, b = pair.a.at(found.time_a), pair.b_at(found.time_b)
    covariance = ((a - a.mean(axis=0)) * b).sum(axis=0)
    return {gene: [gene] for gene in pair.a.genes[np.argsort(-covariance)[:3]]}
