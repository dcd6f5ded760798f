"""Figures of held-out accuracy."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from genedial.clocks.draws import errors
from genedial.evaluate import Evaluation
from genedial.plot import marks, style


def predicted_against_true(
    result: Evaluation, method: str | None = None, *, ax: Axes | None = None
) -> Axes:
    """Held-out phases. The dark band is 2 h either way, and the light one 4 h.

    After Braun 2018, Fig. 1.
    """
    ax, period, span = style.axes(ax), result.period, np.array([0, result.period])
    method = method or next(iter(result.accuracies))
    for turn in (-period, 0, period):
        for width in (2, 4):
            ax.fill_between(span, span + turn - width, span + turn + width, fc=("k", 0.07), lw=0)
    groups = marks.grouping(result.data.samples, "study", "condition")
    marks.scatter(ax, result.truth % period, result.of(method)["phase"], groups)
    style.cycle_axis(ax.xaxis, period, "True phase (h)")
    style.cycle_axis(ax.yaxis, period, "Predicted phase (h)")
    return style.finish(ax, title=method, aspect="equal")


def error_distributions(result: Evaluation, *, ax: Axes | None = None) -> Axes:
    """The share of held-out samples within each error; higher and further left is better."""
    ax, half = style.axes(ax, (6.6, 4.0)), result.period / 2
    steps = np.linspace(0, half, 241)
    for index, (method, found) in enumerate(result.accuracies.items()):
        error = errors(result.of(method)["phase"], result.truth, result.period)
        error = np.sort(error[~np.isnan(result.truth)])
        share = np.searchsorted(error, steps, side="right") / len(error)
        ax.plot(steps, share, label=f"{method} ({found.nauc:.2f})", **style.line(index))
    ax.plot([0, half], [0, 1], label="chance (0.50)", **style.GUIDE)
    ax.set(xlabel="Error (h)", ylabel="Share of samples within it")
    return style.finish(ax, "Method (nAUC)", xlim=(0, half), ylim=(0, 1.01))


def sweep(table: pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """Mean held-out error. Bands are 95% intervals from resampling subjects.

    ``table`` is an evaluation's ``spacings`` (Braun 2018, Fig. 2) or its ``panel_sizes``.
    """
    style.need(len(table), "Nothing was varied: give `spacings=` or `panel_sizes=`.")
    ax, column = style.axes(ax), "gap" if "gap" in table else "genes"
    for index, (method, rows) in enumerate(table.sort_values(column).groupby("method", sort=False)):
        marks.band(ax, rows[column], rows["lower"], rows["upper"], index)
        ax.plot(rows[column], rows["mean_error"], label=method, **style.line(index, marked=True))
    ax.set_xlabel("Hours between the two draws" if column == "gap" else "Genes in the panel")
    return style.finish(ax, ylabel="Mean error (h)", xticks=table[column].unique(), ylim=(0, None))
