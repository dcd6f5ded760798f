"""How the phases of untimed samples are spread round the cycle.

EM with a flat prior on phase turns any cloud of samples into a ring, since a study's own levels
are unknown. So flat and von Mises spreads, each at several amplitudes, are fitted side by side
and weighed by their evidence. A bunched spread predicts that the samples vary along an arc, and
that their mean lies off the model's levels, toward the hour at which they bunch.
"""

from dataclasses import dataclass
from itertools import product

import numpy as np

from genedial import circular
from genedial.cycle.curves import Cycle
from genedial.cycle.grid import GRID, tempered
from genedial.cycle.priors import Priors

_SPREADS = {0.0: 1, 0.6: 4, 1.3: 8, 3.0: 8, 12.0: 12}  # von Mises concentrations, and their centres
_GAINS = (0.1, 0.2, 0.4, 0.7, 1.1, 1.6)  # the study's amplitude, as a multiple of the model's
_MOST_RESULTANT = 0.4  # that of phases spread evenly over 16 h of 24
_LEAST_TIMED, _MOST_TIMED_RESULTANT = 6, 0.55
_MOST_EVIDENCE = 60  # further samples would only magnify the model's own faults
_MOST_FITTED = 120
_ROUNDS = 6

HARMONICS = circular.harmonics(GRID, 2, 1.0)
PRODUCTS = (HARMONICS[:, :, None] * HARMONICS[:, None]).reshape(len(GRID), -1)
_COARSE = slice(None, None, 2)

_KAPPA, _CENTRE, _GAIN = np.array(
    [
        (kappa, place / centres, gain)
        for kappa, centres in _SPREADS.items()
        for place, gain in product(range(centres), _GAINS)
    ]
).T
_VON_MISES = tempered(_KAPPA[:, None] * np.cos(2 * np.pi * (GRID - _CENTRE[:, None])))


@dataclass(frozen=True)
class Spread:
    """What a cohort says of its phases, averaged over the spreads and amplitudes.

    Attributes
    ----------
    all_round
        The probability that the phases go round the cycle.
    gain
        The cohort's amplitude as a multiple of the model's, given that it goes round.
    weak
        Whether a platform's offsets would drown what this clock's levels say of the hour.
    density
        The spread on the grid, given that it goes round.
    posterior
        Each sample's phase on the grid, given the same.
    """

    all_round: float
    gain: float
    weak: bool
    density: np.ndarray
    posterior: np.ndarray


def two_harmonics(cycle: Cycle) -> np.ndarray:
    """The curves' coefficients of ``HARMONICS``."""
    return np.vstack([cycle.curve, np.zeros_like(cycle.curve)])[:4]


def fit_spread(cycle: Cycle, x: np.ndarray, known: np.ndarray) -> Spread:
    """Weigh the spreads, for samples × genes of deviations from the levels, with no gaps.

    ``known`` holds probabilities on the grid for the samples whose hour is known, which then owe
    nothing to the spread, and NaN for the others.
    """
    y, curve, noise = _in_plane(cycle, x)
    timed, priors = ~np.isnan(known[:, 0]), cycle.priors
    density = (1 - priors.cohort_strays) * _VON_MISES + priors.cohort_strays / len(GRID)
    rows = np.lexsort((y[:, 0], timed))  # thinned by value, so that the file's order is no matter
    rows = rows[np.linspace(0, len(y) - 1, min(len(y), _MOST_FITTED)).round().astype(int)]
    prior = np.where(timed[rows, None], known[rows, _COARSE], density[:, None, _COARSE])
    evidence, mean, weighed, energy = _variational(y[rows], curve, noise, prior, priors)
    levels = _levels(cycle, x.mean(axis=0) - _GAIN[:, None] * (mean @ two_harmonics(cycle)))
    centres = np.array([*_SPREADS.values()])
    chances = np.repeat(priors.cohort_spreads / centres, centres)
    logs = evidence + levels + np.log(np.outer(chances, priors.cohort_gains).ravel())

    goes_round = _goes_round(density, known[timed], len(y))
    possible = goes_round if goes_round.any() else _KAPPA == 0
    weights, if_round = tempered(np.stack([logs, np.where(possible, logs, -np.inf)]))
    gain = float(if_round @ _GAIN)
    if (weak := bool(gain < 1 / 3 and weights @ _GAIN < 1 / 2)) and timed.any():
        # Noise would choose among the spreads, and the wrong one costs hours.
        if_round = tempered(np.where(_KAPPA == 0, logs, -np.inf)[None])[0]

    posterior = np.zeros((len(y), len(GRID)))
    for one in np.flatnonzero(if_round > 1e-3).tolist():
        linear = y @ weighed[one].T + mean[one] @ energy[one]
        own = linear @ HARMONICS.T - energy[one].ravel() @ PRODUCTS.T / 2
        prior = np.where(timed[:, None], known, density[one])
        posterior += if_round[one] * tempered(own + np.log(prior))
    posterior /= posterior.sum(axis=1, keepdims=True)
    return Spread(float(weights[goes_round].sum()), gain, weak, if_round @ density, posterior)


def _goes_round(density: np.ndarray, known: np.ndarray, count: int) -> np.ndarray:
    """Under which spreads the samples go round the cycle, all together or the timed ones alone."""
    timed = known.sum(axis=0) @ HARMONICS[:, :2]
    if len(known) >= _LEAST_TIMED and np.hypot(*timed) <= _MOST_TIMED_RESULTANT * len(known):
        return np.ones(len(density), bool)
    total = timed + (count - len(known)) * density @ HARMONICS[:, :2]
    return np.hypot(*total.T) <= _MOST_RESULTANT * count


def _in_plane(cycle: Cycle, x: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
    """Centred samples and curves in the four dimensions of the curves, and the noise's variance.

    The genes are whitened by their own noise alone. The model's correlations come from curves
    that differ between its tissues, and would let a ring pass for noise.
    """
    variance = np.diag(cycle.noise)
    sd = (variance * np.exp(np.log(variance).mean())) ** 0.25
    contrasts = np.linalg.svd(1 / sd[None])[2][1:].T / sd[:, None]  # blind to a sample's shift
    y, curve = (x - x.mean(axis=0)) @ contrasts, two_harmonics(cycle) @ contrasts
    outside = y @ np.linalg.svd(curve[:2])[2][2:].T
    inside = np.linalg.svd(curve)[2][:4].T
    noise = outside.var(axis=0, ddof=1).mean() + 1e-6
    # More than the model's noise, which is 1 here, is partly misfit of the curves.
    return y @ inside, curve @ inside, float(min(noise, np.sqrt(noise)))


def _variational(
    y: np.ndarray, curve: np.ndarray, noise: float, prior: np.ndarray, priors: Priors
) -> tuple[np.ndarray, ...]:
    """Variational Bayes for all spreads at once, with conjugate priors on curves and noise.

    Gives each one's log-evidence, its samples' mean harmonics, and its quadratic form's two parts.
    """
    y = y - y.mean(axis=0)
    count, harmonics, products = len(y), HARMONICS[_COARSE], PRODUCTS[_COARSE]
    weight = min(1, _MOST_EVIDENCE / count)
    prior /= prior.sum(axis=2, keepdims=True)
    log_prior = np.log(prior).astype(np.float32)
    centre = _GAIN[:, None, None] * curve
    shape = priors.cohort_spread_shape_sd**2 * (curve[:2] ** 2).mean() * _GAIN**2 + 1e-12
    ridge = (noise / shape)[:, None, None] * np.diag([1.0, 1, 4, 4])
    worth = priors.cohort_noise_samples
    scatter = worth * noise * np.eye(4) + weight * y.T @ y + centre.mT @ ridge @ centre
    freedom = worth + weight * count

    mean, weighed = prior.mean(axis=1) @ harmonics, centre / (1.5 * noise)
    energy = weighed @ centre.mT
    for _ in range(_ROUNDS):
        linear = (y @ weighed.mT + mean[:, None] @ energy).astype(np.float32)
        logs = linear @ harmonics.T.astype(np.float32)
        logs += (energy.reshape(-1, 16) @ products.T / -2).astype(np.float32)[:, None]
        logs += log_prior
        logs -= logs.max(axis=2, keepdims=True)
        posterior = np.exp(np.maximum(logs, -60))  # denormal numbers are slow
        totals = posterior.sum(axis=2, keepdims=True)
        posterior /= totals
        expected = posterior @ harmonics
        mean = expected.mean(axis=1)
        gram = (posterior.sum(axis=1) @ products).reshape(-1, 4, 4)
        gram = weight * (gram - count * mean[:, :, None] * mean[:, None]) + ridge
        cross = weight * expected.mT @ y + ridge @ centre
        inverse = np.linalg.inv(gram)
        fitted = inverse @ cross
        left = scatter - fitted.mT @ cross
        weighed = freedom * np.linalg.solve(left, fitted.mT).mT
        energy = weighed @ fitted.mT + 4 * inverse
    divergence = (posterior * (logs - np.log(totals) - log_prior)).sum(axis=(1, 2))
    occam = np.linalg.slogdet(gram)[1] - np.linalg.slogdet(ridge)[1]
    evidence = -(freedom - 1) / 2 * np.linalg.slogdet(left)[1] - 2 * occam - weight * divergence
    return evidence, mean, weighed, energy


def _levels(cycle: Cycle, offsets: np.ndarray) -> np.ndarray:
    """Student's log-density of each row as the offsets of a study, on a new platform or not."""
    contrasts = np.linalg.svd(np.ones((1, offsets.shape[1])))[2][1:].T
    covariance = contrasts.T @ (cycle.offset + cycle.new_platform_offset) @ contrasts / 2
    offsets, tails = offsets @ contrasts, cycle.priors.tails
    distance = (np.linalg.solve(covariance, offsets.T).T * offsets).sum(axis=1)
    return -(tails + len(covariance)) / 2 * np.log1p(distance / tails)
