"""Figures of rhythms: fitted curves, a heat map, peak times, changes and period scans."""

import math
from typing import cast

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import Normalize
from matplotlib.patheffects import withStroke
from matplotlib.projections.polar import PolarAxes
from matplotlib.ticker import LogLocator, MaxNLocator, NullLocator, ScalarFormatter

from genedial import circular
from genedial.errors import InputError, listing
from genedial.plot import style
from genedial.rhythm import Rhythms
from genedial.rhythm.curves import GroupCurves
from genedial.rhythm.periods import FEWEST_CYCLES
from genedial.rhythm.table import CHANGES
from genedial.stats.groups import means_by

MOST_ROWS = 1000
_MOST_NAMED_ROWS, _MOST_COLUMNS = 30, 24
_PANEL_WIDTH = 0.96
_HALO = [withStroke(linewidth=3.5, foreground="white")]  # keeps a line clear of dense points


def overview(result: Rhythms, *, ax: Axes | None = None) -> Axes:
    """The main figure: the peaks, the changes of a comparison, or the spectrum of a scan."""
    if result.periods is not None:
        return spectrum(result, ax=ax)
    return peaks(result, ax=ax) if result.reference is None else changes(result, ax=ax)


def curves(
    result: Rhythms,
    gene: str,
    *,
    group: str | None = None,
    legend: bool = True,
    ax: Axes | None = None,
) -> Axes:
    """A gene's values, less the series' offsets, and its wave in each group or in one ``group``.

    Groups are the conditions of a comparison or the series of a scan. Times are folded into one
    cycle, except in a scan.
    """
    if group is not None and group not in result.courses:
        raise InputError(f"There is no group {group!r}; the groups are {listing(result.courses)}.")
    ax, position = style.axes(ax), result.position(gene)
    folded = result.periods is None
    count = sum(len(course.design.time) for course in result.courses.values())
    for index, (name, course) in enumerate(result.courses.items()):
        if group not in (None, name):
            continue
        time, label = course.design.time, style.label(name)
        first, last = (0, result.period) if folded else (time.min(), time.max())
        grid = np.linspace(first, last, 400)
        shown = circular.wrap(time, result.period) if folded else time
        ax.scatter(shown, course.points(position), label=label, **style.points(index, count))
        ax.plot(grid, course.curve(position, grid), path_effects=_HALO, **style.line(index))
    if folded:
        ax.set_xticks(np.linspace(0, result.period, 5))
        ax.xaxis.set_major_formatter("{x:.4g}")
    logged = result.data.scale != "none"
    ax.set(xlabel=_time(result, "Time"), ylabel="Expression (log2)" if logged else "Expression")
    ax.set_title(style.label(result.data.names[position]), fontstyle="italic")
    if legend and len(result.courses) > 1:
        style.legend(ax)
    return ax


def heatmap(result: Rhythms, *, ax: Axes | None = None) -> Axes:
    """The strongest genes that cycle, or differ, sorted by peak; conditions side by side.

    A row is centred within each series and scaled once, so a damped rhythm looks pale.
    """
    _need_one_period(result)
    found = result.hits()
    found = found[~(found.index % len(result.genes)).duplicated()].head(MOST_ROWS)
    if found.empty:
        raise InputError("No gene passes the false discovery rate, so there is no heat map.")
    ax, peak = style.axes(ax, size=(5.6, 5)), found["peak"]
    if result.reference is not None:
        peak = found["reference_peak"].where(found["change"] != "gained", peak)
    genes = peak.sort_values().index.to_numpy() % len(result.genes)
    panels = [_binned(course, genes, result.period) for course in result.courses.values()]
    scale = np.sqrt(np.nanmean(np.hstack([means for _, means in panels]) ** 2, axis=1))[:, None]
    colours = colormaps["RdBu_r"].with_extremes(bad=style.GREY)
    for index, (_, means) in enumerate(panels):
        image = ax.imshow(
            means / np.maximum(scale, 1e-12),
            colours,
            Normalize(-2.5, 2.5),
            extent=(index, index + _PANEL_WIDTH, len(genes) - 0.5, -0.5),
            aspect="auto",
            interpolation="nearest",
        )
    _label_panels(ax, dict(zip(result.courses, (times for times, _ in panels), strict=True)))
    ax.set_xlabel(_time(result, "Time"))
    named = genes[: len(genes) * (len(genes) <= _MOST_NAMED_ROWS)]
    ax.set_yticks(range(len(named)), [style.label(result.data.names[g]) for g in named], size=8)
    ax.set_ylabel(f"Genes by peak (n = {len(genes):,})")
    ax.spines[:].set_visible(False)
    ax.figure.colorbar(image, ax=ax, shrink=0.6, label="Departure from the mean (SD)")
    return ax


def peaks(result: Rhythms, *, ax: Axes | None = None) -> Axes:
    """A polar histogram of the peak times of the genes that cycle, in each condition."""
    _need_one_period(result)
    ax = style.axes(ax, polar=True)
    edges, tallest = np.linspace(0, 2 * np.pi, 25), np.zeros(24)
    for index, (name, times) in enumerate(_peaks_by_condition(result).items()):
        counts = np.histogram(times * (2 * np.pi / result.period), edges)[0]
        look, tallest = style.line(index), np.maximum(tallest, counts)
        ax.bar(edges[:-1], counts, edges[1], align="edge", alpha=0.25, color=look["color"])
        outline = np.r_[edges.repeat(2)[1:-1], edges[-1]], np.r_[counts.repeat(2), counts[0]]
        ax.plot(*outline, label=f"{style.label(name, 20)} ({len(times):,})", **look)
    emptiest = tallest.reshape(8, 3).max(axis=1).argmin()  # between two labels of time
    cast(PolarAxes, ax).set_rlabel_position(45 * (emptiest + 0.5))
    ax.set(theta_zero_location="N", theta_direction=-1, xlabel=_time(result, "Genes by peak time"))
    ax.set_xticks(edges[:-1:3], [f"{time:.4g}" for time in np.arange(8) * result.period / 8])
    ax.yaxis.set_major_locator(MaxNLocator(4, integer=True, prune="both"))
    ax.tick_params(axis="y", labelsize=8)
    ax.grid(alpha=0.4)
    if result.reference is not None:
        style.legend(ax)
    return ax


def changes(result: Rhythms, *, condition: str | None = None, ax: Axes | None = None) -> Axes:
    """Amplitude in a condition (by default the first) against the reference's, by class."""
    if result.reference is None:
        raise InputError("This figure needs a comparison: give `compare=`.")
    ax, table = style.axes(ax), result.table
    condition = table["condition"].iloc[0] if condition is None else condition
    table = table[(table["condition"] == condition) & table["change"].isin(CHANGES[:-1])]
    for index, kind in enumerate(CHANGES[:-1]):
        rows = table[table["change"] == kind]
        look = style.points(index, len(table))
        ax.scatter(
            rows["reference_amplitude"], rows["amplitude"], label=f"{kind} ({len(rows):,})", **look
        )
    top = 1.05 * np.max(table[["amplitude", "reference_amplitude"]].to_numpy(), initial=1e-3)
    ax.axline((0, 0), slope=1, color=style.GREY, linewidth=0.8, zorder=0)
    ax.set(xlim=(0, top), ylim=(0, top), aspect="equal")
    ax.set_xlabel(f"Amplitude in {style.label(result.reference)}")
    ax.set_ylabel(f"Amplitude in {style.label(condition)}")
    style.legend(ax)
    return ax


def spectrum(result: Rhythms, *, ax: Axes | None = None) -> Axes:
    """How well each period fits a series' clearest genes; faint where too long to be fixed."""
    if result.periods is None:
        raise InputError('This figure needs a scan: give `period="scan"`.')
    ax, periods = style.axes(ax), result.periods.set_index("series")
    for index, (name, curve) in enumerate(result.spectra.items()):
        row, look = periods.loc[name], style.line(index)
        found = f"{row['period']:.3g}" if row["period"] > 0 else row["status"]
        ax.plot(curve, alpha=0.3, **look)
        fixable = curve[curve.index * FEWEST_CYCLES <= row["length"]]
        ax.plot(fixable, label=f"{style.label(name, 16)}: {found}", **look)
    ax.set(xscale="log", ylim=(0, 1), xlabel=_time(result, "Period"))
    ax.set_ylabel("Share of variance explained")
    low, high = ax.get_xlim()
    ax.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)) if high > 5 * low else MaxNLocator(6))
    ax.xaxis.set(major_formatter=ScalarFormatter(), minor_locator=NullLocator())
    if 0 < len(result.spectra) <= len(style.COLOURS):
        style.legend(ax)
    return ax


def _time(result: Rhythms, what: str) -> str:
    return f"{what} ({style.label(result.time_unit)})"


def _need_one_period(result: Rhythms) -> None:
    if result.periods is not None:
        raise InputError("This figure needs one period for all genes, not a scan.")


def _binned(course: GroupCurves, genes: np.ndarray, period: float) -> tuple[np.ndarray, np.ndarray]:
    """The times of the columns, and genes × columns of means about each gene's level."""
    turns = course.design.turns(period)
    if len(np.unique(turns)) > _MOST_COLUMNS:
        turns = np.round(turns * 12) % 12 / 12
    centres, column = np.unique(turns, return_inverse=True)
    values = np.column_stack([course.points(gene) for gene in genes]) - course.level[genes]
    return centres * period, means_by(values, column).T


def _label_panels(ax: Axes, times: dict[str, np.ndarray]) -> None:
    """Mark about a dozen times below the panels, and each condition's name above its own."""
    ticks, labels = [], []
    for index, centres in enumerate(times.values()):
        named = np.arange(0, len(centres), math.ceil(len(centres) * len(times) / 12))
        ticks += list(index + _PANEL_WIDTH * (named + 0.5) / len(centres))
        labels += [f"{time:.4g}" for time in centres[named].round(2)]
    ax.set_xticks(ticks, labels)
    ax.set_xlim(0, len(times) - 1 + _PANEL_WIDTH)
    if len(times) > 1:
        top = ax.secondary_xaxis("top")
        names = [style.label(name, 20) for name in times]
        slant = 0 if len(times) * max(map(len, names)) <= 44 else 90
        top.set_xticks(np.arange(len(times)) + _PANEL_WIDTH / 2, names, rotation=slant)
        top.tick_params(length=0)
        top.spines[:].set_visible(False)


def _peaks_by_condition(result: Rhythms) -> dict[str, pd.Series]:
    if result.reference is None:
        return {"": result.hits()["peak"]}
    first = result.table.head(len(result.genes))
    found = {result.reference: first["reference_peak"][first["reference_q_value"] <= result.fdr]}
    for name, rows in result.table.groupby("condition", sort=False):
        found[str(name)] = rows["peak"][rows["rhythm_q_value"] <= result.fdr]
    return found
