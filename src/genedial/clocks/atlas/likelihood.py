"""The evidence on a series' phase from its clock genes, and apart from that from all the others."""

from dataclasses import dataclass, replace

import numpy as np

from genedial import circular
from genedial.cycle.grid import GRID, log_mean, log_sum, tempered
from genedial.cycle.misfit import MeanAndChanges, Misfit

_TAILS = 4.0
_AMPLITUDES = np.array([0.3, 0.5, 0.7, 1.0, 1.4, 2.0])[:, None]
_AMPLITUDE_PRIOR = np.log([0.05, 0.15, 0.25, 0.3, 0.18, 0.07])[:, None]
_BASIS = circular.harmonics(GRID, 2, 1.0)

# Log odds against a tissue whose clock and other genes run in step.
_FLAT, _INCOHERENT, _STOPPED = np.log([0.3, 0.1, 0.02])
_APART = np.log(0.05)  # the other genes keep a time of their own, as they do when food sets it
_CLOCK_ALONE = np.log(0.05)  # the other genes do not cycle as the atlas's do

_MOST_GENES = 600
_WEAK = 0.15  # an amplitude, in log2, below which a curve is more likely a study's quirk
# Genes stray together, so a sum over many errs by more than their own variances say.
_DESIGN_EFFECT, _DESIGN_EFFECT_OF_CHANGES, _LEAST_ERROR = 2.0, 8.0, 0.25
_LOCAL_RIDGE = 20.0
_DROWNED = 1.45  # under this ratio of amplitude to scale, offsets can pass for a phase
_MOST_MIMICRY = 60.0
_SHARED_NOISE = 0.25


@dataclass(frozen=True)
class Evidence:
    """Log-likelihoods: ``running`` and ``stopped`` at each amplitude and phase."""

    running: np.ndarray
    flat: float
    stopped: np.ndarray
    incoherent: float = -np.inf

    @property
    def phases(self) -> np.ndarray:
        """``running`` at any amplitude."""
        return _over_amplitudes(self.running)

    @property
    def still(self) -> float:
        """All the ways of having no rhythm, with their prior odds."""
        ways = [
            _FLAT + self.flat,
            _STOPPED + _anywhere(self.stopped),
            _INCOHERENT + self.incoherent,
        ]
        return np.logaddexp.reduce(ways)

    @property
    def total(self) -> np.ndarray:
        return np.logaddexp(self.phases, self.still)


_LEVEL = np.zeros((len(_AMPLITUDES), len(GRID)))
NO_EVIDENCE = Evidence(_LEVEL, 0.0, _LEVEL, 0.0)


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


def of_clock(genes: Genes, offset: np.ndarray, noise: np.ndarray, scale: float) -> Evidence:
    """``offset`` is each level's relative SD, and ``noise`` the covariance from draw to draw."""
    if len(genes.residual) < 3:
        return NO_EVIDENCE
    x, (each, curve) = genes.residual, genes.curves()
    variance, rhythmic = (scale * offset.astype(float)) ** 2, (genes.curve**2).sum(axis=0) / 2
    # A gene that no phase can explain has a bad probe or a level of its own.
    outlying = np.maximum(x**2 / (variance + rhythmic) - 1, 0) / _TAILS
    variance = variance * (1 + outlying) + 0.03 * rhythmic
    mean, anywhere = (_misfit(x, curve, np.diag(v)) for v in (variance, variance + rhythmic))
    changes = None
    if len(each) > 1:
        present = ~np.isnan(genes.draws)
        moves = np.nan_to_num(genes.draws - np.nanmean(genes.draws, axis=0) + x)
        changes = MeanAndChanges.of(moves[None], each[None], present, noise).changes
    found = _evidence(mean, changes, 1 / (1 + _SHARED_NOISE * max(len(each) - 2, 0)))
    incoherent = found.flat + (anywhere.student(_TAILS, 0) - mean.student(_TAILS, 0)).item()
    # Offsets that happen to look like some hour are a clock stopped at that hour.
    mimicry = min((_DROWNED**2 * scale**2 / (2 * rhythmic.mean() + 1e-3)) ** 2, _MOST_MIMICRY)
    return replace(
        found, stopped=found.stopped + np.log1p(mimicry * _AMPLITUDES**2), incoherent=incoherent
    )


def of_others(
    genes: Genes, variance: np.ndarray, noise: np.ndarray, profiles: np.ndarray
) -> Evidence:
    """``variance`` is that of each residual, infinite if undetected; ``noise`` that of a draw."""
    power = (genes.curve**2).sum(axis=0)
    trust = power / (power + _WEAK**2)
    best = np.argpartition(-trust * power / variance, min(_MOST_GENES, len(power) - 1))
    best = best[:_MOST_GENES][np.isfinite(variance[best[:_MOST_GENES]])]
    if len(best) < 3:
        return NO_EVIDENCE
    genes, variance, trust, noise = genes.take(best), variance[best], trust[best], noise[best]
    x, (each, curve) = genes.residual, genes.curves()
    weights = trust / variance * (_TAILS + 1) / (_TAILS + x**2 / (variance + power[best] / 2))
    # Among these genes the blend may be off in ways that all genes together did not show.
    nuisance = np.vstack([profiles[:, best], np.ones_like(x), np.nanmean(genes.draws, axis=0) - x])
    weighed = nuisance * weights
    gram = weighed @ nuisance.T + _LOCAL_RIDGE * np.eye(len(nuisance))
    filters = curve * weights - np.linalg.solve(gram, weighed @ curve.T).T @ weighed
    mean = _summed(x, curve, filters, _DESIGN_EFFECT * variance)
    if len(each) == 1:
        return _evidence(mean)
    moves = genes.draws - np.nanmean(genes.draws, axis=0)
    present = ~np.isnan(moves)
    moves = np.nan_to_num(moves)
    weights = trust / (noise + 0.1 * power[best]) * present
    share = weights / (weights.sum(axis=1, keepdims=True) + 1e-9)
    slopes = each - curve
    slopes -= slopes @ share[..., None]  # the shift of a whole draw says nothing
    slopes = np.hstack(list(slopes))
    noise = _DESIGN_EFFECT_OF_CHANGES * np.tile(noise, len(each))
    return _evidence(mean, _summed(moves.ravel(), slopes, slopes * weights.ravel(), noise))


def together(clock: Evidence, others: Evidence) -> np.ndarray:
    """The log-likelihood of the tissue's phase."""
    both_still = np.logaddexp.reduce(
        [
            _FLAT + clock.flat + others.flat,
            _INCOHERENT + clock.incoherent + others.flat,
            _STOPPED + _anywhere(clock.stopped + others.stopped),
        ]
    )
    return log_sum(
        _over_amplitudes(clock.running + others.running),
        _APART + others.phases + log_mean(clock.total[None])[0],
        _CLOCK_ALONE + clock.phases + others.flat,
        np.full(1, both_still),
    )


def agreement(clock: Evidence, others: Evidence) -> float:
    """The Bayes factor for the two kinds of gene having one phase, against one each."""
    beliefs = tempered(
        np.array([clock.total, np.logaddexp(others.phases, _CLOCK_ALONE + others.flat)])
    )
    return len(GRID) * beliefs[0] @ beliefs[1]


def _evidence(mean: Misfit, changes: Misfit | None = None, share: float = 1.0) -> Evidence:
    running, flat = _student(mean), mean.student(_TAILS, 0).item()
    if changes is None:
        return Evidence(running, flat, running)
    still = changes.student(_TAILS, 0, share).item()
    return Evidence(running + _student(changes, share), flat + still, running + still)


def _student(misfit: Misfit, share: float = 1.0) -> np.ndarray:
    """Amplitudes × grid."""
    scaled = replace(
        misfit, cross=_AMPLITUDES * misfit.cross, energy=_AMPLITUDES**2 * misfit.energy
    )
    return scaled.student(_TAILS, 1.0, share)


def _over_amplitudes(logs: np.ndarray) -> np.ndarray:
    top = logs.max()
    return top + np.log(np.exp(logs + _AMPLITUDE_PRIOR - top).sum(axis=0) + 1e-300)


def _anywhere(logs: np.ndarray) -> float:
    """At any amplitude and phase."""
    return log_mean(_over_amplitudes(logs)[None]).item()


def _misfit(x: np.ndarray, curve: np.ndarray, covariance: np.ndarray) -> Misfit:
    rows, basis = np.vstack([curve, x]), _BASIS[:, : len(curve)]
    products = rows @ np.linalg.solve(covariance, rows.T)
    energy = ((basis @ products[:-1, :-1]) * basis).sum(axis=1)
    log_det = -np.linalg.slogdet(covariance)[1]
    return Misfit(products[-1:, -1:], basis @ products[-1, :-1], energy, log_det, len(x))


def _summed(x: np.ndarray, curve: np.ndarray, filters: np.ndarray, variance: np.ndarray) -> Misfit:
    """The misfit of two weighted sums over many genes: their cosine part and their sine part."""
    response = curve @ filters.T
    covariance = (filters * variance) @ filters.T + _LEAST_ERROR**2 * response.T @ response
    return _misfit(filters @ x, response, covariance + 1e-9 * np.eye(2))
