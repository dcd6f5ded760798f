"""Least squares for every gene at once, with missing values and a level for each series.

A pattern is a column of weights, with 0 for a missing value. Complete genes share one pattern; a
gene with gaps is a pattern of its own.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from genedial.rhythm.design import Design
from genedial.stats.groups import sums_by
from genedial.stats.harmonic import normal_equations, whitening

OK, CONSTANT, TOO_FEW = "ok", "constant", "too few values"
_VALUES_AT_ONCE = 2**18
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
    scatter, df
        The covariance of ``effects``, and the degrees of freedom of its trace.
    level
        The mean of what the tested terms leave.
    total
        The sum of squares that the levels and nuisance terms leave.
    """

    effects: np.ndarray
    to_terms: np.ndarray
    scatter: np.ndarray
    df: np.ndarray
    level: np.ndarray
    total: np.ndarray
    status: np.ndarray

    @property
    def coefficients(self) -> np.ndarray:
        return np.einsum("gij,gj->gi", self.to_terms, self.effects)

    @property
    def variance(self) -> np.ndarray:
        return np.einsum("gii->g", self.scatter) / self.effects.shape[1]


def regress(
    design: Design, terms: np.ndarray, *, nuisance: np.ndarray, between_subjects: bool = False
) -> LinearFit:
    """Fit ``terms`` and ``nuisance`` (samples × columns) to every gene.

    The error is the residual variance or, ``between_subjects``, how much the subjects disagree
    about the terms. The second holds whatever the correlation within a subject.
    """
    genes, size = design.values.shape[1], terms.shape[1]
    shapes = [(size,), (size, size), (size, size), (), (), ()]
    fields = [np.full((genes, *shape), np.nan) for shape in shapes]
    width = (size + nuisance.shape[1]) ** (2 if between_subjects else 1)
    for columns, values, seen in batches(design.values, width):
        parts = _solve(design, np.hstack([nuisance, terms]), size, values, seen, between_subjects)
        for field, part in zip(fields, parts, strict=True):
            field[columns] = part
    effects, to_terms, scatter, df, level, total = fields
    status = np.select([~(df > 0.5), total == 0], [TOO_FEW, CONSTANT], OK).astype(object)
    for field in (effects, scatter, df):
        field[status != OK] = np.nan
    level[status == TOO_FEW] = np.nan
    return LinearFit(effects, to_terms, scatter, df, level, total, status)


def batches(values: np.ndarray, width: int) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """Batches of genes: their positions, their values with 0 for NaN, and which are observed.

    ``width`` is how many numbers the caller will hold for each sample of a pattern.
    """
    gaps = np.isnan(values.sum(axis=0))
    complete, broken = np.flatnonzero(~gaps), np.flatnonzero(gaps)
    step = max(_VALUES_AT_ONCE // len(values), 128)
    for start in range(0, len(complete), step):
        columns = complete[start : start + step]
        yield columns, values[:, columns], np.ones((len(values), 1))
    step = max(4 * _VALUES_AT_ONCE // (len(values) * width), 1)
    for start in range(0, len(broken), step):
        columns = broken[start : start + step]
        block = values[:, columns]
        yield columns, np.nan_to_num(block), np.isfinite(block).astype(float)


def _solve(
    design: Design,
    columns: np.ndarray,
    size: int,
    values: np.ndarray,
    weights: np.ndarray,
    between_subjects: bool,
) -> tuple[np.ndarray, ...]:
    """The fields of ``LinearFit`` for one batch. The last ``size`` columns are the tested ones."""
    series, patterns = design.series, weights.shape[1]
    sums = sums_by(weights[..., None] * columns[:, None], series)
    mass = sums_by(weights, series)
    share = 1 / np.maximum(mass, 1e-300)
    centred = values - (sums_by(values * weights, series) * share)[series]
    gram, products = normal_equations(columns, centred, weights)
    gram -= np.einsum("spi,spj->pij", sums, sums * share[..., None])  # absorbs the levels
    root = whitening(gram, _NEGLIGIBLE)
    fitted = np.einsum("gij,gi->gj", root, products)
    effects, to_terms = fitted[:, -size:], root[:, -size:, -size:]

    squares = np.einsum("ng,ng->g", centred * weights, centred)
    left = np.maximum(squares - np.einsum("gi,gi->g", fitted, fitted), 0)
    total = left + np.einsum("gi,gi->g", effects, effects)
    total[total <= 1e-13 * squares + 1e-24 * np.einsum("ng,ng->g", values, values)] = 0  # rounding

    shown = np.einsum("pii->pi", root) > 0
    df = (weights > 0).sum(axis=0) - (mass > 0).sum(axis=0) - shown.sum(axis=1)
    if between_subjects:
        basis = (columns[:, None] - (sums * share[..., None])[series]).swapaxes(0, 1) @ root
        basis = basis * np.sqrt(weights.T)[..., None]
        residuals = (centred * np.sqrt(weights)).reshape(len(values), patterns, -1).swapaxes(0, 1)
        residuals = residuals - basis @ (basis.mT @ residuals)
        scatter, subject_df = _between(basis, residuals, design.subject, size)
        scatter, df = scatter.reshape(-1, size, size), np.minimum(df, subject_df)
    else:
        scatter = (left / np.maximum(df, 1))[:, None, None] * np.eye(size)
    df = np.where(shown[:, -size:].all(axis=1), df, 0)
    explained = np.einsum("gi,gij,gj->g", sums.sum(axis=0)[:, -size:], to_terms, effects)
    level = ((values * weights).sum(axis=0) - explained) / np.maximum(mass.sum(axis=0), 1e-300)
    return effects, to_terms, scatter, df, level, total


def _between(
    basis: np.ndarray, residuals: np.ndarray, subject: np.ndarray, size: int
) -> tuple[np.ndarray, np.ndarray]:
    """The bias-reduced sandwich covariance of the last ``size`` effects, and its freedom.

    This is Bell and McCaffrey's estimator, with Satterthwaite's degrees of freedom. Where all
    subjects share one schedule, it is the sample covariance of their own fits over their number.
    """
    rows = basis.swapaxes(0, 1)[..., None]
    leverage = sums_by(rows * rows.mT, subject)
    spare, axes = np.linalg.eigh(np.eye(basis.shape[2]) - leverage)
    scale = (spare > _NEGLIGIBLE) / np.sqrt(np.maximum(spare, _NEGLIGIBLE))
    inflation = (axes * scale[..., None, :]) @ axes.mT[..., -size:]
    weights = inflation.mT[subject] @ rows
    pulls = sums_by(weights * residuals.swapaxes(0, 1)[:, :, None], subject)
    scatter = np.einsum("spim,spjm->pmij", pulls, pulls)

    # Under independent noise the pulls have covariance blockdiag(own) − sharedᵀ shared.
    shared = leverage @ inflation
    own, overlap = inflation.mT @ shared, shared.mT @ shared
    trace = np.einsum("spii->p", own - overlap)
    square = (own * (own - 2 * overlap)).sum(axis=(0, 2, 3))
    square += ((shared @ shared.mT).sum(axis=0) ** 2).sum(axis=(1, 2))
    return scatter, trace**2 / np.maximum(square, _NEGLIGIBLE)
