"""Figures of how rhythms change: gene by gene, in gene sets and overall."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from genedial import circular
from genedial.errors import InputError, listing
from genedial.plot import marks, style
from genedial.plot.rhythms import day
from genedial.plot.rhythms.timing import MOST_NAMED, name_genes
from genedial.rhythm import Rhythms
from genedial.rhythm.table import CHANGES

_MOST_SETS = 30
_NO_COMPARISON = "This figure needs a comparison: give `compare=`."


def changes(result: Rhythms, *, condition: str | None = None, ax: Axes | None = None) -> Axes:
    """Genes below the line are damped; the arrhythmic and undecided are left out.

    ``condition`` is by default the first.
    """
    rows, condition, reference = _rows(result, condition)
    ax, rows = style.axes(ax), rows[rows["change"].isin(CHANGES[:4])]
    x, y = rows["reference_amplitude"], rows["amplitude"]
    for index, kind in enumerate(CHANGES[:4]):
        own, look = rows["change"] == kind, style.points(index, len(rows))
        ax.scatter(x[own], y[own], label=f"{kind} ({own.sum():,})", **look)
    top, name = 1.08 * np.max([x, y], initial=1e-3), day.level_label(result, "Amplitude")
    ax.axline((0, 0), slope=1, **style.GUIDE)
    ax.set(xlim=(0, top), ylim=(0, top), aspect="equal")
    far = ((y - x).abs() + y / 2)[rows["change"] != "same"].nlargest(MOST_NAMED).index
    name_genes(ax, rows.loc[far], x[far], y[far])
    return style.finish(ax, xlabel=f"{name} in {reference}", ylabel=f"{name} in {condition}")


def shifts(
    result: Rhythms,
    *,
    condition: str | None = None,
    dark: day.Dark = "auto",
    ax: Axes | None = None,
) -> Axes:
    """The genes that cycle on both sides. The band is the overall shift's interval."""
    rows, name, reference = _rows(result, condition)
    assert result.overall is not None
    moved = result.overall.iloc[rows.index[0] // len(result.genes)]
    both = rows[["rhythm_q_value", "reference_q_value"]].max(axis=1) <= result.fdr
    ax, rows = style.axes(ax), rows[both].dropna(subset="shift")
    x, y, found = rows["reference_peak"], rows["shift"], rows["shift_q_value"] <= result.fdr
    for index, (own, label) in enumerate([(~found, "other"), (found, "shifted")]):
        look = style.points(index, own.sum())
        ax.scatter(x[own], y[own], label=f"{label} ({own.sum():,})", **look)
    ax.axhline(0, **style.GUIDE)
    if not np.isnan(moved["shift"]):
        marks.band(ax, [0, result.period], moved["shift_lower"], moved["shift_upper"], 2, zorder=0)
        ax.axhline(moved["shift"], color=style.colour(2), linewidth=1, zorder=0, label="overall")
    day.cycle_axis(ax, result, f"Peak in {reference}", dark)
    away = pd.Series(circular.distance(y, np.nan_to_num(moved["shift"]), result.period), rows.index)
    far = away[found].nlargest(MOST_NAMED).index
    name_genes(ax, rows.loc[far], x[far], y[far])
    return style.finish(ax, ylabel=f"Later in {name} ({style.label(result.time_unit)})")


def overall(result: Rhythms) -> Figure:
    """The change in all the genes that cycle, with 95% intervals."""
    if result.overall is None:
        raise style.NothingToDrawError(_NO_COMPARISON)
    return _movement(result, result.overall, _labels(result, result.overall, "condition"))


def pathways(result: Rhythms, *, dark: day.Dark = "auto") -> Figure:
    """The strongest gene sets, with 95% intervals."""
    if result.enrichment is None:
        raise style.NothingToDrawError("This figure needs gene sets: give `sets=`.")
    rows = result.enrichment[result.enrichment["q_value"] <= result.fdr]
    style.need(len(rows), "No set passes the false discovery rate, so there is no figure.")
    rows = rows.nsmallest(_MOST_SETS, "p_value")
    rows = rows.sort_values("shift" if result.contrasts else "peak")
    labels = _labels(result, rows, "set", *["condition"] * (len(result.contrasts) > 1))
    if result.contrasts:
        return _movement(result, rows, labels)
    figure = style.grid(1, 1, (7, 0.24 * len(rows) + 0.5))
    ax, arcs = style.rows(figure.axes[0], labels), rows[["peak", "peak_lower", "peak_upper"]]
    marks.intervals(ax, range(len(rows)), arcs, period=result.period)
    day.cycle_axis(ax, result, "Peak", dark)
    return figure


def _movement(result: Rhythms, rows: pd.DataFrame, labels: list[str]) -> Figure:
    figure = style.grid(2, 2, (3.6, 0.24 * len(rows) + 0.5))
    left, right = figure.axes
    for ax, name, none in [(left, "shift", 0), (right, "amplitude_ratio", 1)]:
        style.rows(ax, labels).axvline(none, **style.GUIDE)
        marks.intervals(ax, range(len(rows)), rows[[name, f"{name}_lower", f"{name}_upper"]])
    finite = rows.filter(regex="ratio(_upper)?$").replace(np.inf, np.nan).max(axis=None)
    left.set_xlabel(f"Later peak ({style.label(result.time_unit)})")
    right.set(xlabel="Amplitude ratio", xlim=(0, np.clip(np.nan_to_num(finite) * 1.05, 1.2, 4)))
    right.tick_params(labelleft=False)
    return figure


def _labels(result: Rhythms, rows: pd.DataFrame, *columns: str) -> list[str]:
    cells = rows[[*filter(None, [result.by]), *columns]].to_numpy()
    return [", ".join(style.label(cell, 44) for cell in row) for row in cells]


def _rows(result: Rhythms, condition: str | None) -> tuple[pd.DataFrame, str, str]:
    """The rows of one contrast, and the labels of its sides."""
    style.need(result.contrasts, _NO_COMPARISON)
    style.need(not result.parts, "This figure shows one group of `by=`: pass one of its `parts`.")
    references = {contrast.condition: contrast.reference for contrast in result.contrasts}
    condition = result.contrasts[0].condition if condition is None else condition
    if condition not in references:
        raise InputError(f"There is no condition {condition!r}; there are {listing(references)}.")
    rows = result.table[result.table["condition"] == condition]
    return rows, style.label(condition), style.label(references[condition])
