"""Each gene's best period in one series: least-squares waves on top of a straight trend."""

from collections.abc import Callable, Iterator

import numpy as np
from scipy import special

from genedial.rhythm.fit.cosinor import batches
from genedial.rhythm.fit.waves import vertex


def periodogram(
    values: np.ndarray, time: np.ndarray, grid: np.ndarray, wanted: np.ndarray
) -> np.ndarray:
    """Search an even ``grid`` of frequencies for the ``wanted`` genes; the rest are NaN.

    The rows are the best frequency, 1 if it is at an end of the grid, the lowest frequency that a
    likelihood-ratio test at 5% does not reject, the p-value corrected for the search, and there
    the level and the coefficients of the cosine and the sine.
    """
    rows = np.full((7, values.shape[1]), np.nan)
    for genes, block, seen, curves in _curves(values, time, grid, wanted):
        frequency, at_edge = summit(curves, grid)
        df = (count := seen.sum(axis=0)) - 5
        tolerated = (1 - curves.max(axis=1)).clip(0) * (1 + special.fdtri(1, df, 0.95) / df)
        slowest = grid[np.argmax(curves >= (1 - tolerated - 1e-9)[:, None], axis=1)]
        angle = 2 * np.pi * np.outer(time, frequency)
        cos, sin = np.cos(angle), np.sin(angle)
        share, a, b, size = _fit(block, seen, time, cos, sin, _each)
        a, b = a * size, b * size
        level = (block.sum(axis=0) - a * _each(seen, cos) - b * _each(seen, sin)) / count
        p_value = _false_alarm(share.clip(0, 1 - 1e-15), seen, time, np.ptp(grid))
        rows[:, genes] = frequency, at_edge, slowest, p_value, level, a, b
    return rows


def spectrum(values: np.ndarray, time: np.ndarray, grid: np.ndarray) -> np.ndarray:
    """The mean share of a gene's variance about its trend that each frequency explains."""
    return np.vstack([curves for *_, curves in _curves(values, time, grid, True)]).mean(axis=0)


def summit(curves: np.ndarray, grid: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where each row peaks, refined by a parabola, and whether that is at an end of the grid."""
    best = curves.argmax(axis=1)
    inner = best.clip(1, len(grid) - 2)
    before, top, after = (curves[np.arange(len(curves)), inner + side] for side in (-1, 0, 1))
    offset = np.where(best == inner, vertex(before, top, after), 0)
    return grid[best] + offset * (grid[1] - grid[0]), best != inner


def _curves(
    values: np.ndarray, time: np.ndarray, grid: np.ndarray, wanted: np.ndarray | bool
) -> Iterator[tuple[np.ndarray, ...]]:
    """``batches``, each with its genes × frequencies of shares explained."""
    angle = 2 * np.pi * np.outer(time, grid)
    cos, sin = np.cos(angle), np.sin(angle)
    for genes, block, seen in batches(values, 8, wanted, len(grid)):
        yield genes, block, seen, _fit(block, seen, time, cos, sin, lambda a, b: a.T @ b)[0]


def _each(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.einsum("ng,ng->g", a, b)


def _fit(
    values: np.ndarray,
    seen: np.ndarray,
    time: np.ndarray,
    cos: np.ndarray,
    sin: np.ndarray,
    dot: Callable[[np.ndarray, np.ndarray], np.ndarray],
) -> tuple[np.ndarray, ...]:
    """The share of the variance about a straight line that a wave explains.

    After it come the wave's coefficients, in units of the size of those residuals, and that size.
    ``dot`` sums products over the samples: of each gene with every wave, or with its own.
    """
    slope = seen * (time[:, None] - time @ seen / seen.sum(axis=0))
    line = [unit / np.linalg.norm(unit, axis=0) for unit in (seen, slope)]
    for unit in line:
        values = values - unit * _each(unit, values)
    size = np.maximum(np.sqrt(_each(values, values)), 1e-9)
    cc, cs, ss = (
        dot(seen, a * b) - sum(dot(unit, a) * dot(unit, b) for unit in line)
        for a, b in [(cos, cos), (cos, sin), (sin, sin)]
    )
    determinant = cc * ss - cs**2
    scale = (determinant > 1e-9) / np.maximum(determinant, 1e-9)
    c, s = dot(values / size, cos), dot(values / size, sin)
    a, b = c * (ss * scale) - s * (cs * scale), s * (cc * scale) - c * (cs * scale)
    return a * c + b * s, a, b, size


def _false_alarm(share: np.ndarray, seen: np.ndarray, time: np.ndarray, band: float) -> np.ndarray:
    """The chance that noise gives as high a peak anywhere in the band (Baluev 2008)."""
    count, time = seen.sum(axis=0), time - time.mean()
    spread = time**2 @ seen / count - (time @ seen / count) ** 2
    df = count - 2
    single = (1 - share) ** ((df - 2) / 2)
    rate = special.poch((df - 1) / 2, 0.5) * np.sqrt(share) * (1 - share) ** ((df - 3) / 2)
    crossings = band * np.sqrt(4 * np.pi * spread) * rate
    return single - (1 - single) * np.expm1(-crossings)
