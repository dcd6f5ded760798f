"""Units of time."""

import re

import numpy as np
import pandas as pd

from genedial.errors import InputError, listing

DAY_IN = {"hours": 24.0, "minutes": 1440.0, "seconds": 86400.0, "days": 1.0}
_SHORT = {"h": "hour", "hr": "hour", "min": "minute", "s": "second", "sec": "second", "d": "day"}


def unit_name(unit: str) -> str:
    """The usual spelling of a unit of time; any other unit as it was given."""
    word = unit.strip().lower()
    word = _SHORT.get(word) or _SHORT.get(word.removesuffix("s"), word)
    return next((name for name in DAY_IN if name in (word, word + "s")), unit.strip())


def named_unit(text: str) -> str | None:
    """The unit that a header or a cell ends or starts in, as ``time_min`` and ``3 d`` do."""
    words = re.findall(r"[^\W\d_]+", text.lower())
    if words and words[-1] in ("zt", "ct"):
        return "hours"
    units = [*map(unit_name, words[-1:]), *words[:1]]
    return next((unit for unit in units if unit in DAY_IN), None)


def spelled_unit(column: pd.Series) -> str:
    """The one unit that all cells spell; hours if they differ."""
    units = {named_unit(str(cell)) for cell in column.dropna().unique()[:1000]} - {None}
    return str(units.pop()) if len(units) == 1 else "hours"


def require_hours(time: np.ndarray, unit: str | None) -> None:
    """Refuse bare numbers of another ``unit``, or that no study of the day has as its hours."""
    times = np.unique(time[~np.isnan(time)])
    if len(times) < 2 or unit == "hours":
        return
    steps, last, whole = np.diff(times), times[-1], not (times % 1).any()
    in_24ths = len(times) > 5 and last <= 3 and abs(times * 24 - (times * 24).round()).max() < 0.15
    if unit:
        kind, example = unit, f"{last:g} {unit}"
    elif whole and 1200 <= last <= 2400 and (times % 100 < 60).all() and (times % 60).any():
        kind, example = "times of day without their colon", "20:30"
    elif last >= 200 and (np.median(steps) >= 15 or (last > 600 and steps.max() < last / 8)):
        kind, example = "minutes or seconds", f"{last:g} min"
    elif len(times) > 2 and times[0] >= 0 and (last < 1 or in_24ths):
        kind, example = "days", f"{last:g} d"
    else:
        return
    raise InputError(
        f"The times ({listing(f'{time:g}' for time in times)}) look like {kind}, not hours. "
        f"Write them with their unit, as in {example} or {last:g} h."
    )
