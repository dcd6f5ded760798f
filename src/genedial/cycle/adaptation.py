"""Move a cycle onto a new study, from a few of its samples whose phases are known."""

import numpy as np

from genedial.cycle.curves import Cycle, covariance_of, shrunk
from genedial.cycle.grid import GRID, blur, von_mises
from genedial.stats.harmonic import normal_equations

_ROUNDS = 4
_GAINS = np.array([0.25, 0.35, 0.5, 0.7, 1.0, 1.4])  # the study's amplitude, over the model's
_ANY_SHIFT = 0.2  # the chance that the study's times have another zero, such as sunrise
_VARIANCE_SHRINKAGE = 0.3


def adapt(cycle: Cycle, values: np.ndarray, phase: np.ndarray, subjects: int) -> Cycle:
    """The posterior levels, curves and noise of a study, with the model as the prior.

    ``values`` is samples × genes, and every gene and every sample must have some value.
    """
    count, genes = values.shape
    terms = np.column_stack([np.ones(count), cycle.basis(phase)])
    orders = 1 + np.arange(len(cycle.curve))[:, None] // 2
    shape_sd = cycle.priors.shape_sd * (np.sqrt(2 * cycle.rhythmic_variance) + 0.1) / orders
    prior = np.vstack([np.sqrt(np.diag(cycle.new_platform_offset)), shape_sd]).T ** -2.0
    x = np.where(np.isnan(values), np.nan, cycle.deviations(values))
    spread, worth = cycle.noise + cycle.offset / 2, cycle.priors.noise_samples
    for _ in range(_ROUNDS):
        weights = ~np.isnan(x) / np.diag(spread)
        gram, products = normal_equations(terms, x, weights)
        posterior = np.linalg.inv(gram + prior[:, :, None] * np.eye(terms.shape[1]))
        centre = _common_change(cycle, gram, products, posterior, subjects)
        fit = np.einsum("gij,gj->ig", posterior, products + prior * centre)
        x -= (np.nansum((x - terms @ fit) * weights, axis=1) / weights.sum(axis=1))[:, None]
        # The fit's own error hides in the residuals of its samples, and adds to those of new ones.
        error = np.diag(np.einsum("gij,gji->g", posterior, gram) / weights.sum(axis=0))
        seen = covariance_of(x - terms @ fit, np.ones(count)) + error
        shrinkage = genes / (genes + count / 2)
        seen = shrunk(seen, shrinkage, _VARIANCE_SHRINKAGE * shrinkage)
        spread = (count * seen + worth * cycle.noise) / (count + worth)
    half = (spread + error) / 2
    level = cycle.level + fit[0]
    return Cycle(level=level, curve=fit[1:], noise=half, offset=half, priors=cycle.priors)


def _common_change(
    cycle: Cycle, gram: np.ndarray, products: np.ndarray, posterior: np.ndarray, subjects: int
) -> np.ndarray:
    """Genes × terms: the curves, averaged over a shift and a gain that all genes share."""
    kept = np.eye(gram.shape[1]) - gram @ posterior  # integrates out each gene's own changes
    curves = np.pad(cycle.advanced(GRID), ((0, 0), (1, 0), (0, 0)))
    cross = np.einsum("dtg,gt->d", curves, np.einsum("gij,gj->gi", kept, products))
    energy = np.einsum("dtg,gtu,dug->d", curves, kept @ gram, curves)
    logs = np.outer(_GAINS, cross) - np.outer(_GAINS**2, energy) / 2
    # A few subjects may be early or late by chance, which is no shift of the study.
    sd = cycle.priors.time_sd
    likelihood = np.exp(logs - logs.max()) @ blur(sd / np.sqrt(subjects))
    weights = likelihood * ((1 - _ANY_SHIFT) * von_mises(np.zeros(1), sd) + _ANY_SHIFT / len(GRID))
    return np.einsum("d,dtg->gt", _GAINS @ weights / weights.sum(), curves)
