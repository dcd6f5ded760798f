"""Figures of two aligned series: the time map, the path, and the paper's four panels."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from genedial.align import Alignment, Series
from genedial.align.courses.pair import Pair
from genedial.align.courses.selection import Groups, positions
from genedial.align.path.distances import squared_distances
from genedial.errors import InputError, listing
from genedial.plot import style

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
    """Time in b against time in a, with its band and the plain shift and stretch."""
    ax, timing, colour = grid_axes(alignment.pair, ax), alignment.map, style.COLOURS[0]
    t, marker = timing.time_a, "o" if len(timing.time_a) <= 50 else None
    ax.fill_between(t, timing.lower, timing.upper, color=colour, alpha=0.25, lw=0, label="95% band")
    ax.plot(t, timing.time_b, color=colour, marker=marker, markersize=4, label="map")
    known = t[~np.isnan(timing.time_b)]
    if not timing.stalls and not timing.gaps:
        ax.plot(known, timing.line(known), label="shift and stretch", **style.line(1))
    for kind, found in (("stall", timing.stalls), ("gap", timing.gaps)):
        for name, start, end in found:
            span = ax.axvspan if name == alignment.pair.a.name else ax.axhspan
            span(start, end, color=style.GREY, alpha=0.2, label=f"{kind} in {style.label(name)}")
    ax.plot(t, t, color=style.GREY, linestyle=":", label="same time")
    style.legend(ax)
    return ax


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


def course(alignment: Alignment, series: Series, groups: Groups, ax: Axes | None = None) -> Axes:
    """One of the two series: each group's mean, and its SD over genes."""
    ax, values = style.axes(ax), series.filled().values
    for index, (name, genes) in enumerate(_members(alignment, groups).items()):
        mean, spread = values[:, genes].mean(axis=1), values[:, genes].std(axis=1)
        colour = style.COLOURS[index]
        ax.fill_between(series.time, mean - spread, mean + spread, color=colour, alpha=0.15, lw=0)
        ax.plot(series.time, mean, label=style.label(name), **_marks(index, len(series)))
    ax.set(xlabel=time_label(series.name, alignment.pair.options.time_unit), ylabel="expression")
    return ax


def aligned(alignment: Alignment, groups: Groups, ax: Axes | None = None) -> Axes:
    """Both series in aligned time: a solid, b dashed."""
    ax, found = style.axes(ax), alignment.path
    for index, genes in enumerate(_members(alignment, groups).values()):
        pair, marks = alignment.pair.with_genes(genes), _marks(index, len(found))
        ax.plot(found.time, pair.a.at(found.time_a).mean(axis=1), **marks)
        ax.plot(found.time, pair.b_at(found.time_b).mean(axis=1), "--", mfc="white", **marks)
    unit = alignment.pair.options.time_unit
    ax.set(xlabel=time_label("aligned time", unit), ylabel="expression")
    return ax


def four_panels(alignment: Alignment, groups: Groups | None = None) -> Figure:
    """Both series, the path on its grid, and the aligned series (Aach and Church's Figure 2).

    ``groups`` maps labels to genes; by default, the three genes that agree most along the path.
    """
    pair, groups = alignment.pair, groups or alignment.groups or _telling_genes(alignment)
    figure = style.figure((9.5, 7.2))
    (first, second), (grid, both) = figure.subplots(2, 2)
    course(alignment, pair.a, groups, first).set_title(f"A  {style.label(pair.a.name)}", loc="left")
    course(alignment, pair.b, groups, second)
    second.set_title(f"B  {style.label(pair.b.name)}", loc="left")
    second.sharey(first)
    first.autoscale()
    path(alignment, grid).set_title(f"C  Path, score {alignment.score:.6g}", loc="left")
    aligned(alignment, groups, both).set_title("D  Aligned: A solid, B dashed", loc="left")
    handles, labels = first.get_legend_handles_labels()
    figure.legend(handles, labels, loc="outside upper center", ncols=3, frameon=False)
    return figure


def _marks(index: int, count: int) -> dict:
    marker = {"marker": style.MARKERS[index], "markevery": 1 + count // 45, "markersize": 4}
    return {"color": style.COLOURS[index], "linewidth": 1.2, **marker}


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
