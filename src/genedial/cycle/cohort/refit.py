"""Refit a cycle to a cohort that goes round it, by EM with the model's curves as the prior."""

import numpy as np

from genedial.cycle.cohort.spread import HARMONICS, PRODUCTS, two_harmonics
from genedial.cycle.curves import Cycle, shrunk
from genedial.cycle.grid import tempered
from genedial.cycle.misfit import Misfit
from genedial.stats.harmonic import least_squares

_ROUNDS = 10
_MOST_EVIDENCE = 30  # more samples would pull the curves toward whatever else the genes share
_ORDERS = np.array([1, 1, 3, 3])[:, None]


def adjusted(values: np.ndarray, covariates: np.ndarray, *terms: np.ndarray) -> np.ndarray:
    """Values less the effect of centred covariates, as fitted together with other terms."""
    if not covariates.shape[1]:
        return values
    design = np.column_stack([covariates, np.ones(len(values)), *terms])
    return values - covariates @ least_squares(design, values, ridge=1e-3)[: covariates.shape[1]]


def refit(
    cycle: Cycle,
    x: np.ndarray,
    covariates: np.ndarray,
    *,
    gain: float,
    prior: np.ndarray,
    posterior: np.ndarray,
) -> tuple[Cycle, np.ndarray]:
    """The cohort's own cycle, and each sample's log-likelihood under it."""
    count, genes = x.shape
    fitted = centre = gain * two_harmonics(cycle)
    shape = (
        cycle.priors.cohort_shape_sd * gain * (np.hypot(*cycle.curve[:2]) + 0.1) / _ORDERS
    ) ** 2
    # The origin is set here, by the model's noise, which knows the genes that stray together.
    expected = posterior @ HARMONICS
    y = adjusted(x, covariates, expected[:, :2])
    y = y - y.mean(axis=0) + expected.mean(axis=0) @ centre
    posterior = tempered(_log_likelihood(y, centre, shrunk(cycle.noise, 0.25)) + np.log(prior))
    for _ in range(_ROUNDS):
        expected = posterior @ HARMONICS
        y = adjusted(x, covariates, expected[:, :2])
        level, mean = y.mean(axis=0), expected.mean(axis=0)
        y, expected = y - level, expected - mean
        gram = (posterior.sum(axis=0) @ PRODUCTS).reshape(4, 4) - count * np.outer(mean, mean)
        residuals = y - expected @ fitted
        weights = 1 / (residuals.var(axis=0) + 1e-3)
        shift = (residuals @ weights / weights.sum())[:, None]
        y, residuals = y - shift, residuals - shift

        unsure = fitted.T @ (gram - expected.T @ expected) @ fitted
        noise = (residuals.T @ residuals + unsure) / (count - covariates.shape[1])
        worth = cycle.priors.noise_samples
        noise = (count * noise + worth * np.diag(noise).mean() * np.eye(genes)) / (count + worth)
        noise = shrunk(noise, genes / (genes + count / 3))
        ridge = np.diag(noise) / shape * max(1, count / _MOST_EVIDENCE)
        inverse = np.linalg.inv(gram + ridge.T[:, :, None] * np.eye(4))
        fitted = np.einsum("gtu,ug->tg", inverse, expected.T @ y + ridge * centre)

        logs = _log_likelihood(y + mean @ fitted, fitted, noise)
        posterior = tempered(logs + np.log(prior))
    moved = Cycle.model_construct(
        level=cycle.level + level - mean @ fitted,
        curve=np.vstack([fitted, gain * cycle.curve[4:]])[: len(cycle.curve)],
        noise=noise / 2,
        offset=noise / 2,
        priors=cycle.priors,
    )
    return moved, logs


def _log_likelihood(y: np.ndarray, curve: np.ndarray, noise: np.ndarray) -> np.ndarray:
    """Samples × grid; flattened for the samples that fit worse than most."""
    distance = Misfit.of(y, curve[None], noise).at()
    misfit = distance.min(axis=1, keepdims=True)
    return distance / (-2 * np.maximum(misfit / (np.median(misfit) + 1e-12), 1))
