"""Least squares for every gene at once, with weights, missing values and a level for each series.

A pattern is a column of weights, with 0 for a missing value. Complete genes may share one; a gene
with gaps, or with weights from its counts, has its own.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from genedial.rhythm.design import Design
from genedial.rhythm.fit.sandwich import level_pulls, wave_pulls
from genedial.stats.groups import sums_by
from genedial.stats.harmonic import normal_equations, whitening

OK, CONSTANT, TOO_FEW, UNEXPRESSED = "ok", "constant", "too few values", "not expressed"
_VALUES_AT_ONCE = 2**17
_NEGLIGIBLE = 1e-8


@dataclass(frozen=True, eq=False)
class LinearFit:
    """By gene, the fit of the tested terms; NaN where ``status`` is not ``ok``.

    Attributes
    ----------
    effects
        The coefficients in a basis where independent noise of variance 1 gives them variance 1.
    to_terms
        The matrix that takes ``effects`` to the coefficients of the terms.
    variance, df
        The mean variance of the effects, and its degrees of freedom.
    level, level_scale
        The mean of what the terms leave, and its variance under noise of variance 1.
    pulls
        Genes × subjects × the effects and the level: how far each subject moves them. The sum of
        their squares is the sandwich covariance. There are no subjects unless that was asked for.
    """

    effects: np.ndarray
    to_terms: np.ndarray
    variance: np.ndarray
    df: np.ndarray
    level: np.ndarray
    level_scale: np.ndarray
    pulls: np.ndarray
    status: np.ndarray

    @property
    def coefficients(self) -> np.ndarray:
        return np.einsum("gij,gj->gi", self.to_terms, self.effects)


def regress(design: Design, terms: np.ndarray, *, between_subjects: bool = False) -> LinearFit:
    """Fit ``terms`` (samples × columns) and the design's covariates to every expressed gene.

    The error is the residual variance or, ``between_subjects``, how much the subjects disagree
    about the terms. The second holds whatever the correlation within a subject.
    """
    genes, size = design.values.shape[1], terms.shape[1]
    columns = np.hstack([design.covariates, terms])
    subject = np.unique(design.subject, return_inverse=True)[1] if between_subjects else None
    pulls_shape = (design.subjects * between_subjects, size + 1)
    shapes = [(size,), (size, size), (), (), (), (), pulls_shape, ()]
    fields = [np.full((genes, *shape), np.nan) for shape in shapes]
    width = columns.shape[1] ** (2 if between_subjects else 1)
    for some, values, seen in batches(design.values, width, design.expressed):
        weights = design.weights.take(some if design.weights.shape[1] > 1 else [0], axis=1)
        parts = _solve(design.series, subject, columns, size, values, weights * seen)
        for field, part in zip(fields, parts, strict=True):
            field[some] = part
    effects, to_terms, variance, df, level, level_scale, pulls, varies = fields
    faults = np.select([~design.expressed, ~(df > 0.5), varies == 0], [1, 2, 3], 0)
    for field in (effects, variance, df):
        field[faults > 0] = np.nan
    level[faults == 2] = np.nan
    status = np.array([OK, UNEXPRESSED, TOO_FEW, CONSTANT], object)[faults]
    return LinearFit(effects, to_terms, variance, df, level, level_scale, pulls, status)


def batches(
    values: np.ndarray, width: int, wanted: np.ndarray | bool = True
) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """Batches of genes: their positions, their values with 0 for NaN, and which are observed.

    ``width`` is how many numbers the caller will hold for each sample of a pattern.
    """
    gaps = np.isnan(values.sum(axis=0))
    complete, broken = np.flatnonzero(wanted & ~gaps), np.flatnonzero(wanted & gaps)
    step = max(_VALUES_AT_ONCE // len(values), 128)
    for start in range(0, len(complete), step):
        columns = complete[start : start + step]
        run = values[:, columns[0] : columns[-1] + 1]  # a slice is much quicker, where it will do
        block = np.ascontiguousarray(run) if len(run.T) == len(columns) else values.take(columns, 1)
        yield columns, block, np.ones((len(values), 1))
    step = max(8 * _VALUES_AT_ONCE // (len(values) * width), 1)
    for start in range(0, len(broken), step):
        columns = broken[start : start + step]
        block = values.take(columns, axis=1)
        yield columns, np.nan_to_num(block), np.isfinite(block).astype(float)


def _solve(
    series: np.ndarray,
    subject: np.ndarray | None,
    columns: np.ndarray,
    size: int,
    values: np.ndarray,
    weights: np.ndarray,
) -> tuple[np.ndarray, ...]:
    """The fields of ``LinearFit`` for one batch. The last ``size`` columns are the tested ones."""
    if shared := weights.shape[1] == 1:
        sums = sums_by(weights * columns, series)[:, None]
    else:
        members = (series == code for code in range(series.max() + 1))
        sums = np.array([weights[rows].T @ columns[rows] for rows in members])
    even = shared and (weights == 1).all()  # as between subjects; it saves passes over the values
    mass, totals = sums_by(weights, series), sums_by(values if even else values * weights, series)
    share, whole = 1 / np.maximum(mass, 1e-300), np.maximum(mass.sum(axis=0), 1e-300)
    centred, means = values - (totals * share)[series], sums * share[..., None]
    gram, products = normal_equations(columns, centred, weights)
    root = whitening(gram - np.einsum("spi,spj->pij", sums, means), _NEGLIGIBLE)
    fitted = np.einsum("gij,gi->gj", root, products)
    effects, to_terms = fitted[:, -size:], root[:, -size:, -size:]
    centre = np.einsum("gij,gi->gj", root, sums.sum(axis=0) / whole[:, None])
    level = totals.sum(axis=0) / whole - np.einsum("gi,gi->g", centre, fitted)
    level_scale = 1 / whole + np.einsum("gi,gi->g", centre, centre)

    squares = np.einsum("ng,ng->g", centred, centred if even else centred * weights)
    left = np.maximum(squares - np.einsum("gi,gi->g", fitted, fitted), 0)
    rounding = 1e-13 * squares + 1e-24 * (totals**2 * share).sum(axis=0)
    varies = left + np.einsum("gi,gi->g", effects, effects) > rounding
    shown = np.einsum("pii->pi", root) > 0
    df = (weights > 0).sum(axis=0) - (mass > 0).sum(axis=0) - shown.sum(axis=1)
    df = np.where(shown[:, -size:].all(axis=1), df, 0)
    variance, pulls = left / np.maximum(df, 1), np.empty((0, size + 1))
    if subject is not None:
        basis = (columns[:, None] - means[series]).swapaxes(0, 1) @ root
        scaled = centred if even else centred * np.sqrt(weights)
        pulls, subject_df = wave_pulls(basis * np.sqrt(weights).T[..., None], scaled, subject, size)
        variance = np.einsum("gsi,gsi->g", pulls, pulls) / size
        slopes = np.einsum("gij,gj->gi", root, fitted)
        on_level = level_pulls(values, columns, slopes, level, weights / whole, subject)
        pulls = np.dstack([pulls, on_level])
        df = np.minimum(df, subject_df)
    return effects, to_terms, variance, df, level, level_scale, pulls, varies
