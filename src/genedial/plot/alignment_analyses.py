"""Figures of the analyses that follow an alignment, of collections and of the delay search."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from genedial.align import (
    Delays,
    GeneLags,
    MatchProbabilities,
    MultipleAlignment,
    Ranking,
    Significance,
    Stability,
    Superpositions,
    WardComparison,
)
from genedial.align.analyses.genes import on_common_time
from genedial.align.options import LEVEL
from genedial.errors import InputError
from genedial.plot import style
from genedial.plot.alignment import grid_axes, time_label

_MOST_LINES = len(style.COLOURS)
_MOST_BARS = 30


def strongest_genes(result: GeneLags, count: int = 9) -> Figure:
    """The genes most clearly early or late: b, and a as the common map places it in b's time."""
    pair, called = on_common_time(result.alignment), result.table["q_value"] <= LEVEL
    rows = (result.table[called] if called.any() else result.table)[:count]
    if pair is None:
        raise InputError(result.describe()[0])
    columns, loop = min(3, len(rows)), pair.options.loop
    figure = style.figure((3.1 * columns, 0.6 + 2.2 * -(-len(rows) // columns)))
    for place, (gene, lag, lower, upper, _, kind) in enumerate(rows.to_numpy(), 1):
        ax = style.axes(figure.add_subplot(-(-len(rows) // columns), columns, place))
        for index, series in enumerate((pair.a, pair.b)):
            time = series.time % loop if loop else series.time
            order, values = np.argsort(time), series.values[:, series.genes.get_loc(gene)]
            marks = {"marker": style.MARKERS[index], "markersize": 3.5, **style.line(index)}
            ax.plot(time[order], values[order], label=style.label(series.name), **marks)
        amount = "" if np.isnan(lag) else f", {lag:+.2g} ({lower:.2g} to {upper:.2g})"
        verdict = "no clear lag" if kind == "in step" else kind
        ax.set_title(f"{style.label(gene, 20)}\n{verdict}{amount}", fontsize=9, loc="left")
    figure.supxlabel(time_label(pair.b.name, pair.options.time_unit), fontsize=10)
    figure.supylabel("expression", fontsize=10)
    figure.legend(
        *ax.get_legend_handles_labels(), loc="outside upper center", ncols=2, frameon=False
    )
    return figure


def nulls(result: Significance, ax: Axes | None = None) -> Axes:
    """The score against those with permuted genes and with shuffled times."""
    ax = style.axes(ax)
    bins = np.histogram_bin_edges([result.permuted, result.shuffled], 40).tolist()
    ax.hist(result.permuted, bins, histtype="step", label="genes permuted", **style.line(0))
    ax.hist(result.shuffled, bins, histtype="step", label="times shuffled", **style.line(1))
    ax.axvline(result.score, color="black", linewidth=2, label="observed")
    ax.set(xlabel="score", ylabel="resamples")
    style.legend(ax)
    return ax


def areas(result: Stability, ax: Axes | None = None) -> Axes:
    """The areas between the paths of random halves of the genes."""
    ax = style.axes(ax)
    ax.hist(result.areas, 15, color=style.COLOURS[0])
    ax.set(xlabel="area between the two paths (cells)", ylabel="trials")
    return ax


def tree(result: WardComparison, ax: Axes | None = None) -> Axes:
    """Ward's tree of the times of both series."""
    from scipy.cluster.hierarchy import dendrogram

    ax = style.axes(ax, size=(5.6, 1 + 0.14 * len(result.leaves)))
    labels = [style.label(leaf) for leaf in result.leaves]
    plain = {"color_threshold": 0, "above_threshold_color": style.GREY, "leaf_font_size": 8}
    drawn = dendrogram(result.linkage, orientation="right", labels=labels, ax=ax, **plain)
    for text, leaf in zip(ax.get_yticklabels(), drawn["leaves"], strict=True):
        text.set_color(style.COLOURS[leaf >= len(result.table)])
    ax.set_xlabel("Ward distance")
    return ax


def probabilities(result: MatchProbabilities, ax: Axes | None = None) -> Axes:
    """The probability of each match."""
    ax = grid_axes(result.pair, ax)
    grid = result.time_a, result.time_b, result.probability.T
    mesh = ax.pcolormesh(*grid, cmap="Blues", vmin=0, vmax=1, rasterized=True)
    ax.figure.colorbar(mesh, ax=ax, label="probability")
    return ax


def group_maps(result: Superpositions, ax: Axes | None = None) -> Axes:
    """The maps of the groups with the lowest p-values, beside that of all genes."""
    alignment = result.alignment
    ax = grid_axes(alignment.pair, ax)
    ax.plot(alignment.map.time_a, alignment.map.time_b, color="black", lw=2.5, label="all genes")
    for index, row in enumerate(result.table.dropna().head(5).itertuples()):
        label = style.label(row.group) + (" *" if row.group in result.superposed else "")
        ax.plot(result.maps[row.group], label=label, **style.line(index))
    style.legend(ax)
    return ax


def paths(result: MultipleAlignment, ax: Axes | None = None) -> Axes:
    """Each series' time against that of the consensus."""
    ax, unit = style.axes(ax), result.members[0].pair.options.time_unit
    for index, member in enumerate(result.members):
        look: dict = {"color": style.GREY, "alpha": 0.4}
        if len(result.members) <= _MOST_LINES:
            look = {"label": style.label(member.pair.b.name), **style.line(index)}
        ax.plot(member.path.time_a, member.path.time_b, **look)
    ax.set(xlabel=time_label("consensus", unit), ylabel=time_label("each series", unit))
    if len(result.members) <= _MOST_LINES:
        style.legend(ax)
    return ax


def ranks(result: Ranking, ax: Axes | None = None) -> Axes:
    """The normalised scores of the closest series; hollow where one does not correspond."""
    shown = result.alignments[:_MOST_BARS]
    ax, colour = style.axes(ax, size=(5.6, 1.2 + 0.25 * len(shown))), style.COLOURS[0]
    fills = [colour if each.status == "ok" else "white" for each in shown]
    scores, rows = [each.normalised_score for each in shown], range(len(shown))
    ax.barh(rows, scores, color=fills, edgecolor=colour)
    ax.set_yticks(rows, [style.label(each.pair.b.name) for each in shown])
    ax.invert_yaxis()
    ax.set_xlabel(f"normalised score against {style.label(shown[0].pair.a.name)}")
    return ax


def delayed_pair(result: Delays, row: int = 0, ax: Axes | None = None) -> Axes:
    """The courses of the leader and the follower in one row of the table."""
    ax, series, pair = style.axes(ax), result.series, result.table.iloc[row]
    for index, role in enumerate(("leader", "follower")):
        values = series.standardised().values[:, series.genes.get_loc(pair[role])]
        ax.plot(
            series.time, values, label=f"{style.label(pair[role])}, {role}", **style.line(index)
        )
    ax.set(xlabel=time_label(series.name, result.time_unit), ylabel="expression (SDs)")
    style.legend(ax)
    return ax
