"""Read each sample's label from its genes, as the other samples teach it.

A label is a point: (cos, sin) for a time, 0 or 1 for one of two groups. Genes are regressed on the
labels, and a sample is placed by weighted least squares on the genes that follow them best. Both
the regression and the choice of genes leave that sample out, by the rank-one downdate.
"""

import numpy as np

from genedial.stats.groups import sums_by

_GENES = 100  # that place a sample
_CELLS = 12_000  # the fewer the samples, the more one of them sways which genes look best
_FEWEST_CANDIDATES = 150
_LEAST_GAIN = 0.4
_RIDGE = 1e-4


def project(
    values: np.ndarray, labels: np.ndarray, block: np.ndarray, taught: np.ndarray
) -> np.ndarray:
    """Where each sample falls among the labels (samples × 1 or 2); NaN where genes do not tell.

    Each ``block`` has its own level of every gene. Only the ``taught`` samples are learned from.
    """
    dimensions = labels.shape[1]
    sizes = np.maximum(np.bincount(block, taught), 1)
    centre = (sums_by(labels * taught[:, None], block) / sizes[:, None])[block]
    terms = labels - centre
    inverse = np.linalg.inv(terms[taught].T @ terms[taught] + _RIDGE * np.eye(dimensions))
    freedom = taught.sum() - len(sizes) - dimensions
    if freedom < 3:
        return np.full(labels.shape, np.nan)

    known = values if taught.all() else values * taught[:, None]
    levels = sums_by(known, block) / sizes[:, None]
    products = (terms.T.astype(np.float32) @ known).astype(float)
    slopes = inverse @ products
    explained = (slopes * products).sum(axis=0)
    unexplained = np.maximum(np.einsum("ij,ij->j", known, known) - sizes @ levels**2 - explained, 0)
    prior = 2 * np.median(unexplained[:: 1 + len(unexplained) // 1000]) / freedom + 1e-9
    most = max(_FEWEST_CANDIDATES, _CELLS // len(values))
    promise = explained / (unexplained + prior)
    genes = np.argpartition(-promise, min(most, len(explained)) - 1)[:most]

    centred, slopes = values[:, genes] - levels[:, genes][block], slopes[:, genes]
    residuals = centred - terms @ slopes
    pull = terms @ inverse * taught[:, None]
    leverage = taught / sizes[block] + (pull * terms).sum(axis=1)
    missed = residuals / np.maximum(1 - leverage, 1e-6)[:, None]
    own = residuals * missed * taught[:, None]
    variance = (np.maximum(unexplained[genes] - own, 0) + prior) / (freedom + 2 - taught[:, None])
    slopes_without = slopes - pull[:, :, None] * missed[:, None, :]
    share = taught * sizes[block] / np.maximum(sizes[block] - 1, 1)
    strength = (explained[genes] + own - share[:, None] * centred**2) / variance

    weighted = slopes_without * (_soft_choice(strength, dimensions) / variance)[:, None, :]
    information = weighted @ slopes_without.transpose(0, 2, 1)
    ridge = _RIDGE * np.trace(information, axis1=1, axis2=2) + 1e-12
    information += ridge[:, None, None] * np.eye(dimensions)
    placed = terms + np.linalg.solve(information, weighted @ missed[:, :, None])[..., 0]
    placed[(leverage > 0.95) | (ridge < 1e-9) | (sizes[block] < 2)] = np.nan

    # Genes chosen for their slopes have smaller ones in a new sample, which draws it to the centre.
    gain = np.nansum((placed * terms)[taught]) / max((terms[taught] ** 2).sum(), 1e-9)
    return centre + placed / max(gain, _LEAST_GAIN)


def _soft_choice(strength: np.ndarray, chance: float) -> np.ndarray:
    """Weights that rise from 0 at the last gene chosen, or at what chance gives, towards 1."""
    cut = np.full((len(strength), 1), float(chance))
    if strength.shape[1] > _GENES:
        cut = np.maximum(cut, np.partition(strength, -_GENES, axis=1)[:, [-_GENES]])
    return 1 - cut / np.maximum(strength, cut)
