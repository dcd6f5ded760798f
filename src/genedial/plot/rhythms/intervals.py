"""Estimates with their 95% intervals, a row each: of gene sets, and of whole transcriptomes."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from genedial import circular
from genedial.errors import InputError
from genedial.plot import style
from genedial.plot.rhythms import marks
from genedial.rhythm import Rhythms

_MOST_SETS = 30


def overall(result: Rhythms) -> Figure:
    """The shift and damping of all the genes that cycle, for each condition and group."""
    if result.overall is None:
        raise InputError("This figure needs a comparison: give `compare=`.")
    return _movement(result, result.overall, _labels(result, result.overall, "condition"))


def pathways(result: Rhythms, *, dark: marks.Dark = "auto") -> Figure:
    """The strongest gene sets: when they peak or, in a comparison, how they change."""
    if result.enrichment is None:
        raise InputError("This figure needs gene sets: give `sets=`.")
    rows = result.enrichment[result.enrichment["q_value"] <= result.fdr]
    if rows.empty:
        raise InputError("No set passes the false discovery rate, so there is no figure.")
    rows = rows.nsmallest(_MOST_SETS, "p_value")
    rows = rows.sort_values("shift" if result.contrasts else "peak")
    labels = _labels(result, rows, "set", *["condition"] * (len(result.contrasts) > 1))
    if result.contrasts:
        return _movement(result, rows, labels)
    figure, period = style.figure((7, 0.22 * len(rows) + 1)), result.period
    ax, places = _rows(figure.add_subplot(), labels), np.arange(len(rows))
    reach = circular.arc_length(rows["peak_lower"], rows["peak_upper"], period) / 2
    for turn in (-period, 0, period):  # an arc may pass midnight
        ax.errorbar(rows["peak"] + turn, places, xerr=reach, fmt="o", ms=4, color=style.COLOURS[0])
    marks.cycle_axis(ax.xaxis, result, "Peak", dark)
    marks.shade(ax, result, dark)
    ax.set_xlim(0, period)
    return figure


def _movement(result: Rhythms, rows: pd.DataFrame, labels: list[str]) -> Figure:
    figure, places = style.figure((7.5, 0.24 * len(rows) + 1.1)), np.arange(len(rows))
    left, right = figure.subplots(1, 2, sharey=True)
    for ax, name, none in [(left, "shift", 0), (right, "amplitude_ratio", 1)]:
        _rows(ax, labels).axvline(none, color=style.GREY, linewidth=0.8)
        ends = rows[f"{name}_lower"], rows[f"{name}_upper"].clip(upper=1e9)
        ax.hlines(places, *ends, lw=1.3, color=style.COLOURS[0])
        ax.plot(rows[name], places, "o", markersize=4, color=style.COLOURS[0])
    finite = rows.filter(regex="ratio(_upper)?$").replace(np.inf, np.nan).max(axis=None)
    left.set_xlabel(f"Later peak ({style.label(result.time_unit)})")
    right.set(xlabel="Amplitude ratio", xlim=(0, np.clip(np.nan_to_num(finite) * 1.05, 1.2, 4)))
    return figure


def _rows(ax: Axes, labels: list[str]) -> Axes:
    style.axes(ax).set_yticks(range(len(labels)), labels, size=8)
    ax.set_ylim(len(labels) - 0.4, -0.6)
    return ax


def _labels(result: Rhythms, rows: pd.DataFrame, *columns: str) -> list[str]:
    cells = rows[[*filter(None, [result.by]), *columns]].to_numpy()
    return [", ".join(style.label(cell, 44) for cell in row) for row in cells]
