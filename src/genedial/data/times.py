"""Times and dates, as people and spreadsheets write them."""

import re
from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd

from genedial.data.cells import is_missing
from genedial.data.units import DAY_IN, unit_name
from genedial.errors import InputError

SERIAL_ZERO = date(1899, 12, 30).toordinal()
_NUMBER = r"[-+]?(?:\d+[.,]?\d*|[.,]\d+)(?:e[-+]?\d+)?"
_AMOUNT = re.compile(rf"(?:(?:zt|ct)[ _]?)?({_NUMBER}) ?([a-z]*)\.?")
_CLOCK = re.compile(
    r"(?:(?:zt|ct)[ _]?)?(?:(?P<days>-?\d+) days?,? \+?|day ?(?P<day>\d+),? |(?P<minus>-))?"
    r"(?P<h>\d{1,4})(?:[:h.](?P<m>[0-5]\d)(?::(?P<s>[0-5]\d(?:[.,]\d+)?))?)?"
    r" ?(?:(?P<half>[ap])\.?m\.?|h|hrs?)?"
)
# In "liver CT4.2" the 2 may be a replicate, so only quarter hours count as fractions.
_HOUR = r"(\d{1,3}(?:[.,](?:25|5|75))?)(?![.,:]?\d)"
_IN_TITLE = re.compile(
    rf"(?<![a-z])[zc]t[ _.-]?{_HOUR}|(?<=[ _(]){_HOUR} ?(?:h|hrs?|hours?)(?![a-z])"
)
_WORDS = {"noon": "12:00", "midday": "12:00", "midnight": "0:00"}
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})[a-z]*\.?"
_YEAR = r"(?P<year>\d{4}|\d\d)"
_THEN_CLOCK = r"(?:(?:t|,? +)(?P<clock>\d.*?) ?(?:z|utc|[-+]\d\d:?\d\d)?)?"
_DATES = [
    re.compile(form + _THEN_CLOCK)
    for form in (
        r"(?P<year>\d{4})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)",
        r"(?P<year>19\d\d|20\d\d)(?P<month>[01]\d)(?P<day>[0-3]\d)",
        rf"(?P<day>\d\d?)\.(?P<month>\d\d?)\.{_YEAR}",
        rf"(?P<day>\d\d?)[- /]?{_MONTH}[- /]?{_YEAR}",
        rf"{_MONTH} (?P<day>\d\d?),? {_YEAR}",
        rf"(?P<first>\d\d?)[-/](?P<second>\d\d?)[-/]{_YEAR}",
    )
]


@dataclass(frozen=True)
class Times:
    """A column of times. Each array has an entry per sample.

    Attributes
    ----------
    hours
        The number as written, or the hours since midnight; NaN if there is none.
    day
        The date, as a count of days; NaN unless a full date was written.
    on_clock
        Whether the time was written as a time of day, such as 08:30.
    unread
        Whether the cell holds something that is not a time.
    in_hours
        Whether any cell spells its unit, as in ``30 min`` or ``ZT8``, so that ``hours`` are hours.
    """

    hours: np.ndarray
    day: np.ndarray
    on_clock: np.ndarray
    unread: np.ndarray
    in_hours: bool = False


def read_times(column: pd.Series) -> Times:
    """Read each distinct cell of a column once."""
    if column.dtype.kind in "fiu":
        hours = column.to_numpy(float, na_value=np.nan)
        unread, undated = np.isinf(hours), np.full(len(hours), np.nan)
        return _from_serials(Times(np.where(unread, np.nan, hours), undated, undated > 0, unread))
    codes, cells = pd.factorize(column)
    texts = [" ".join(str(cell).lower().replace("−", "-").split()) for cell in cells]
    if any(re.fullmatch(r"0\d{3}", text) for text in texts):  # 0830, and so 2030 too
        texts = [re.sub(r"^(\d\d?)(\d\d)$", r"\1:\2", text) for text in texts]
    dates = [next((d.groupdict() for f in _DATES if (d := f.fullmatch(t))), None) for t in texts]
    day_first = _is_day_first([found for found in dates if found], column.name)
    rows = [_read(text, found, day_first) for text, found in zip(texts, dates, strict=True)]
    hours, day, on_clock, unread = np.array([*rows, _read("", None, True)], float)[codes].T
    if (on_clock * day > 0).any():  # beside full times, a bare date is how midnight is written
        hours[np.isnan(hours) & (day > 0)] = 0
    in_hours = any(not is_missing(text) and not re.fullmatch(_NUMBER, text) for text in texts)
    return _from_serials(Times(hours, day, on_clock > 0, unread > 0, in_hours))


def _from_serials(times: Times) -> Times:
    """A spreadsheet keeps a date and time as days since 1899, and may export that bare number."""
    known = times.hours[np.isfinite(times.hours)]
    # Whole numbers could be seconds.
    if times.in_hours or not (known % 1).any() or not 30_000 < known.min() <= known.max() < 60_000:
        return times
    days, minutes = np.divmod(np.round(times.hours * 1440), 1440)
    return Times(minutes / 60, days + SERIAL_ZERO, ~np.isnan(days), times.unread, in_hours=True)


def parse_times(column: pd.Series) -> np.ndarray:
    """Times as decimal numbers; NaN where blank. Dates count from the first midnight."""
    times = read_times(column)
    refuse_unread(column, times)
    return times.hours + 24 * np.nan_to_num(times.day - np.fmin.reduce(times.day, initial=np.inf))


def refuse_unread(column: pd.Series, times: Times) -> None:
    """Name the first cell that is not a time."""
    if times.unread.any():
        row = times.unread.argmax()
        raise InputError(
            f"Cannot read {str(column.iloc[row])!r}, the {column.name} of {column.index[row]}, as "
            "a time. Write it like 8.5, 08:30, 8:30 PM, ZT8 or 2024-03-01 08:30, or leave it blank."
        )


def _is_day_first(dates: list[dict[str, str]], name: object) -> bool:
    """Whether 3/4/2024 is in April. The column must show it, unless it makes no difference."""
    either = {(int(d["first"]), int(d["second"]), d["year"]) for d in dates if "first" in d}
    if any(first > 12 for first, _, _ in either):
        return True
    if len(either) > 1 and not any(second > 12 for _, second, _ in either):
        first, second, year = max(either, key=lambda parts: abs(parts[0] - parts[1]))
        if first != second:
            raise InputError(
                f"In the column {name!r}, {first}/{second}/{year} could have its day or its month "
                "first. Write dates with the year first, as in 2024-03-01."
            )
    return False


def _read(
    text: str, dated: dict[str, str] | None, day_first: bool
) -> tuple[float, float, bool, bool]:
    """The fields of ``Times`` for one cell."""
    if is_missing(text):
        return np.nan, np.nan, False, False
    if dated:
        day, clock = _day(dated, day_first), dated["clock"]
        hours = _clock(clock) if clock else np.nan
        return hours, day, bool(clock), np.isnan(day) or bool(clock and np.isnan(hours))
    amount = _AMOUNT.fullmatch(text)
    if amount and (unit := unit_name(amount[2] or "h")) in DAY_IN:
        hours = float(amount[1].replace(",", ".")) * (24 / DAY_IN[unit])
        return hours, np.nan, False, not np.isfinite(hours)
    hours = _clock(_WORDS.get(text, text))
    if np.isnan(hours) and len(named := _IN_TITLE.findall(text)) == 1:
        return float("".join(named[0]).replace(",", ".")), np.nan, False, False
    return hours, np.nan, 0 <= hours < 24 and text[:2] not in ("zt", "ct"), np.isnan(hours)


def _clock(text: str) -> float:
    found = _CLOCK.fullmatch(text)
    if not found or (found["half"] and int(found["h"]) > 12):
        return np.nan
    hour = int(found["h"]) % 12 + 12 * (found["half"] == "p") if found["half"] else int(found["h"])
    hours = hour + int(found["m"] or 0) / 60 + float((found["s"] or "0").replace(",", ".")) / 3600
    return (-hours if found["minus"] else hours) + 24 * int(found["days"] or found["day"] or 0)


def _day(parts: dict[str, str], day_first: bool) -> float:
    if "first" in parts:
        day, month = (parts["first"], parts["second"])[:: 1 if day_first else -1]
    else:
        day, month = parts["day"], parts["month"]
    year = int(parts["year"])
    if year < 100:
        year += 2000 if year < 69 else 1900
    number = int(month) if month.isdigit() else _MONTHS.index(month) + 1
    try:
        return date(year, number, int(day)).toordinal()
    except ValueError:
        return np.nan
