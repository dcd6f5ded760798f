"""The evidence on phase from the clock genes, and apart from that from all the others."""

from dataclasses import dataclass, replace

import numpy as np

from genedial.clocks.atlas.evidence import Evidence
from genedial.clocks.atlas.priors import AtlasPriors
from genedial.cycle.curves import advanced
from genedial.cycle.misfit import MeanAndChanges, Misfit, products


@dataclass(frozen=True)
class Genes:
    """Some genes of several series. Series are the first axis of each array, and genes the last.

    Attributes
    ----------
    residual
        The mean of the draws, less the fitted level.
    draws, lag
        The values, and each draw's time after the first as a fraction of the cycle.
    curve
        The tissue's harmonics.
    """

    residual: np.ndarray
    draws: np.ndarray
    curve: np.ndarray
    lag: np.ndarray

    def curves(self) -> tuple[np.ndarray, np.ndarray]:
        """Each draw's curve in the phase of the first, and their mean."""
        if self.lag.shape[1] == 1:
            return self.curve[:, None], self.curve
        each, present = advanced(self.curve[:, None], self.lag), ~np.isnan(self.draws)[:, :, None]
        return each, (each * present).sum(axis=1) / present.sum(axis=1)


def of_clock(
    priors: AtlasPriors, genes: Genes, offset: np.ndarray, noise: np.ndarray, scale: np.ndarray
) -> Evidence:
    """``offset`` is each level's relative SD, and ``noise`` the covariance from draw to draw."""
    x, (each, curve), count = genes.residual, genes.curves(), genes.lag.shape[1]
    if x.shape[1] < 3:
        return Evidence.none(priors, len(x))
    variance, rhythmic = (scale * offset.astype(float)) ** 2, (genes.curve**2).sum(axis=1) / 2
    # A gene that no phase can explain has a bad probe or a level of its own.
    outlying = np.maximum(x**2 / (variance + rhythmic) - 1, 0) / priors.tails
    variance = variance * (1 + outlying) + 0.03 * rhythmic
    mean, anywhere = (_misfit(x, curve, v) for v in (variance, variance + rhythmic))
    changes = None
    if count > 1:
        moves = np.nan_to_num(genes.draws - (mean_of(genes.draws) - x)[:, None])
        changes = MeanAndChanges.of(moves, each, ~np.isnan(genes.draws[0]), noise).changes
    found = Evidence.of(priors, mean, changes, 1 / (1 + priors.shared_noise * max(count - 2, 0)))
    incoherent = found.flat + anywhere.student(priors.tails, 0) - mean.student(priors.tails, 0)
    # Offsets that happen to look like some hour are a clock stopped at that hour.
    drowned = (priors.drowned * scale) ** 2 / (2 * rhythmic.mean(axis=1, keepdims=True) + 1e-3)
    mimicry = np.multiply.outer(np.square(priors.amplitudes), drowned**2)
    most = np.square(priors.amplitudes)[:, None, None] * priors.most_mimicry
    stopped = found.stopped + np.log1p(np.minimum(mimicry, most))
    return replace(found, stopped=stopped, incoherent=incoherent)


def of_others(
    priors: AtlasPriors, genes: Genes, variance: np.ndarray, noise: np.ndarray, profiles: np.ndarray
) -> Evidence:
    """``variance`` is that of each residual, infinite if undetected; ``noise`` that of a draw."""
    power = (genes.curve**2).sum(axis=1)
    trust = power / (power + priors.weak**2)
    best = np.argpartition(-trust * power / variance, min(priors.other_genes, power.shape[1] - 1))
    series, best = np.arange(len(best))[:, None], best[:, : priors.other_genes]
    x, power, trust, variance, noise = (
        table[series, best] for table in (genes.residual, power, trust, variance, noise)
    )
    draws, curve = (table[series, :, best].swapaxes(1, 2) for table in (genes.draws, genes.curve))
    each, curve = Genes(x, draws, curve, genes.lag).curves()
    trust, variance = trust * np.isfinite(variance), np.nan_to_num(variance, posinf=1)
    weights = trust / variance * (priors.tails + 1) / (priors.tails + x**2 / (variance + power / 2))
    # Among these genes the blend may be off in ways that all genes together did not show.
    nuisance = np.dstack([profiles.T[best], np.ones_like(x), mean_of(draws) - x])
    weighed = nuisance.swapaxes(1, 2) * weights[:, None]
    gram = weighed @ nuisance + priors.local_ridge * np.eye(nuisance.shape[2])
    taken = np.linalg.solve(gram, weighed @ curve.swapaxes(1, 2)).astype(weighed.dtype)
    filters = curve * weights[:, None] - taken.swapaxes(1, 2) @ weighed
    mean = _summed(priors, x, curve, filters, priors.design_effect * variance)
    if (count := draws.shape[1]) == 1:
        return Evidence.of(priors, mean)
    moves = np.nan_to_num(draws - mean_of(draws)[:, None]).reshape(len(x), -1)
    weights = (trust / (noise + 0.1 * power))[:, None] * ~np.isnan(draws)
    share = weights / (weights.sum(axis=2, keepdims=True) + 1e-9)
    slopes = each - curve[:, None]
    slopes -= slopes @ share[..., None]  # the shift of a whole draw says nothing
    slopes = slopes.swapaxes(1, 2).reshape(len(x), 2, -1)
    filters = slopes * weights.reshape(len(x), 1, -1)
    noise = priors.design_effect_of_changes * np.tile(noise, count)
    return Evidence.of(priors, mean, _summed(priors, moves, slopes, filters, noise))


def mean_of(draws: np.ndarray) -> np.ndarray:
    """Each series' mean, for series × draws × genes."""
    return draws[:, 0] if draws.shape[1] == 1 else np.nanmean(draws, axis=1)


def _misfit(x: np.ndarray, curve: np.ndarray, variance: np.ndarray) -> Misfit:
    """For independent errors."""
    x, curve, log_det = x[:, None], curve[:, None], -np.log(variance).sum(axis=1, keepdims=True)
    weighed = x / variance[:, None], curve / variance[:, None, None]
    return Misfit(*products(x, curve, *weighed), log_det, x.shape[2])


def _summed(
    priors: AtlasPriors, x: np.ndarray, curve: np.ndarray, filters: np.ndarray, variance: np.ndarray
) -> Misfit:
    """The misfit of two weighted sums over many genes: their cosine part and their sine part."""
    across = filters.swapaxes(1, 2).astype(float)
    response = curve @ across
    covariance = (filters * variance[:, None]) @ across
    covariance += priors.least_error**2 * response.swapaxes(1, 2) @ response
    variances, axes = np.linalg.eigh(covariance + 1e-9 * np.eye(2))
    return _misfit((x[:, None] @ across @ axes)[:, 0], response @ axes, variances)
