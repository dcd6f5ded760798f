"""What recurs in figures: points by group, strips, intervals, bands and names."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from genedial import circular
from genedial.plot import style

_MOST_STRIPS = 20
_HALO = {"facecolor": "white", "alpha": 0.6, "linewidth": 0, "pad": 0}


def scatter(
    ax: Axes, x: Any, y: Any, groups: Any = None, looks: Mapping[str, int] | None = None
) -> None:
    """Points marked by group, if there are a few groups or ``looks`` numbers each one's mark."""
    x, y, groups = np.asarray(x), np.asarray(y), _names(groups, len(x))
    if looks is None and not 1 < groups.nunique() <= len(style.COLOURS):
        ax.scatter(x, y, **style.points(0, len(x)))
        return
    for name, look in (looks or {name: at for at, name in enumerate(sorted({*groups}))}).items():
        if (own := (groups == name).to_numpy()).any():
            ax.scatter(x[own], y[own], label=style.label(name, 24), **style.points(look, len(x)))


def grouping(samples: pd.DataFrame, *columns: str, most: int = len(style.COLOURS)) -> Any:
    """The first of ``columns`` that splits the samples into a few groups, or None."""
    present = (samples[name] for name in columns if name in samples)
    return next((column for column in present if 1 < column.nunique() <= most), None)


def spread(count: int) -> np.ndarray:
    """Places from -0.3 to 0.3. Steps of the golden ratio keep neighbours apart."""
    return 0.6 * (np.arange(count) * 0.618 % 1 - 0.5)


def strips(ax: Axes | None, values: Any, groups: Any, *kinds: Any) -> Axes:
    """A row of points for each group, with its median and quartiles; the smallest may be joined.

    ``kinds`` are the groups and looks of ``scatter``.
    """
    values, names = np.asarray(values, float), _names(groups, len(values))
    names = names.where(np.isfinite(values))
    if len(sizes := names.value_counts()) > _MOST_STRIPS:
        names = names.mask(names.isin(sizes.index[_MOST_STRIPS - 1 :]), "(others)")
    row, found = pd.factorize(names)
    labels = (f"{style.label(name, 24)} ({(row == at).sum():,})" for at, name in enumerate(found))
    ax = style.rows(ax, labels, 0.55 if len(found) < 6 else 0.32)
    scatter(ax, values, row + spread(len(row)), *kinds)
    for at in range(len(found)):
        lower, median, upper = np.percentile(values[row == at], [25, 50, 75])
        ax.plot([lower, upper, np.nan, median, median], at + np.r_[0, 0, 0, -0.35, 0.35], "k")
    return ax


def intervals(
    ax: Axes, rows: Any, estimates: Any, look: int = 0, *, period: float = 0, label: str = ""
) -> None:
    """A point and a bar in each row, from columns of estimates and their lower and upper ends.

    With a ``period`` they are arcs, which may run off one end of the axis and on at the other.
    """
    point, lower, upper = np.asarray(estimates, float).T
    length = circular.arc_length(lower, upper, period) if period else upper.clip(max=1e9) - lower
    if period:
        point, lower = point % period, lower % period
    for start in [lower, lower - period] if period else [lower]:
        ax.hlines(rows, start, start + length, style.colour(look), lw=2.5, alpha=0.5)
    dots = style.line(look, marked=True, linestyle="none", clip_on=not period)
    ax.plot(point, rows, label=label, **dots)


def band(ax: Axes, x: Any, lower: Any, upper: Any, look: int, **options: Any) -> None:
    """The uncertainty or spread about a line."""
    ax.fill_between(x, lower, upper, color=style.colour(look), alpha=0.17, lw=0, **options)


def message(ax: Axes, text: str) -> Axes:
    """Say why the axes are empty."""
    ax.text(0.5, 0.5, text, ha="center", color=style.GREY, transform=ax.transAxes)
    return style.finish(ax, yticks=[])


def name_points(ax: Axes, names: Iterable[str], xs: Any, ys: Any, **font: Any) -> None:
    """Label points, the most important first, each on a side where no other label is."""
    ax.autoscale_view()
    taken: list[tuple[float, float, float]] = []
    for name, x, y in zip(names, xs, ys, strict=True):
        text = style.label(name, 18)
        across, up = (ax.transScale + ax.transLimits).transform((x, y))
        half = len(text) / 100
        for side, rise in [(1, 1), (-1, 1), (1, -1), (-1, -1)]:
            u, v = across + side * (half + 0.01), up + rise * 0.025
            clear = all(abs(u - a) > half + h or abs(v - b) > 0.04 for a, b, h in taken)
            if clear and half <= u <= 1.02 - half and v > 0.02:
                taken.append((u, v, half))
                font |= {"ha": "left" if side > 0 else "right", "size": 7}
                font |= {"va": "bottom" if rise > 0 else "top", "textcoords": "offset points"}
                ax.annotate(text, (x, y), (4 * side, 2 * rise), bbox=_HALO, **font)
                break


def _names(groups: Any, count: int) -> pd.Series:
    names = pd.Series("All samples" if groups is None else np.asarray(groups), range(count), object)
    return names.where(names.notna() & (names != ""), "(blank)").astype(str)
