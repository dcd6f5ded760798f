"""Each gene's best period in one series: least-squares waves on top of a straight trend."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from genedial import circular
from genedial.rhythm.fit.regression import CONSTANT, OK, TOO_FEW, UNEXPRESSED, batches
from genedial.rhythm.fit.shape import vertex
from genedial.stats.groups import sums_by

FEWEST_TIMES = 8  # level, trend, amplitude, peak and period leave three to judge them by


@dataclass(frozen=True, eq=False)
class Periodogram:
    """By gene: the best frequency, whether it is at an end of the grid, and the fit there.

    ``slowest`` is the lowest frequency that a likelihood-ratio test at 5% does not reject.
    """

    frequency: np.ndarray
    slowest: np.ndarray
    at_edge: np.ndarray
    p_value: np.ndarray
    level: np.ndarray
    coefficients: np.ndarray
    status: np.ndarray


def periodogram(
    values: np.ndarray, time: np.ndarray, grid: np.ndarray, expressed: np.ndarray
) -> Periodogram:
    """Search an even ``grid`` of frequencies for every gene, and correct p for the search."""
    genes = values.shape[1]
    frequency, slowest, p_value, level = np.full((4, genes), np.nan)
    coefficients, at_edge = np.full((genes, 2), np.nan), np.zeros(genes, bool)
    status = np.where(expressed, _status(values, time), UNEXPRESSED)
    usable = np.flatnonzero(status == OK)
    for columns, block, seen in batches(values[:, usable], 1 + 8 * len(grid) // len(time)):
        rows = usable[columns]
        curves = _explained(block, seen, time, grid)
        frequency[rows], at_edge[rows] = summit(curves, grid)
        df = seen.sum(axis=0) - 5
        tolerated = (1 - curves.max(axis=1)).clip(0) * (1 + special.fdtri(1, df, 0.95) / df)
        slowest[rows] = grid[np.argmax(curves >= (1 - tolerated - 1e-9)[:, None], axis=1)]
        share, level[rows], coefficients[rows] = _fit_at(block, seen, time, frequency[rows])
        p_value[rows] = _false_alarm(share, seen, time, np.ptp(grid))
    return Periodogram(frequency, slowest, at_edge, p_value, level, coefficients, status)


def spectrum(values: np.ndarray, time: np.ndarray, grid: np.ndarray) -> np.ndarray:
    """The mean share of a gene's variance about its trend that each frequency explains."""
    total = np.zeros(len(grid))
    for _, block, seen in batches(values, 1 + 8 * len(grid) // len(time)):
        total += _explained(block, seen, time, grid).sum(axis=0)
    return total / max(values.shape[1], 1)


def summit(curves: np.ndarray, grid: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where each row peaks, refined by a parabola, and whether that is at an end of the grid."""
    best = curves.argmax(axis=1)
    inner = best.clip(1, len(grid) - 2)
    before, top, after = (curves[np.arange(len(curves)), inner + side] for side in (-1, 0, 1))
    offset = np.where(best == inner, vertex(before, top, after), 0)
    return grid[best] + offset * (grid[1] - grid[0]), best != inner


def _status(values: np.ndarray, time: np.ndarray) -> np.ndarray:
    times = sums_by(~np.isnan(values), np.unique(time, return_inverse=True)[1]).astype(bool)
    flat = np.fmax.reduce(values) == np.fmin.reduce(values)
    few = times.sum(axis=0) < FEWEST_TIMES
    return np.select([few, flat], [TOO_FEW, CONSTANT], OK).astype(object)


def _detrend(values: np.ndarray, seen: np.ndarray, time: np.ndarray) -> tuple[np.ndarray, ...]:
    """Residuals from a straight line, and the unit vectors of that line's level and slope."""
    level = seen / np.sqrt(seen.sum(axis=0))
    slope = seen * (time[:, None] - time @ seen / seen.sum(axis=0))
    slope /= np.linalg.norm(slope, axis=0)
    for unit in (level, slope):
        values = values - unit * (unit * values).sum(axis=0)
    return values, level, slope


def _explained(
    values: np.ndarray, seen: np.ndarray, time: np.ndarray, grid: np.ndarray
) -> np.ndarray:
    """Genes × frequencies: the share of the detrended variance that a wave explains."""
    residuals, *line = _detrend(values, seen, time)
    residuals /= np.maximum(np.linalg.norm(residuals, axis=0), 1e-9)
    angle = 2 * np.pi * np.outer(time, grid)
    cos, sin = np.cos(angle), np.sin(angle)
    cc, cs, ss = (
        seen.T @ (a * b) - sum((unit.T @ a) * (unit.T @ b) for unit in line)
        for a, b in [(cos, cos), (cos, sin), (sin, sin)]
    )
    determinant = cc * ss - cs**2
    scale = (determinant > 1e-9) / np.maximum(determinant, 1e-9)
    c, s = residuals.T @ cos, residuals.T @ sin
    return c * (c * (ss * scale) - s * (2 * cs * scale)) + s * s * (cc * scale)


def _fit_at(
    values: np.ndarray, seen: np.ndarray, time: np.ndarray, frequency: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The share explained, the level and the wave of each gene at its own frequency."""
    waves = np.moveaxis(circular.to_unit(np.outer(time, frequency), 1), 2, 0) * seen
    terms = np.array([_detrend(wave, seen, time)[0] for wave in waves])
    residuals = _detrend(values, seen, time)[0]
    gram = np.einsum("ing,jng->gij", terms, terms) + 1e-12 * np.eye(2)
    moments = np.einsum("ing,ng->gi", terms, residuals)
    coefficients = np.linalg.solve(gram, moments[..., None])[..., 0]
    share = (coefficients * moments).sum(axis=1) / np.maximum((residuals**2).sum(axis=0), 1e-18)
    level = (values.sum(axis=0) - np.einsum("ing,gi->g", waves, coefficients)) / seen.sum(axis=0)
    return share.clip(0, 1 - 1e-15), level, coefficients


def _false_alarm(share: np.ndarray, seen: np.ndarray, time: np.ndarray, band: float) -> np.ndarray:
    """The chance that noise gives as high a peak anywhere in the band (Baluev 2008)."""
    count, time = seen.sum(axis=0), time - time.mean()
    spread = time**2 @ seen / count - (time @ seen / count) ** 2
    df = count - 2
    single = (1 - share) ** ((df - 2) / 2)
    rate = special.poch((df - 1) / 2, 0.5) * np.sqrt(share) * (1 - share) ** ((df - 3) / 2)
    crossings = band * np.sqrt(4 * np.pi * spread) * rate
    return single - (1 - single) * np.expm1(-crossings)
