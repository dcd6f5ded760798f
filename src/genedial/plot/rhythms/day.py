"""The axes of figures of rhythms: their units, and the dark phase."""

from typing import Literal

from matplotlib.axes import Axes

from genedial.errors import InputError
from genedial.plot import style
from genedial.rhythm import Rhythms

Dark = tuple[float, float] | Literal["auto"] | None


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


def level_label(result: Rhythms, what: str) -> str:
    return what if result.data.scale == "none" else f"{what} (log2)"


def cycle_axis(ax: Axes, result: Rhythms, what: str, dark: Dark) -> None:
    style.cycle_axis(ax.xaxis, result.period, time_label(result, what, dark), 4)
    shade(ax, result, dark)
