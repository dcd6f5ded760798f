"""Figures of clock health."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from genedial.health import Check
from genedial.health.checking import CALLS
from genedial.plot import style

_LOOKS = dict(zip(CALLS, (0, 1, 7), strict=True))
_MOST_GROUPS = 16


def scores(result: Check, *, ax: Axes | None = None) -> Axes:
    """Each sample's score and call, by group, with the groups' medians."""
    table = result.table
    group = (
        result.data.column(result.by).astype(object).fillna("")
        if result.by
        else np.repeat("all", len(table))
    )
    place, names = pd.factorize(np.asarray(group))
    names = names[:_MOST_GROUPS]
    ax = style.axes(ax, size=(6.6, 1.6 + 0.55 * len(names)))
    height = place + np.random.default_rng(0).uniform(-0.28, 0.28, len(place))
    for call, look in _LOOKS.items():
        if (rows := (table["call"] == call).to_numpy() & (place < len(names))).any():
            ax.scatter(
                table["score"][rows], height[rows], label=call, **style.points(look, len(table))
            )
    medians = table["score"].groupby(place).median()[: len(names)]
    ax.vlines(medians, medians.index - 0.4, medians.index + 0.4, "k", label="median")
    ax.set_yticks(range(len(names)), [style.label(name, 24) for name in names])
    ax.set(xlabel="Score (higher is worse)", ylim=(len(names) - 0.5, -0.5))
    style.legend(ax)
    return ax


def drivers(result: Check, *, ax: Axes | None = None) -> Axes:
    """The genes most often furthest from their healthy values in disrupted samples."""
    named = result.table["drivers"].dropna()
    share = (named.str.split(", ").explode().value_counts().head(12) / len(named))[::-1]
    ax = style.axes(ax, size=(5.0, 1.0 + 0.25 * len(share)))
    ax.barh([style.label(name) for name in share.index], share, color=style.COLOURS[1])
    ax.set(xlabel="Share of disrupted samples", xlim=(0, 1))
    return ax


def swings(result: Check, *, ax: Axes | None = None) -> Axes:
    """Each group's amplitude and shift against the reference group's, with 95% intervals."""
    ax = style.axes(ax, size=(6.4, 4.0))
    ax.plot(0, 1, "k+", markersize=14, label="reference")
    shown = result.groups.dropna(subset="amplitude_ratio").head(len(style.MARKERS))
    for index, row in enumerate(shown.itertuples()):
        name = style.label(row.group if row.stratum == "all" else f"{row.group}, {row.stratum}", 24)
        colour, x = style.COLOURS[index], np.nan_to_num(row.shift)
        ax.plot([x, x], [row.amplitude_lower, row.amplitude_upper], color=colour)
        ax.plot([row.shift_lower, row.shift_upper], [row.amplitude_ratio] * 2, color=colour)
        label = name if np.isfinite(row.shift) else f"{name} (no timing)"
        ax.plot(x, row.amplitude_ratio, style.MARKERS[index], color=colour, label=label)
    reach = max(3, *np.abs(ax.get_xlim()))
    ax.set(xlabel="Shift (h); above 0 is ahead", ylabel="Amplitude ratio", xlim=(-reach, reach))
    ax.set_ylim(0, 1.1 * ax.get_ylim()[1])
    style.legend(ax)
    return ax
