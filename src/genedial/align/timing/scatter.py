"""How whole samples scatter about the map, and whether the map bends by more than that."""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc, fdtrc, ndtri, stdtrit

from genedial import circular
from genedial.align.courses.pair import Pair
from genedial.align.options import LEVEL
from genedial.align.timing.lags import Lags
from genedial.stats.harmonic import least_squares

RESOLUTION = 0.05  # of a sampling step: interpolation between samples is no truer than this
_FEWEST_FOR_GAIN = 12  # times that can spare one for what is left of a difference in amplitude
_BENDS = (2, 4, 8)  # how many terms the warps that are tried add to the line


@dataclass(frozen=True, eq=False)
class Scatter:
    """The errors that whole samples and subjects put into a map.

    Attributes
    ----------
    errors
        Independent errors × times of a, in b's time and at the size of a 95% interval. The half
        width for any linear summary of the map is the norm of that summary of these rows.
    spread
        The SD of the match of each time of a. It holds the genes' own noise too, and how far that
        match lies off a smooth map.
    p_warp
        The p-value of the map's bends, against a plain shift and stretch.
    source
        What the errors were measured on; empty if there was too little to measure them.
    """

    errors: np.ndarray
    spread: np.ndarray | float
    p_warp: float = np.nan
    source: str = ""


def scatter(pair: Pair, mapped: np.ndarray, piece: np.ndarray, levelled: bool) -> Scatter:
    """Measure it about ``mapped``, the time in b of each time of a.

    The map may jump where ``piece`` changes, and is not read where that is negative. ``levelled``
    says that the genes' levels were fitted too, which makes the line less sure.
    """
    a, b, loop = pair.a, pair.b, pair.options.loop
    rows = np.flatnonzero(piece >= 0)
    unknown = Scatter(np.zeros((0, len(a))), b.step)
    if not len(rows):
        return unknown
    steps = piece[:, None] == np.unique(piece[rows])[1:]
    smooth = np.hstack([_terms(a.time, rows, min(len(rows) // 3, 8), loop), steps])[rows]
    u = a.time[rows] + _fitted(smooth, (mapped - a.time)[rows])
    off = np.full(len(a), b.step / np.sqrt(12))  # with no match, anywhere within a step
    off[rows] = mapped[rows] - u
    inner = (rows > 0) & (rows < len(a) - 1) & (u >= b.time[0]) & (u <= b.time[-1])
    rows, u = (rows, u) if loop else (rows[inner], u[inner])
    if len(rows) < 2:
        return unknown

    lags, t, line = Lags(pair, rows, u), a.time[rows], _terms(a.time, rows, 0, loop)
    whiten = np.linalg.inv(np.linalg.cholesky(lags.covariance))
    by_gene = whiten @ lags.by_gene(t + _fitted(line[rows], u - t))
    seen = by_gene.sum(axis=1)
    pure, pure_freedom, by_subject = lags.replicates()
    floor = (RESOLUTION * b.step * np.median(lags.speed)) ** 2 / len(rows)

    def fit(terms: np.ndarray) -> tuple[np.ndarray, float, int]:
        """The space of lags that such maps give, and the variance and freedom that it leaves."""
        columns = lags.effects(terms[rows])
        if len(rows) >= _FEWEST_FOR_GAIN:
            columns = np.column_stack([columns, lags.gain])
        space = _span(whiten @ (columns / (np.linalg.norm(columns, axis=0) + 1e-100)))
        left, own = seen @ seen - ((seen @ space) ** 2).sum(), len(rows) - space.shape[1]
        pooled = (left + pure * pure_freedom) / max(own + pure_freedom, 1)
        # Replicates that were taken together may share an error, which only the times show.
        return space, max(pooled, left / max(own, 2), floor), own + pure_freedom

    straight, variance, freedom = fit(line)
    tried, best = [], straight
    for count in (0, *_BENDS) if steps.any() else _BENDS:
        space, size, left = fit(np.hstack([_terms(a.time, rows, count, loop), steps]))
        bends = _span(space - straight @ (straight.T @ space))
        if (extra := bends.shape[1]) and left >= max(2, count // 2) and count < len(rows):
            of_samples = fdtrc(extra, left, ((seen @ bends) ** 2).sum() / extra / size)
            # Genes have timings of their own, so they too must agree on the bends.
            of_genes = chdtrc(extra, (_span(by_gene.T @ bends).sum(axis=0) ** 2).sum())
            tried.append((max(of_samples, of_genes), size, left, space))
    p_warp = min(min(each[0] for each in tried) * len(tried), 1.0) if tried else np.nan
    if p_warp <= LEVEL:
        _, variance, freedom, best = min(tried, key=lambda x: x[1] * stdtrit(x[2], 0.975) ** 2)
    if freedom < 1:
        return unknown

    size = stdtrit(freedom, 0.975) * np.sqrt(variance)
    # The noise that each gene has to itself is in the resampled genes already.
    unfitted = by_gene - best @ (best.T @ by_gene)
    unshared = (unfitted**2).sum() / max(len(rows) - best.shape[1], 1)
    shared = np.sqrt(size**2 - ndtri(0.975) ** 2 * min(unshared, variance))
    in_time = np.interp(a.time, t, np.maximum(lags.size, 1) / lags.speed)
    errors = [np.diag(shared * in_time)]
    if levelled:  # add what the line's covariance then has over that of the errors so far
        fitted = np.linalg.pinv(whiten @ lags.effects(line[rows]))
        plain = np.linalg.pinv(line[rows]) / lags.speed
        excess, axes = np.linalg.eigh(fitted @ fitted.T - plain @ plain.T)
        errors.append(size * (line @ axes * np.sqrt(np.maximum(excess, 0))).T)
    if len(by_subject) > 1:
        of_subjects = by_subject @ (line @ np.linalg.pinv(line[rows])).T
        errors.append(stdtrit(len(by_subject) - 1, 0.975) * of_subjects)
    replicated = pure_freedom and (a.replicated or b.replicated)
    source = "subjects" if len(by_subject) > 1 else "replicates" if replicated else "samples"
    spread = np.hypot(size * in_time / ndtri(0.975), off)
    return Scatter(np.vstack(errors), spread, float(p_warp), source)


def _terms(t: np.ndarray, rows: np.ndarray, bends: int, period: float | None) -> np.ndarray:
    """The columns of a plain shift and stretch, and then of that many bends over ``rows``."""
    if not period:
        position = 2 * (t - t[rows[0]]) / (np.ptp(t[rows]) or 1) - 1
        return np.polynomial.legendre.legvander(position, 1 + bends)
    return np.column_stack([np.ones(len(t)), circular.harmonics(t, bends // 2, period)])


def _fitted(terms: np.ndarray, values: np.ndarray) -> np.ndarray:
    return terms @ least_squares(terms, values[:, None])[:, 0]


def _span(columns: np.ndarray) -> np.ndarray:
    vectors, sizes, _ = np.linalg.svd(columns, full_matrices=False)
    return vectors[:, sizes > 1e-8 * max(sizes.max(initial=0), 1e-4)]
