"""What the figures of rhythms share: the axis of time, the dark phase, colours and labels."""

from collections.abc import Iterable
from typing import Any, Literal

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis

from genedial.errors import InputError
from genedial.plot import style
from genedial.rhythm import Rhythms

Dark = tuple[float, float] | Literal["auto"] | None
_COLOURS = (*style.COLOURS, "#882255", "#999933", "#332288", "#8C510A")


def zeitgeber(result: Rhythms, dark: Dark = "auto") -> str:
    """``ZT`` or ``CT`` where the sheet, the samples' names or the dark phase show it."""
    if result.time_unit != "hours" or result.period != 24 or result.data.on_clock:
        return ""
    if result.data.zeitgeber:
        return result.data.zeitgeber
    names = result.data.samples.index.astype(str)
    for prefix in ("ZT", "CT"):
        if names.str.contains(rf"{prefix}[ _]?\d|\b{prefix.lower()}\d").all():
            return prefix
    return "ZT" if isinstance(dark, tuple) and dark[1] == 24 else ""


def nights(result: Rhythms, dark: Dark) -> list[tuple[float, float]]:
    """The spans of one cycle to shade: as given, or 12 to 24 in ZT and CT."""
    if dark is None or result.periods is not None:
        return []
    if dark == "auto":
        return [(12, 24)] if zeitgeber(result) else []
    start, end = dark
    if not (0 <= start <= result.period and 0 <= end <= result.period and start != end):
        raise InputError(f"`dark=` is two times from 0 to {result.period:g}: lights off, and on.")
    return [(start, end)] if start < end else [(start, result.period), (0, end)]


def shade(ax: Axes, result: Rhythms, dark: Dark, to_axis: float = 1) -> None:
    """Shade the dark phase, and more faintly the subjective night of constant darkness."""
    alpha = 0.04 if zeitgeber(result) == "CT" else 0.09
    for start, end in nights(result, dark):
        ax.axvspan(start * to_axis, end * to_axis, color="black", alpha=alpha, lw=0, zorder=0)


def time_label(result: Rhythms, what: str, dark: Dark = "auto") -> str:
    return f"{what} ({zeitgeber(result, dark) or style.label(result.time_unit)})"


def cycle_axis(axis: Axis, result: Rhythms, what: str, dark: Dark) -> None:
    ticks = np.linspace(0, result.period, 5)
    axis.set_ticks(ticks, [f"{tick:.4g}" for tick in ticks])
    axis.set_label_text(time_label(result, what, dark))


def colour(index: int) -> str:
    return _COLOURS[index % len(_COLOURS)]


def need_one_period(result: Rhythms) -> None:
    if result.periods is not None:
        raise InputError("This figure needs one period for all genes, not a scan.")


def name_points(ax: Axes, points: Iterable[tuple[str, float, float]], **font: Any) -> None:
    """Label points, the most important first, each on a side where no other label is."""
    (left, right), (bottom, top) = ax.get_xlim(), ax.get_ylim()
    taken: list[tuple[float, float, float]] = []
    for name, x, y in points:
        text = style.label(name, 18)
        across, up = (x - left) / (right - left), (y - bottom) / (top - bottom)
        half = len(text) / 110
        for side, rise in [(1, 1), (-1, 1), (1, -1), (-1, -1)]:
            u, v = across + side * (half + 0.01), up + rise * 0.025
            clear = all(abs(u - a) > half + h or abs(v - b) > 0.04 for a, b, h in taken)
            if clear and half <= u <= 1.02 - half and v > 0.02:
                taken.append((u, v, half))
                font |= {"ha": "left" if side > 0 else "right", "size": 7}
                font |= {"va": "bottom" if rise > 0 else "top", "textcoords": "offset points"}
                ax.annotate(text, (x, y), (2 * side, rise), **font)
                break
