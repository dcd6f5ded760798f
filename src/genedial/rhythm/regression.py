"""Least squares for every gene at once, with missing values and a level for each series.

Arrays are samples × patterns × columns, where a pattern is a set of observed samples. Complete
genes are the columns of a single pattern; a gene with gaps is a pattern of its own.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from genedial.rhythm.design import Design, sums_by

OK, CONSTANT, TOO_FEW = "ok", "constant", "too few values"
_VALUES_AT_ONCE = 2**18
_NEGLIGIBLE = 1e-8


@dataclass(frozen=True, eq=False)
class Fit:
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
) -> Fit:
    """Fit ``terms`` and ``nuisance`` (samples × columns) to every gene.

    The error is the residual variance or, ``between_subjects``, how much the subjects disagree
    about the terms. The second holds whatever the correlation within a subject.
    """
    genes, size = design.values.shape[1], terms.shape[1]
    shapes = [(size,), (size, size), (size, size), (), (), ()]
    fields = [np.full((genes, *shape), np.nan) for shape in shapes]
    width = (size + nuisance.shape[1]) ** (2 if between_subjects else 1)
    for columns, values, seen in batches(design.values, width):
        parts = _solve(design, terms, nuisance, values, seen, between_subjects)
        for field, part in zip(fields, parts, strict=True):
            part = np.broadcast_to(part, (*values.shape[1:], *field.shape[1:]))
            field[columns] = part.reshape(-1, *field.shape[1:])
    effects, to_terms, scatter, df, level, total = fields
    status = np.select([~(df > 0.5), total == 0], [TOO_FEW, CONSTANT], OK).astype(object)
    for field in (effects, scatter, df):
        field[status != OK] = np.nan
    level[status == TOO_FEW] = np.nan
    return Fit(effects, to_terms, scatter, df, level, total, status)


def batches(values: np.ndarray, width: int) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """Batches of genes: their positions, their values with 0 for NaN, and which are observed.

    ``width`` is how many numbers the caller will hold for each sample of a pattern.
    """
    gaps = np.isnan(values.sum(axis=0))
    complete, broken = np.flatnonzero(~gaps), np.flatnonzero(gaps)
    step = max(_VALUES_AT_ONCE // len(values), 128)
    for start in range(0, len(complete), step):
        columns = complete[start : start + step]
        yield columns, values[:, None, columns], np.ones((len(values), 1, 1))
    step = max(4 * _VALUES_AT_ONCE // (len(values) * width), 1)
    for start in range(0, len(broken), step):
        columns = broken[start : start + step]
        block = values[:, columns, None]
        yield columns, np.nan_to_num(block), np.isfinite(block).astype(float)


def _solve(
    design: Design,
    terms: np.ndarray,
    nuisance: np.ndarray,
    values: np.ndarray,
    seen: np.ndarray,
    between_subjects: bool,
) -> tuple[np.ndarray, ...]:
    """The fields of ``Fit`` for one batch, each patterns × genes × its own shape."""
    size, counts = terms.shape[1], sums_by(seen, design.series)

    def centred(observed: np.ndarray) -> np.ndarray:
        means = sums_by(observed, design.series) / np.maximum(counts, 1)
        return ((observed - means[design.series]) * seen).swapaxes(0, 1)

    others = centred(nuisance[:, None] * seen)
    root, rank = _inverse_root(others.mT @ others)
    others = others @ root
    tested = centred(terms[:, None] * seen)
    tested = tested - others @ (others.mT @ tested)
    to_terms, tested_rank = _inverse_root(tested.mT @ tested)
    basis = np.concatenate([tested @ to_terms, others], axis=2)

    residuals = centred(values)
    fitted = basis.mT @ residuals
    residuals -= basis @ fitted
    effects = fitted[:, :size].mT
    left = np.einsum("pnm,pnm->pm", residuals, residuals)
    total = left + (effects**2).sum(axis=2)
    total[total <= 1e-24 * np.einsum("npm,npm->pm", values, values)] = 0  # rounding error

    observed = counts.sum(axis=0)
    df = observed - (counts > 0).sum(axis=0) - (rank + size)[:, None]
    if between_subjects:
        scatter, subject_df = _between(basis, residuals, design.subject, size)
        df = np.minimum(df, subject_df[:, None])
    else:
        scatter = (left / np.maximum(df, 1))[..., None, None] * np.eye(size)
    df = np.where(tested_rank[:, None] == size, df, 0)
    explained = effects @ to_terms @ (terms.T @ seen[..., 0]).T[..., None]
    level = (values.sum(axis=0) - explained[..., 0]) / np.maximum(observed, 1)
    return effects, to_terms[:, None], scatter, df, level, total


def _between(
    basis: np.ndarray, residuals: np.ndarray, subject: np.ndarray, size: int
) -> tuple[np.ndarray, np.ndarray]:
    """The bias-reduced sandwich covariance of the first ``size`` effects, and its freedom.

    This is Bell and McCaffrey's estimator, with Satterthwaite's degrees of freedom. Where all
    subjects share one schedule, it is the sample covariance of their own fits over their number.
    """
    rows = basis.swapaxes(0, 1)[..., None]
    leverage = sums_by(rows * rows.mT, subject)
    inflation = _inverse_root(np.eye(basis.shape[2]) - leverage)[0][..., :size]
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


def _inverse_root(gram: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The pseudo-inverse square roots of symmetric matrices, and their ranks."""
    values, vectors = np.linalg.eigh(gram)
    kept = values > _NEGLIGIBLE
    scale = kept / np.sqrt(np.maximum(values, _NEGLIGIBLE))
    return (vectors * scale[..., None, :]) @ vectors.mT, kept.sum(axis=-1)
