"""The evidence on a series' phase from its clock genes, and apart from that from all the others."""

from dataclasses import dataclass, replace

import numpy as np

from genedial import circular
from genedial.clocks.atlas.evidence import Evidence
from genedial.clocks.atlas.priors import AtlasPriors
from genedial.cycle.grid import GRID
from genedial.cycle.misfit import MeanAndChanges, Misfit

_BASIS = circular.harmonics(GRID, 2, 1.0)


@dataclass(frozen=True)
class Genes:
    """Some genes of one series.

    Attributes
    ----------
    residual
        The mean of the draws, less the fitted level.
    draws, lag
        The values (draws × genes), and each draw's time after the first as a fraction of the cycle.
    curve
        The tissue's harmonics (terms × genes).
    """

    residual: np.ndarray
    draws: np.ndarray
    lag: np.ndarray
    curve: np.ndarray

    def take(self, genes: np.ndarray) -> "Genes":
        return Genes(self.residual[genes], self.draws[:, genes], self.lag, self.curve[:, genes])

    def curves(self) -> tuple[np.ndarray, np.ndarray]:
        """Each draw's curve in the phase of the first (draws × terms × genes), and their mean."""
        if len(self.lag) == 1:
            return self.curve[None], self.curve
        turn = circular.harmonics(self.lag, len(self.curve) // 2, 1.0)[..., None]
        cos, sin, a, b = turn[:, ::2], turn[:, 1::2], self.curve[::2], self.curve[1::2]
        each = np.stack([cos * a + sin * b, cos * b - sin * a], axis=2)
        each = each.reshape(len(self.lag), *self.curve.shape)
        present = ~np.isnan(self.draws)[:, None]
        return each, (each * present).sum(axis=0) / present.sum(axis=0)


def of_clock(
    priors: AtlasPriors, genes: Genes, offset: np.ndarray, noise: np.ndarray, scale: float
) -> Evidence:
    """``offset`` is each level's relative SD, and ``noise`` the covariance from draw to draw."""
    if len(genes.residual) < 3:
        return Evidence.none(priors)
    x, (each, curve) = genes.residual, genes.curves()
    variance, rhythmic = (scale * offset.astype(float)) ** 2, (genes.curve**2).sum(axis=0) / 2
    # A gene that no phase can explain has a bad probe or a level of its own.
    outlying = np.maximum(x**2 / (variance + rhythmic) - 1, 0) / priors.tails
    variance = variance * (1 + outlying) + 0.03 * rhythmic
    mean, anywhere = (_misfit(x, curve, np.diag(v)) for v in (variance, variance + rhythmic))
    changes = None
    if len(each) > 1:
        present = ~np.isnan(genes.draws)
        moves = np.nan_to_num(genes.draws - np.nanmean(genes.draws, axis=0) + x)
        changes = MeanAndChanges.of(moves[None], each[None], present, noise).changes
    found = Evidence.of(
        priors, mean, changes, 1 / (1 + priors.shared_noise * max(len(each) - 2, 0))
    )
    incoherent = (
        found.flat + (anywhere.student(priors.tails, 0) - mean.student(priors.tails, 0)).item()
    )
    # Offsets that happen to look like some hour are a clock stopped at that hour.
    mimicry = min(
        (priors.drowned**2 * scale**2 / (2 * rhythmic.mean() + 1e-3)) ** 2, priors.most_mimicry
    )
    return replace(
        found,
        stopped=found.stopped + np.log1p(mimicry * np.square(priors.amplitudes)[:, None]),
        incoherent=incoherent,
    )


def of_others(
    priors: AtlasPriors, genes: Genes, variance: np.ndarray, noise: np.ndarray, profiles: np.ndarray
) -> Evidence:
    """``variance`` is that of each residual, infinite if undetected; ``noise`` that of a draw."""
    power = (genes.curve**2).sum(axis=0)
    trust = power / (power + priors.weak**2)
    best = np.argpartition(-trust * power / variance, min(priors.other_genes, len(power) - 1))
    best = best[: priors.other_genes][np.isfinite(variance[best[: priors.other_genes]])]
    if len(best) < 3:
        return Evidence.none(priors)
    genes, variance, trust, noise = genes.take(best), variance[best], trust[best], noise[best]
    x, (each, curve) = genes.residual, genes.curves()
    weights = (
        trust / variance * (priors.tails + 1) / (priors.tails + x**2 / (variance + power[best] / 2))
    )
    # Among these genes the blend may be off in ways that all genes together did not show.
    nuisance = np.vstack([profiles[:, best], np.ones_like(x), np.nanmean(genes.draws, axis=0) - x])
    weighed = nuisance * weights
    gram = weighed @ nuisance.T + priors.local_ridge * np.eye(len(nuisance))
    filters = curve * weights - np.linalg.solve(gram, weighed @ curve.T).T @ weighed
    mean = _summed(priors, x, curve, filters, priors.design_effect * variance)
    if len(each) == 1:
        return Evidence.of(priors, mean)
    moves = genes.draws - np.nanmean(genes.draws, axis=0)
    present = ~np.isnan(moves)
    moves = np.nan_to_num(moves)
    weights = trust / (noise + 0.1 * power[best]) * present
    share = weights / (weights.sum(axis=1, keepdims=True) + 1e-9)
    slopes = each - curve
    slopes -= slopes @ share[..., None]  # the shift of a whole draw says nothing
    slopes = np.hstack(list(slopes))
    noise = priors.design_effect_of_changes * np.tile(noise, len(each))
    return Evidence.of(
        priors, mean, _summed(priors, moves.ravel(), slopes, slopes * weights.ravel(), noise)
    )


def _misfit(x: np.ndarray, curve: np.ndarray, covariance: np.ndarray) -> Misfit:
    rows, basis = np.vstack([curve, x]), _BASIS[:, : len(curve)]
    products = rows @ np.linalg.solve(covariance, rows.T)
    energy = ((basis @ products[:-1, :-1]) * basis).sum(axis=1)
    log_det = -np.linalg.slogdet(covariance)[1]
    return Misfit(products[-1:, -1:], basis @ products[-1, :-1], energy, log_det, len(x))


def _summed(
    priors: AtlasPriors, x: np.ndarray, curve: np.ndarray, filters: np.ndarray, variance: np.ndarray
) -> Misfit:
    """The misfit of two weighted sums over many genes: their cosine part and their sine part."""
    response = curve @ filters.T
    covariance = (filters * variance) @ filters.T + priors.least_error**2 * response.T @ response
    return _misfit(filters @ x, response, covariance + 1e-9 * np.eye(2))
