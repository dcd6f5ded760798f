"""A time map in plain words."""

import math

import numpy as np

from genedial.align.courses.pair import Pair
from genedial.align.options import LEVEL
from genedial.align.timing.timemap import Bounded, TimeMap


def describe(pair: Pair, timing: TimeMap) -> str:
    """For example: b runs 1.8 times slower than a and starts 12 minutes later."""
    a, b, loop = pair.a.name, pair.b.name, pair.options.loop
    unit = f" {pair.options.time_unit}".rstrip()
    shift, than = timing.shift, f" than {a}" if loop else ""
    size = shift if shift.value > 0 else Bounded(-shift.value, -shift.upper, -shift.lower)
    way = f"{'later' if shift.value > 0 else 'earlier'}{than}"
    lag = _amount(size, f"{unit} {way}".strip()) if unit else f"{way} by {_amount(size, '')}"
    lag = lag if size.lower > 0 else ""
    level = f"(shift {_range(shift)}{unit})"
    if loop:
        text = f"{b} runs {lag}." if lag else f"{b} shows no clear shift from {a} {level}."
    else:
        start = f"starts {lag}" if lag else f"has no clear difference in its start {level}"
        text = f"{b} runs {_pace(timing.stretch, a)} and {start}."
    other = {a: b, b: a}
    breaks = [f"{name} stalls {_span(start, end)}{unit}" for name, start, end in timing.stalls]
    breaks += [
        f"{name} has a gap {_span(start, end)}{unit} that matches nothing in {other[name]}"
        for name, start, end in timing.gaps
    ]
    if breaks:
        text = f"{'; '.join(breaks)}. Apart from that, {text}"
    noticeable = max(1.5 * pair.b.step, 0.05 * np.ptp(pair.b.time))
    if timing.p_warp <= LEVEL and timing.departure > noticeable:
        text += (
            " The pace is uneven, so that is an average: the map strays from it by up to "
            f"{timing.departure:.3g}{unit}."
        )
    return text


def _span(start: float, end: float) -> str:
    return f"from {start:.4g} to {end:.4g}" if end > start else f"at {start:.4g}"


def _pace(stretch: Bounded, a: str) -> str:
    if stretch.lower <= 1 <= stretch.upper:
        return f"at about the pace of {a} (stretch {_range(stretch)})"
    if stretch.value > 1:
        return _amount(stretch, f"times slower than {a}")
    speed = Bounded(1 / stretch.value, 1 / stretch.upper, 1 / stretch.lower)
    return _amount(speed, f"times faster than {a}")


def _amount(estimate: Bounded, words: str) -> str:
    return f"{estimate.value:.{_decimals(estimate)}f} {words}".rstrip() + f" ({_range(estimate)})"


def _range(estimate: Bounded) -> str:
    decimals = _decimals(estimate)
    return f"{estimate.lower:z.{decimals}f} to {estimate.upper:z.{decimals}f}"


def _decimals(estimate: Bounded) -> int:
    """As many as the interval's width supports."""
    return max(0, -math.floor(math.log10((estimate.upper - estimate.lower) / 6)))
