"""How far each subject moves a fit. The squares of these pulls add up to its covariance."""

import numpy as np

from genedial.stats.groups import sums_by

_NEGLIGIBLE = 1e-8


def wave_pulls(
    basis: np.ndarray, values: np.ndarray, subject: np.ndarray, size: int
) -> tuple[np.ndarray, np.ndarray]:
    """Genes × subjects × the last ``size`` effects, and by pattern their degrees of freedom.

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


def level_pulls(
    values: np.ndarray,
    terms: np.ndarray,
    slopes: np.ndarray,
    level: np.ndarray,
    share: np.ndarray,
    subject: np.ndarray,
) -> np.ndarray:
    """Genes × subjects, for the mean of what the terms leave; each value has its ``share``."""
    held, explained = sums_by(share, subject), sums_by(share[..., None] * terms[:, None], subject)
    above = sums_by(values * share, subject) - held * level
    above -= np.einsum("sgi,gi->sg", explained, slopes)
    return (above / np.sqrt(np.maximum(1 - held, _NEGLIGIBLE))).T
