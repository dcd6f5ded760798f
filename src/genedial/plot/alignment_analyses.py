"""Figures of the analyses that follow an alignment, of collections and of the delay search."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from genedial import align
from genedial.align.analyses.genes import on_common_time
from genedial.align.options import LEVEL
from genedial.plot import style
from genedial.plot.alignment import grid_axes, time_label

_MOST_BARS = 30


def strongest_genes(result: align.GeneLags, count: int = 9) -> Figure:
    """The genes with the most evidence of a lag. Unlike q, an interval does not allow for their
    being picked from many. The first series is drawn where the common map puts it.
    """
    pair, called = on_common_time(result.alignment), result.table["q_value"] <= LEVEL
    rows = (result.table[called] if called.any() else result.table)[:count]
    if pair is None:
        raise style.NothingToDrawError(result.describe()[0])
    figure, loop = style.grid(len(rows), 3), pair.options.loop
    for ax, (gene, lag, lower, upper, q, kind) in zip(figure.axes, rows.to_numpy(), strict=True):
        for index, series in enumerate((pair.a, pair.b)):
            time = series.time % loop if loop else series.time
            order, values = np.argsort(time), series.values[:, series.genes.get_loc(gene)]
            look = style.line(index, marked=True)
            ax.plot(time[order], values[order], label=style.label(series.name), **look)
        lag, lower, upper = (float(f"{time:.2g}") for time in (lag, lower, upper))
        amount = "" if np.isnan(lag) else f"{lag:+g} ({lower:g} to {upper:g}), "
        name = f"{style.label(gene, 20)}: {'no clear lag' if kind == 'in step' else kind}"
        ax.set_title(f"{name}\n{amount}q = {q:.2g}", fontsize=9, loc="left")
        ax.set(xlabel=time_label(pair.b.name, pair.options.time_unit), ylabel="expression")
    return style.finish_grid(figure)


def nulls(result: align.Significance, ax: Axes | None = None) -> Axes:
    """The score against those with permuted genes and shuffled times. Lower is a closer match."""
    ax = style.axes(ax)
    bins = np.histogram_bin_edges([result.permuted, result.shuffled], 40).tolist()
    ax.hist(result.permuted, bins, histtype="step", label="genes permuted", **style.line(0))
    ax.hist(result.shuffled, bins, histtype="step", label="times shuffled", **style.line(1))
    ax.axvline(result.score, color="black", linewidth=2, label="observed")
    return style.finish(ax, xlabel="score", ylabel="resamples")


def areas(result: align.Stability, ax: Axes | None = None) -> Axes:
    """Small areas mean that the path depends little on the choice of genes."""
    ax = style.axes(ax)
    ax.hist(result.areas, 15, color=style.COLOURS[0])
    return style.finish(ax, xlabel="area between two halves' paths (cells)", ylabel="trials")


def tree(result: align.WardComparison, ax: Axes | None = None) -> Axes:
    """Ward's tree of the times of both series. Clustering ignores their order."""
    from scipy.cluster.hierarchy import dendrogram

    ax = style.axes(ax, size=(5.6, 1 + 0.14 * len(result.leaves)))
    labels = [style.label(leaf) for leaf in result.leaves]
    plain = {"color_threshold": 0, "above_threshold_color": style.GREY, "leaf_font_size": 8}
    drawn = dendrogram(result.linkage, orientation="right", labels=labels, ax=ax, **plain)
    for text, leaf in zip(ax.get_yticklabels(), drawn["leaves"], strict=True):
        text.set_color(style.COLOURS[leaf >= len(result.table)])
    return style.finish(ax, xlabel="Ward distance")


def probabilities(result: align.MatchProbabilities, ax: Axes | None = None) -> Axes:
    """The probability of each match. A column sums to 1 at most."""
    ax = grid_axes(result.pair, ax)
    grid = result.time_a, result.time_b, result.probability.T
    mesh = ax.pcolormesh(*grid, cmap="Blues", vmin=0, vmax=1, rasterized=True)
    ax.figure.colorbar(mesh, ax=ax, label="probability")
    return ax


def group_maps(result: align.Superpositions, ax: Axes | None = None) -> Axes:
    """The groups with the lowest p-values, each aligned alone. A star marks a warp of its own."""
    alignment = result.alignment
    ax = grid_axes(alignment.pair, ax)
    ax.plot(alignment.map.time_a, alignment.map.time_b, color="black", lw=2.5, label="all genes")
    for index, row in enumerate(result.table.dropna().head(5).itertuples()):
        label = style.label(row.group) + (" *" if row.group in result.superposed else "")
        ax.plot(result.maps[row.group], label=label, **style.line(index))
    return style.finish(ax)


def paths(result: align.MultipleAlignment, ax: Axes | None = None) -> Axes:
    """Each series' path against the consensus. A steeper line is a slower series."""
    ax, unit = style.axes(ax), result.members[0].pair.options.time_unit
    for index, member in enumerate(result.members):
        named = {"label": style.label(member.pair.b.name), **style.line(index)}
        look = named if len(result.members) <= len(style.COLOURS) else style.GUIDE
        ax.plot(member.path.time_a, member.path.time_b, **look)
    ax.set_xlabel(time_label("consensus", unit))
    return style.finish(ax, ylabel=time_label("each series", unit))


def ranks(result: align.Ranking, ax: Axes | None = None) -> Axes:
    """Shorter is closer. A hollow bar is a series that was not shown to correspond."""
    shown, colour = result.alignments[:_MOST_BARS], style.colour(0)
    ax = style.rows(ax, (style.label(each.pair.b.name) for each in shown), 0.25, 5.6)
    fills = [colour if each.status == "ok" else "white" for each in shown]
    ax.barh(range(len(shown)), [each.normalised_score for each in shown], color=fills, ec=colour)
    return style.finish(ax, xlabel=f"normalised score against {style.label(shown[0].pair.a.name)}")


def delayed_pair(result: align.Delays, row: int = 0, ax: Axes | None = None) -> Axes:
    """The courses of a leader and its follower."""
    style.need(len(result.table), "There is no pair to draw.")
    ax, series, pair = style.axes(ax), result.series.standardised(), result.table.iloc[row]
    for index, role in enumerate(("leader", "follower")):
        values, name = series.values[:, series.genes.get_loc(pair[role])], style.label(pair[role])
        ax.plot(series.time, values, label=f"{name}, {role}", **style.line(index))
    ax.set_xlabel(time_label(series.name, result.time_unit))
    return style.finish(ax, ylabel="expression (SDs)")
