"""Many genes at once, a row each."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import Normalize

from genedial.errors import InputError, listing
from genedial.plot import style
from genedial.plot.rhythms import day
from genedial.rhythm import Rhythms
from genedial.rhythm.fit.curves import GroupCurves
from genedial.rhythm.table import CHANGES
from genedial.stats.groups import mean_present, means_by

_MOST_ROWS = 1000
_MOST_NAMED_ROWS, _MOST_COLUMNS = 60, 24
_PANEL_WIDTH = 0.96


def heatmap(
    result: Rhythms,
    genes: Sequence[str] = (),
    *,
    change: str | None = None,
    dark: day.Dark = "auto",
    ax: Axes | None = None,
) -> Axes:
    """A row for each gene, of 1,000 at most. Red is above a gene's mean, blue below, and grey
    missing or not expressed.

    The rows are ``genes``, or a class of ``change``, or else the strongest that cycle or differ.
    A row is centred within each series and scaled once, so a damped rhythm looks pale.
    """
    style.need(result.periods is None, "This figure needs one period for all genes, not a scan.")
    rows = _by_peak(result, _chosen(result, genes, change))
    named = rows[: len(rows) * (len(rows) <= _MOST_NAMED_ROWS)]
    height = max(0.13 * len(named) + 1.6, 2.6) if len(named) else 5
    ax = style.axes(ax, size=(float(np.clip(0.55 * len(result.courses) + 2, 5.6, 12)), height))
    panels = [_binned(course, rows, result.period) for course in result.courses.values()]
    squares = np.hstack([means for _, means in panels]) ** 2
    scale = np.sqrt(mean_present(squares, 1))
    colours, limits = colormaps["RdBu_r"].with_extremes(bad=style.GREY), Normalize(-2.5, 2.5)
    for index, (times, means) in enumerate(panels):
        box = (index, index + _PANEL_WIDTH, len(rows) - 0.5, -0.5)
        z = means / np.maximum(scale, 1e-12)[:, None]
        image = ax.imshow(z, colours, limits, extent=box, aspect="auto", interpolation="nearest")
        width = _PANEL_WIDTH / len(times)
        for start, end in day.nights(result, dark):
            night = np.flatnonzero((start <= times) & (times < end))
            bars = [(index + width * column, width) for column in night]
            place = ax.get_xaxis_transform()
            ax.broken_barh(bars, (-0.025, 0.02), color="#333333", transform=place, clip_on=False)
    ax.tick_params(axis="x", length=0, pad=10)
    _label_panels(ax, dict(zip(result.courses, (times for times, _ in panels), strict=True)))
    ax.set_yticks(range(len(named)), [style.label(result.names[g]) for g in named], size=8)
    ax.set_xlabel(day.time_label(result, "Time", dark))
    ax.set(ylabel=f"Genes by peak (n = {len(rows):,})", ylim=(len(rows) - 0.5, -0.5))
    ax.spines[:].set_visible(False)
    ax.figure.colorbar(image, ax=ax, shrink=0.6, label="SD from the mean")
    return ax


def _chosen(result: Rhythms, genes: Sequence[str], change: str | None) -> np.ndarray:
    if len(genes):
        positions = result.positions([genes] if isinstance(genes, str) else genes)
        return np.unique(positions[:_MOST_ROWS])
    if change is not None and (change not in CHANGES or not result.contrasts):
        raise InputError(f"The classes are those of a comparison: {listing(CHANGES)}.")
    table = result.table
    found = result.hits() if change is None else table[table["change"] == change]
    if found.empty:
        which = "passes the false discovery rate" if change is None else f"is classed {change}"
        raise InputError(f"No gene {which}, so there is no heat map.")
    strongest = found.sort_values("p_value", kind="stable").index % len(result.genes)
    return strongest.unique()[:_MOST_ROWS].to_numpy()


def _by_peak(result: Rhythms, genes: np.ndarray) -> np.ndarray:
    """In the order of their peaks in the group where each is strongest."""
    waves = np.nan_to_num([course.coefficients[genes, :2] for course in result.courses.values()])
    cos, sin = waves[(waves**2).sum(axis=2).argmax(axis=0), np.arange(len(genes))].T
    return genes[np.argsort(np.arctan2(sin, cos) % (2 * np.pi))]


def _binned(course: GroupCurves, genes: np.ndarray, period: float) -> tuple[np.ndarray, np.ndarray]:
    """The times of the columns, and genes × columns of means about each gene's level."""
    turns = course.design.turns(period)
    if len(np.unique(turns)) > _MOST_COLUMNS:
        turns = np.round(turns * 12) % 12 / 12
    centres, column = np.unique(turns, return_inverse=True)
    means = means_by(course.points(genes) - course.level[genes], column)
    return (centres * period).round(4), means.T


def _label_panels(ax: Axes, times: dict[str, np.ndarray]) -> None:
    """Mark about a dozen times below the panels, and each condition's name above its own."""
    ticks, labels = [], []
    for index, centres in enumerate(times.values()):
        named = np.arange(0, len(centres), math.ceil(len(centres) * len(times) / 12))
        ticks += list(index + _PANEL_WIDTH * (named + 0.5) / len(centres))
        labels += [f"{time:.4g}" for time in centres[named].round(2)]
    ax.set_xticks(ticks, labels)
    ax.set_xlim(0, len(times) - 1 + _PANEL_WIDTH)
    names = [style.label(name, 20) for name in times] if len(times) > 1 else []
    crowded = any(len(times) * len(name) > 44 for name in names)
    slant: dict = {"rotation": 60, "rotation_mode": "anchor"} if crowded else {"ha": "center"}
    for index, name in enumerate(names):
        ax.text(index + _PANEL_WIDTH / 2, 1.015, name, transform=ax.get_xaxis_transform(), **slant)
