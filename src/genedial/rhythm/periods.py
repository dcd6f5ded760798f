"""The period scan: each gene's own period, and that of each whole series."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from genedial import circular
from genedial.errors import InputError, listing
from genedial.rhythm.curves import GroupCurves
from genedial.rhythm.design import Design
from genedial.rhythm.fit.periodogram import FEWEST_TIMES, periodogram, spectrum, summit
from genedial.rhythm.fit.regression import OK
from genedial.rhythm.result import Rhythms
from genedial.rhythm.settings import Settings
from genedial.rhythm.table import tabulate

TOO_SHORT, AT_EDGE, NO_RHYTHM = "too short", "at the edge of the range", "no rhythm"
FEWEST_CYCLES = 1.5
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
    for code, name in enumerate(_unique(design.names)):
        series = design.take(design.series == code)
        grid = _grid(series.time, band)
        table, courses[name] = _genes(series, grid, settings.fdr)
        row, curve = _whole(series, grid, table, settings.fdr)
        tables.append(table.assign(series=name))
        rows.append({"series": name, **row})
        if curve is not None:
            spectra[name] = curve
    table, periods = pd.concat(tables, ignore_index=True), pd.DataFrame(rows)
    found = replace(settings, period=periods["period"].iloc[0] if len(periods) == 1 else np.nan)
    said = _answer(periods, settings), design.notes
    return Rhythms(table, *found.shown, *said, courses, periods=periods, spectra=spectra)


def _unique(names: np.ndarray) -> list[str]:
    """Number the names that repeat, as when two studies each have a series "liver"."""
    repeats = pd.Series(names).groupby(names).cumcount()
    return [f"{name} ({n + 1})" if n else str(name) for name, n in zip(names, repeats, strict=True)]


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


def _genes(series: Design, grid: np.ndarray, alpha: float) -> tuple[pd.DataFrame, GroupCurves]:
    genes = len(series.data.genes)
    if not len(grid):
        blank = np.full(genes, np.nan)
        columns = dict.fromkeys(["peak", "amplitude", "mesor", "period"], blank)
        course = GroupCurves(series, blank, blank, np.column_stack([blank, blank]))
        return tabulate(series.data, blank, np.full(genes, TOO_SHORT), columns), course
    best = periodogram(series.values, series.time, grid, series.expressed)
    verdict = np.where(
        best.p_value > alpha, NO_RHYTHM, _verdict(best.slowest, best.at_edge, series)
    )
    status = np.where(best.status == OK, verdict, best.status)
    period = np.where(status == OK, 1 / best.frequency, np.nan)
    wave = np.where((status == OK)[:, None], best.coefficients, np.nan)
    columns = {
        "peak": circular.from_unit(wave, 1) * period,
        "amplitude": np.hypot(*wave.T),
        "mesor": np.where(status == OK, best.level, np.nan),
        "period": period,
    }
    course = GroupCurves(series, period, best.level, wave)
    return tabulate(series.data, best.p_value, status, columns), course


def _verdict(frequency: np.ndarray, at_edge: np.ndarray, series: Design) -> np.ndarray:
    too_slow = frequency * _length(series.time) < FEWEST_CYCLES
    return np.select([too_slow, at_edge], [TOO_SHORT, AT_EDGE], OK)


def _whole(
    series: Design, grid: np.ndarray, table: pd.DataFrame, fdr: float
) -> tuple[dict[str, Any], pd.Series | None]:
    """The period that best explains the clearest genes, and their spectrum."""
    length = _length(series.time)
    row = {"period": np.nan, "lower_quartile": np.nan, "upper_quartile": np.nan, "genes": 0}
    row |= {"length": length}
    passed = table[table["q_value"] <= fdr]
    if passed.empty:
        return {**row, "status": NO_RHYTHM if len(grid) else TOO_SHORT}, None
    # Batch effects move thousands of genes a little; the clearest genes follow the oscillator.
    clearest = passed["p_value"].nsmallest(_CLEAREST_GENES).index
    curve = spectrum(series.values[:, clearest], series.time, grid)
    frequency, at_edge = summit(curve[None], grid)
    status = str(_verdict(frequency, at_edge, series)[0])
    near = passed["period"][abs(1 / passed["period"] - frequency[0]) * length < 1]
    if status == OK and near.empty:
        status = NO_RHYTHM
    if status == OK:
        row["lower_quartile"], row["upper_quartile"] = near.quantile([0.25, 0.75])
        row |= {"period": 1 / frequency[0], "genes": len(near)}
    return {**row, "status": status}, pd.Series(curve, pd.Index(1 / grid, name="period"))


def _answer(periods: pd.DataFrame, settings: Settings) -> tuple[str, ...]:
    unit, found = settings.time_unit, periods[periods["status"] == OK]
    answer = [
        f"The period of {row.series} is {row.period:.3g} {unit}. {row.genes:,} genes cycle near "
        f"it, half of them between {row.lower_quartile:.3g} and {row.upper_quartile:.3g}."
        for row in found.itertuples()
    ]
    if len(found) > 6:
        low, middle, high = found["period"].quantile([0, 0.5, 1])
        answer = [
            f"{len(found):,} series have periods from {low:.3g} to {high:.3g} {unit}; "
            f"the median is {middle:.3g}."
        ]
    reasons = {
        TOO_SHORT: f"too short to fix a period, which takes {FEWEST_CYCLES} cycles and "
        f"{FEWEST_TIMES} sampling times",
        AT_EDGE: "no period, since the best is at the edge of the range scanned",
        NO_RHYTHM: f"no period, since no gene cycles {settings.rate}",
    }
    failed = periods[periods["status"] != OK].groupby("status")["series"]
    return (*answer, *(f"Series {listing(names)}: {reasons[why]}." for why, names in failed))
