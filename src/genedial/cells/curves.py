"""From a tissue's curves to those of one kind of cell, less what else makes its cells differ."""

import numpy as np

from genedial.cells.tally import Tally
from genedial.clocks.atlas.tissues import Tissue
from genedial.cycle.counts import CountCurves
from genedial.cycle.priors import Priors

LN2 = np.log(2)
_MOST_GENES = 800
_LEAST_OWN = 0.1  # of a gene's counts are taken to be the cells' own
_FACTORS, _ROUNDS = 12, 3
_ABOVE_NOISE = 1.3  # times the largest variance that noise gives to a factor
_LIKE_THE_CYCLE = 0.12  # a factor with this share in the cycle's plane may be the cycle itself
_LEAST_CELLS = _LEAST_GENES = 50  # to look for factors
_TOTALS_DISPERSION = 0.03


def own_share(counts: Tally) -> np.ndarray:
    """The share of each gene's counts that is not ambient."""
    return np.maximum(1 - counts.ambient.sum(axis=0) / (counts.sums.sum(axis=0) + 1), _LEAST_OWN)


def count_curves(
    tissue: Tissue, usable: np.ndarray, counts: Tally, rates: np.ndarray, priors: Priors
) -> CountCurves:
    """Choose among the usable genes and weigh them. ``rates`` has each pool's shares of counts."""
    pools, totals, usual = counts.kept_pools, counts.kept_totals, priors.cell_dispersion
    depth = np.bincount(pools, totals, len(rates)) / max(len(pools), 1)
    mean, curve = depth @ rates, tissue.curve * (LN2 * own_share(counts))
    misfit = 2 * (LN2 * tissue.curve_sd) ** 2
    worth = usable * (curve**2).sum(axis=0) * mean / (1 + mean * (usual + misfit))
    genes = np.flatnonzero((worth > 0) & (worth >= np.sort(worth)[-_MOST_GENES:][0]))
    mean, curve, misfit = mean[genes], curve[:, genes], misfit[genes]

    expected = rates[:, genes][pools] * totals.astype(np.float32)[:, None]
    residuals = (counts.kept @ counts.select[:, genes]).toarray().astype(np.float32) - expected
    excess = (residuals * residuals - expected).sum(axis=0) + usual * priors.cell_dispersion_worth
    squares = (expected * expected).sum(axis=0) + priors.cell_dispersion_worth
    dispersion = np.maximum(excess / squares, 0.01)
    weight = 1 / (1 + mean * (dispersion + misfit))

    # A change in all these genes together is one in the cell's other genes, or in its total.
    precision, rest = weight * mean, max(depth.sum() - mean.sum(), 0)
    anchor = rest / (1 + _TOTALS_DISPERSION * rest)
    curve = curve - (curve @ precision / (precision.sum() + anchor + 1e-12))[:, None]
    if len(pools) >= _LEAST_CELLS and len(genes) >= _LEAST_GENES:
        root = np.sqrt(precision)
        residuals *= (weight / root).astype(np.float32)
        factors = _other_factors(residuals, curve * root)
        curve = curve - (curve * root) @ factors @ factors.T / root
    return CountCurves(genes, curve, weight, dispersion, priors.cell_shared_variance)


def _other_factors(residuals: np.ndarray, curve: np.ndarray) -> np.ndarray:
    """Genes × the leading principal components that are not the cycle.

    They take up zonation, stress, unlabelled types of cell and uneven ambient RNA.
    """
    residuals = residuals / (residuals.std(axis=1, keepdims=True) + 1e-9)
    basis = np.random.default_rng(0).standard_normal((residuals.shape[1], _FACTORS), np.float32)
    for _ in range(_ROUNDS):
        basis = np.linalg.qr(residuals.T @ (residuals @ basis))[0]
    projected = residuals @ basis
    variance, turn = np.linalg.eigh(projected.T @ projected / len(residuals))
    factors = basis @ turn
    noise = (1 + np.sqrt(residuals.shape[1] / len(residuals))) ** 2
    in_plane = ((np.linalg.qr(curve.T)[0].T @ factors) ** 2).sum(axis=0)
    real = variance > _ABOVE_NOISE * noise
    # Once the cycle is among the factors, parts of it mix into its neighbours.
    most = _LIKE_THE_CYCLE / (3 if (in_plane[real] > _LIKE_THE_CYCLE).any() else 1)
    return factors[:, real & (in_plane < most)]
