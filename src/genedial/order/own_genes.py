"""Learn the cohort's own rhythmic genes, and read each sample from them.

A sample is read by genes that were chosen and fitted without it, so it cannot confirm its own
place. They count only if they then agree with the first placement.
"""

import numpy as np

from genedial import circular
from genedial.cycle.cohort import mean_phase
from genedial.cycle.cohort.refit import adjusted
from genedial.cycle.cohort.spread import HARMONICS, PRODUCTS
from genedial.cycle.grid import tempered
from genedial.stats.groups import mean_present
from genedial.stats.harmonic import fit_waves, least_squares

_SHORTLIST, _MOST_GENES, _LEAST_GENES = 500, 200, 5
_LEAST_SAMPLES = 16
_MOST_MISSING = 0.2
_FOLDS, _ROUNDS = 6, 2
_FAMILY_WISE = 0.05
_PRIOR_SD = np.array([0.05, 0.05, 4, 4]) ** -0.5  # of each harmonic, in SDs of the noise
_SHRINKAGE = 0.6  # of the genes' correlations
_LEAST_AGREEMENT = 0.7  # the resultant of the differences; an SD of about 3 h
_MOST_WEIGHT = 4.0  # genes that follow meals or light are many, and must not drown the clock
_SHARPEST = 80.0  # the concentration of an SD of 0.4 h


def filled(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The values with each gap at its gene's mean; and which genes vary and have few gaps."""
    if not np.isnan(values.sum()):
        return values, (values != values[0]).any(axis=0)
    missing = np.isnan(values)
    values = np.where(missing, mean_present(values, 0), values)
    return values, (np.ptp(values, axis=0) > 1e-9) & (missing.mean(axis=0) <= _MOST_MISSING)


def sharpened(
    values: np.ndarray,
    candidates: np.ndarray,
    logs: np.ndarray,
    covariates: np.ndarray,
    prior: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """The posterior from ``logs`` and the best of the candidates; and which columns those are.

    ``candidates`` marks columns of ``values`` that have no gaps.
    """
    first = posterior = tempered(logs + np.log(prior))
    unhelped = first, np.empty(0, int)
    if candidates.sum() < _LEAST_GENES or len(values) < _LEAST_SAMPLES:
        return unhelped
    values = adjusted(values, covariates, first @ HARMONICS[:, :2])
    cut_off = _FAMILY_WISE / candidates.sum()
    shortlist = _best(values, first, covariates.shape[1], 100 * cut_off)
    shortlist = shortlist[candidates[shortlist]][:_SHORTLIST]
    values = values[:, shortlist]
    fold = np.argsort(np.argsort(mean_phase(first))) % _FOLDS
    for _ in range(_ROUNDS):
        own, chosen = np.zeros_like(logs), []
        for held in (fold == number for number in range(_FOLDS)):
            genes = _best(values[~held], posterior[~held], covariates.shape[1], cut_off)
            if len(genes) < _LEAST_GENES:
                return unhelped
            chosen.append(genes[:_MOST_GENES])
            own[held] = _read(values[:, chosen[-1]], held, posterior[~held])
        differences = mean_phase(tempered(own)) - mean_phase(first)
        if circular.resultant(differences, 1.0) < _LEAST_AGREEMENT:
            return unhelped
        both = logs + own * min(1, _MOST_WEIGHT * _concentration(logs) / _concentration(own))
        posterior = tempered(both / max(1, _concentration(both) / _SHARPEST) + np.log(prior))
    return posterior, shortlist[np.unique(np.concatenate(chosen))]


def _best(values: np.ndarray, posterior: np.ndarray, spent: int, cut_off: float) -> np.ndarray:
    """The columns that follow a cosine of these phases, best first."""
    waves = fit_waves(values, mean_phase(posterior), 1.0, means=1 + spent)
    passed = np.flatnonzero(waves.p_value < cut_off)
    return passed[np.argsort(-waves.explained[passed], kind="stable")]


def _read(values: np.ndarray, held: np.ndarray, posterior: np.ndarray) -> np.ndarray:
    """The log-likelihood of the held samples, under curves and noise from the others."""
    values, terms = values - values[~held].mean(axis=0), posterior @ HARMONICS
    count, mean = len(terms), terms.mean(axis=0)
    terms = terms - mean
    curve = _PRIOR_SD[:, None] * least_squares(terms * _PRIOR_SD, values[~held], ridge=1)
    residuals = values[~held] - terms @ curve
    variance = residuals.var(axis=0)
    sd = np.sqrt((count * variance + 4 * np.median(variance)) / (count + 4) + 1e-12)
    residuals, curve = residuals / sd, curve / sd
    noise = (1 - _SHRINKAGE) * residuals.T @ residuals / count + _SHRINKAGE * np.eye(len(sd))
    weighed = np.linalg.solve(noise, curve.T)
    linear = (values[held] / sd + mean @ curve) @ weighed
    return linear @ HARMONICS.T - (curve @ weighed).ravel() @ PRODUCTS.T / 2


def _concentration(logs: np.ndarray) -> float:
    """The von Mises κ of the typical row."""
    return float(np.median(logs.max(axis=1) - logs.mean(axis=1))) + 1e-12
