"""Figures of held-out accuracy."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from genedial.clocks.draws import errors
from genedial.evaluate import Evaluation
from genedial.plot import style


def predicted_against_true(
    result: Evaluation, method: str | None = None, *, ax: Axes | None = None
) -> Axes:
    """Each held-out phase against the truth, over bands of 2 and 4 hours (Braun 2018, Fig. 1)."""
    ax, period = style.axes(ax), result.period
    method = method or next(iter(result.accuracies))
    span = np.array([0, period])
    for turn in (-period, 0, period):
        for width in (2, 4):
            ax.fill_between(span, span + turn - width, span + turn + width, fc=("k", 0.07), lw=0)
    truth, phase = result.truth % period, result.of(method)["phase"].to_numpy()
    style.scatter_samples(ax, truth, phase, result.data.samples)
    style.cycle_axis(ax.xaxis, period, "True phase (h)")
    style.cycle_axis(ax.yaxis, period, "Predicted phase (h)")
    ax.set(title=method, xlim=span, ylim=span, aspect="equal")
    return ax


def error_distributions(result: Evaluation, *, ax: Axes | None = None) -> Axes:
    """Each method's share of samples within each error. The area under a line is its nAUC."""
    ax, half = style.axes(ax, size=(6.6, 4.0)), result.period / 2
    steps = np.linspace(0, half, 241)
    for index, (method, found) in enumerate(result.accuracies.items()):
        error = errors(result.of(method)["phase"], result.truth, result.period)
        error = np.sort(error[~np.isnan(result.truth)])
        share = np.searchsorted(error, steps, side="right") / len(error)
        ax.plot(steps, share, label=f"{method} ({found.nauc:.2f})", **style.line(index))
    ax.plot([0, half], [0, 1], color=style.GREY, lw=0.8, label="chance (0.50)")
    ax.set(xlabel="Error (h)", ylabel="Share of samples within it", xlim=(0, half), ylim=(0, 1.01))
    style.legend(ax, "Method (nAUC)")
    return ax


def by_spacing(result: Evaluation, *, ax: Axes | None = None) -> Axes:
    """Mean error against the hours between two draws (Braun 2018, Fig. 2)."""
    return _sweep(result.spacings, "gap", "Hours between the two draws", ax)


def by_panel_size(result: Evaluation, *, ax: Axes | None = None) -> Axes:
    """Mean error against the number of genes in dial's panel."""
    return _sweep(result.panel_sizes, "genes", "Genes in the panel", ax)


def _sweep(table: pd.DataFrame, column: str, name: str, ax: Axes | None) -> Axes:
    ax = style.axes(ax)
    for index, (method, rows) in enumerate(table.sort_values(column).groupby("method", sort=False)):
        look = style.line(index)
        ax.fill_between(rows[column], rows["lower"], rows["upper"], fc=(look["color"], 0.15), lw=0)
        ax.plot(rows[column], rows["mean_error"], marker=style.MARKERS[index], label=method, **look)
    ax.set(xlabel=name, ylabel="Mean error (h)", xticks=table[column].unique(), ylim=(0, None))
    style.legend(ax)
    return ax
