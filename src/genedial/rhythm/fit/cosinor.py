"""Cosinor: least-squares waves of all genes, with weights, gaps and a level for each series.

A pattern is a column of weights, with 0 for a missing value. Complete genes may share one; a gene
with gaps, or with weights from its counts, has its own.
"""

from collections.abc import Iterator

import numpy as np

from genedial import circular
from genedial.rhythm.design import Design
from genedial.rhythm.fit.curves import GroupCurves
from genedial.rhythm.fit.inference import f_tail, hotelling, mahalanobis, moderated
from genedial.rhythm.fit.waves import CONSTANT, OK, TOO_FEW, UNEXPRESSED
from genedial.stats.groups import sums_by
from genedial.stats.harmonic import normal_equations, whitening

_VALUES_AT_ONCE = 2**17
_NEGLIGIBLE = 1e-8


def cosinor(
    design: Design,
    period: float,
    *,
    harmonics: int = 1,
    population: bool = False,
    moderate: bool = True,
    between: bool = False,
) -> GroupCurves:
    """Each expressed gene's coefficients of ``circular.harmonics``, and a test that all are zero.

    The error is the residual variance or, with repeated measures or ``between``, how much the
    subjects disagree, which holds whatever the correlation within a subject. The F test takes it
    to be the same in every direction, as it is for a gene with no rhythm. The ``population`` test
    is Hotelling's, which does not.
    """
    size, between = 2 * harmonics, between or design.between_subjects
    columns = np.hstack([design.covariates, circular.harmonics(design.time, harmonics, period)])
    subjects, subject = np.unique(design.subject, return_inverse=True) if between else (None, None)
    shapes = [(size,), (size, size), (design.subjects * between, size + 1), *[()] * 6]
    # NumPy is quick only along a long axis, so the genes are innermost.
    fields = [np.full((len(design.expressed), *shape), np.nan, order="F") for shape in shapes]
    width = columns.shape[1] ** (2 if between else 1)
    for some, values, seen in batches(design.values, width, design.expressed):
        weights = design.weights.take(some if design.weights.shape[1] > 1 else [0], axis=1)
        parts = _solve(design.series, subject, columns, size, values, weights * seen)
        for field, part in zip(fields, parts, strict=True):
            field[some] = part
    coefficients, scale, pulls, explained, variance, own_df, level, level_scale, varies = fields
    faults = np.select([~design.expressed, ~(own_df > 0.5), varies == 0], [1, 2, 3], 0)
    for field in (coefficients, variance, own_df):
        field[faults > 0] = np.nan
    level[faults == 2] = np.nan
    status = np.array([OK, UNEXPRESSED, TOO_FEW, CONSTANT], object)[faults]

    variance, df = moderated(variance, own_df, level) if moderate else (variance, own_df)
    with np.errstate(divide="ignore", invalid="ignore"):
        p_value, lent_df = f_tail(explained / variance, size, df), df - own_df
    covariance, level_variance = scale * variance[:, None, None], level_scale * variance
    if between:  # chronotypes scatter a rhythm in phase more than in size: keep the full matrix
        scatter, df = np.einsum("gsi,gsj->gij", pulls, pulls), own_df / size
        covariance, level_variance = scatter[:, :size, :size], scatter[:, size, size]
    if population:
        p_value = hotelling(mahalanobis(coefficients, covariance), size, df)
        untested = np.isnan(p_value) & (status == OK)
        status[untested], coefficients[untested] = TOO_FEW, np.nan
    estimates = coefficients, covariance, df, p_value, level, level_variance, status
    periods = np.full(len(level), period)
    return GroupCurves(*estimates, subjects, pulls, lent_df, design=design, period=periods)


def batches(
    values: np.ndarray, width: int, wanted: np.ndarray | bool = True, outputs: int = 0
) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """Batches of genes: their positions, their values with 0 for NaN, and which are observed.

    The caller holds ``width`` numbers for each sample or each of its ``outputs``, by pattern.
    """
    length = max(len(values), 2 * outputs)
    gaps = np.isnan(values.sum(axis=0))
    complete, broken = np.flatnonzero(wanted & ~gaps), np.flatnonzero(wanted & gaps)
    step = max(_VALUES_AT_ONCE // length, 128)
    for start in range(0, len(complete), step):
        columns = complete[start : start + step]
        run = values[:, columns[0] : columns[-1] + 1]  # a slice is much quicker, where it will do
        block = np.ascontiguousarray(run) if len(run.T) == len(columns) else values.take(columns, 1)
        yield columns, block, np.ones((len(values), 1))
    step = max(8 * _VALUES_AT_ONCE // (length * width), 1)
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
    """The fields of ``cosinor`` for one batch. The last ``size`` columns are the tested ones.

    Effects are coefficients in a basis where independent noise of variance 1 gives them variance
    1. The scales are the variances of the true coefficients and of the level under that noise.
    """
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
    explained = np.einsum("gi,gi->g", effects, effects)
    varies = left + explained > rounding
    shown = np.einsum("pii->pi", root) > 0
    df = (weights > 0).sum(axis=0) - (mass > 0).sum(axis=0) - shown.sum(axis=1)
    df = np.where(shown[:, -size:].all(axis=1), df, 0)
    variance, pulls = left / np.maximum(df, 1), np.empty((0, size + 1))
    slopes = np.einsum("gij,gj->gi", root, fitted)
    scale = np.einsum("pik,pjk->pij", to_terms, to_terms)
    if subject is not None:
        basis = (columns[:, None] - means[series]).swapaxes(0, 1) @ root
        scaled = centred if even else centred * np.sqrt(weights)
        pulls, subject_df = _pulls(basis * np.sqrt(weights).T[..., None], scaled, subject, size)
        variance, df = np.einsum("gsi,gsi->g", pulls, pulls) / size, np.minimum(df, subject_df)
        held = sums_by(weights, subject) / whole
        rest = values - columns @ slopes.T
        above = sums_by(rest if even else rest * weights, subject) / whole - held * level
        on_level = above / np.sqrt(np.maximum(1 - held, _NEGLIGIBLE))
        pulls = np.concatenate([np.einsum("gij,gsj->isg", to_terms, pulls), on_level[None]]).T
    return slopes[:, -size:], scale, pulls, explained, variance, df, level, level_scale, varies


def _pulls(
    basis: np.ndarray, values: np.ndarray, subject: np.ndarray, size: int
) -> tuple[np.ndarray, np.ndarray]:
    """How far each subject moves each gene's last ``size`` effects, and each pattern's freedom.

    ``basis`` is patterns × samples × orthonormal terms. This is Bell and McCaffrey's bias-reduced
    sandwich, with Satterthwaite's degrees of freedom. Where all subjects share one schedule, it
    is the sample covariance of their own fits over their number.
    """
    residuals = values.reshape(len(values), len(basis), -1).swapaxes(0, 1)
    residuals = residuals - basis @ (basis.mT @ residuals)
    rows = basis.swapaxes(0, 1)[..., None]
    leverage = sums_by(rows * rows.mT, subject)
    spare, axes = np.linalg.eigh(np.eye(basis.shape[2]) - leverage)
    scale = (spare > _NEGLIGIBLE) / np.sqrt(np.maximum(spare, _NEGLIGIBLE))
    inflation = (axes * scale[..., None, :]) @ axes.mT[..., -size:]
    pulls = sums_by(inflation.mT[subject] @ rows * residuals.swapaxes(0, 1)[:, :, None], subject)

    # Under independent noise the pulls have covariance blockdiag(own) − sharedᵀ shared.
    shared = leverage @ inflation
    own, overlap = inflation.mT @ shared, shared.mT @ shared
    trace = np.einsum("spii->p", own - overlap)
    square = (own * (own - 2 * overlap)).sum(axis=(0, 2, 3))
    square += ((shared @ shared.mT).sum(axis=0) ** 2).sum(axis=(1, 2))
    by_gene = pulls.transpose(1, 3, 0, 2).reshape(-1, len(pulls), size)
    return by_gene, trace**2 / np.maximum(square, _NEGLIGIBLE)
