"""The period scan: each gene's own period, and that of each whole series."""

from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from genedial import circular
from genedial.errors import InputError, listing
from genedial.rhythm.design import Design
from genedial.rhythm.fit.curves import GroupCurves
from genedial.rhythm.fit.periodogram import periodogram, spectrum, summit
from genedial.rhythm.fit.waves import CONSTANT, OK, TOO_FEW, UNEXPRESSED, Columns
from genedial.rhythm.result import Rhythms
from genedial.rhythm.settings import Settings
from genedial.rhythm.table import tabulate
from genedial.stats.groups import sums_by

TOO_SHORT, AT_EDGE, NO_RHYTHM = "too short", "at the edge of the range", "no rhythm"
FEWEST_CYCLES = 1.5
FEWEST_TIMES = 8  # level, trend, amplitude, peak and period leave three to judge them by
_OVERSAMPLING, _MOST_CYCLES, _MOST_ROWS = 10, 200, 10_000_000
_CLEAREST_GENES = 100

Band = tuple[float, float]


def scan(design: Design, settings: Settings, band: Band) -> Rhythms:
    """Scan each series on its own, over the periods in ``band`` that its times can resolve."""
    if len(design.names) * len(design.data.genes) > _MOST_ROWS:
        raise InputError(
            f"A scan takes at most {_MOST_ROWS:,} series × genes; keep fewer of either."
        )
    tables, rows, courses, spectra = [], [], {}, {}
    seen: Counter[str] = Counter()
    for code, name in enumerate(design.names.tolist()):
        seen[name] += 1  # two studies may each have a series "liver"
        name += f" ({seen[name]})" * (seen[name] > 1)
        series = design.take(design.series == code) if len(design.names) > 1 else design
        grid = _grid(series.time, band)
        columns, courses[name] = _genes(series, grid, settings.fdr)
        row, curve = _whole(series, grid, columns, settings.fdr)
        tables.append(pd.DataFrame({**columns, "series": name}))
        rows.append({"series": name, **row})
        if curve is not None:
            spectra[name] = curve
    table, periods = pd.concat(tables, ignore_index=True), pd.DataFrame(rows)
    found = replace(settings, period=row["period"] if len(rows) == 1 else np.nan)
    said = _answer(rows, settings), design.notes
    return Rhythms(table, *said, courses, periods=periods, spectra=spectra, **vars(found))


def _length(time: np.ndarray) -> float:
    """How long a series is, with each sampling time standing for one step."""
    times = len(np.unique(time))
    return float(np.ptp(time) * times / max(times - 1, 1))


def _grid(time: np.ndarray, band: Band) -> np.ndarray:
    """The frequencies to try; none for a series that is too short to scan."""
    steps, length = np.diff(np.unique(time)), _length(time)
    if len(steps) + 1 < FEWEST_TIMES:
        return np.empty(0)
    shortest = max(2.5 * np.median(steps), length / _MOST_CYCLES)
    if band[1] <= shortest:
        raise InputError(f"These times cannot resolve a period under {shortest:.3g}.")
    low, high = 1 / min(band[1], 2 * length), 1 / max(band[0], shortest)
    if high * length < FEWEST_CYCLES:
        return np.empty(0)
    return np.linspace(low, high, max(int((high - low) * length * _OVERSAMPLING), 40))


def _genes(series: Design, grid: np.ndarray, alpha: float) -> tuple[dict[str, Any], GroupCurves]:
    values, moment = series.values, np.unique(series.time, return_inverse=True)[1]
    few = (sums_by(~np.isnan(values), moment) > 0).sum(axis=0) < FEWEST_TIMES
    flat = np.fmax.reduce(values) == np.fmin.reduce(values)
    faults = {UNEXPRESSED: ~series.expressed, TOO_FEW: few, CONSTANT: flat}
    faults = faults if len(grid) else {TOO_SHORT: np.ones(len(flat), bool)}
    wanted = ~np.any(list(faults.values()), axis=0)
    best = periodogram(values, series.time, grid, wanted)
    frequency, at_edge, slowest, p_value, level, *wave = best
    faults |= {NO_RHYTHM: p_value > alpha}
    status = _status(faults, slowest, at_edge > 0, series)
    period, mesor, cos, sin = np.where(status == OK, [1 / frequency, level, *wave], np.nan)
    peak = circular.wrap(np.arctan2(sin, cos) / (2 * np.pi), 1) * period
    columns = {"peak": peak, "amplitude": np.hypot(cos, sin), "mesor": mesor, "period": period}
    blank, covariance = np.full(len(level), np.nan), np.full((len(level), 2, 2), np.nan)
    waves = np.column_stack([cos, sin]), covariance, blank, p_value, level, blank, status
    course = GroupCurves(*waves, design=series, period=period)
    return tabulate(series.data, p_value, status, columns), course


def _status(
    faults: Columns, frequency: np.ndarray, at_edge: np.ndarray, series: Design
) -> np.ndarray:
    """The first of the ``faults`` that holds, or else what stands against the frequency."""
    too_slow = frequency * _length(series.time) < FEWEST_CYCLES
    first = np.select([*faults.values(), too_slow, at_edge], range(len(faults) + 2), -1)
    return np.array([*faults, TOO_SHORT, AT_EDGE, OK], object)[first]


def _whole(
    series: Design, grid: np.ndarray, columns: dict[str, Any], fdr: float
) -> tuple[dict[str, Any], pd.Series | None]:
    """The period that best explains the clearest genes, and their spectrum."""
    row: dict[str, Any] = dict.fromkeys(["period", "lower_quartile", "upper_quartile"], np.nan)
    row |= {"genes": 0, "length": _length(series.time)}
    if not len(passed := np.flatnonzero(columns["q_value"] <= fdr)):
        return {**row, "status": NO_RHYTHM if len(grid) else TOO_SHORT}, None
    # Batch effects move thousands of genes a little; the clearest genes follow the oscillator.
    clearest = passed[np.argsort(columns["p_value"][passed], kind="stable")[:_CLEAREST_GENES]]
    curve, own = spectrum(series.values[:, clearest], series.time, grid), columns["period"][passed]
    frequency, at_edge = summit(curve[None], grid)
    near = own[abs(1 / own - frequency) * row["length"] < 1]
    if (status := _status({}, frequency, at_edge, series)[0]) == OK and not len(near):
        status = NO_RHYTHM
    if status == OK:
        row["lower_quartile"], row["upper_quartile"] = np.quantile(near, [0.25, 0.75])
        row |= {"period": 1 / frequency[0], "genes": len(near)}
    return {**row, "status": status}, pd.Series(curve, pd.Index(1 / grid, name="period"))


def _answer(rows: list[dict[str, Any]], settings: Settings) -> tuple[str, ...]:
    unit, found = settings.time_unit, [row for row in rows if row["status"] == OK]
    line = (
        "The period of {series} is {period:.3g} {unit}. {genes:,} genes cycle near it, half of "
        "them between {lower_quartile:.3g} and {upper_quartile:.3g}."
    )
    answer = [line.format(**row, unit=unit) for row in found]
    if len(found) > 6:
        low, middle, high = np.quantile([row["period"] for row in found], [0, 0.5, 1])
        answer = [
            f"{len(found):,} series have periods from {low:.3g} to {high:.3g} {unit}; "
            f"the median is {middle:.3g}."
        ]
    reasons = {
        AT_EDGE: "no period, since the best is at the edge of the range scanned",
        NO_RHYTHM: f"no period, since no gene cycles {settings.rate}",
        TOO_SHORT: f"too short to fix a period, which takes {FEWEST_CYCLES} cycles and "
        f"{FEWEST_TIMES} sampling times",
    }
    for status, why in reasons.items():
        if names := [row["series"] for row in rows if row["status"] == status]:
            answer.append(f"Series {listing(names)}: {why}.")
    return tuple(answer)
