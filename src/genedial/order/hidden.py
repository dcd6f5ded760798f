"""Find what many genes share besides the cycle, such as a batch that the sheet does not name.

Such a factor moves the clock genes too, and so leaks into the inferred phases. Every gene that
follows it would then seem to cycle.
"""

import numpy as np

from genedial import circular
from genedial.order.own_genes import filled
from genedial.stats.harmonic import least_squares

_LEAST_GENES, _MOST_GENES = 100, 2000
_LEAST_SHARE = 0.15  # of the genes' residual variance
_MOST_CYCLIC = 0.5  # a factor that follows the phases more closely is the cycle itself
_ROUNDS = 10


def hidden_factors(values: np.ndarray, phase: np.ndarray, covariates: np.ndarray) -> np.ndarray:
    """Samples × factors, each with the part of it that lies along the cycle.

    The residuals show how much each gene follows a factor. How far the factor goes with the
    phases is then read from the many genes whose rhythm is just that much.
    """
    values, usable = filled(values)
    columns = np.flatnonzero(usable)
    if len(columns) < _LEAST_GENES:
        return np.empty((len(values), 0))
    values = values[:, columns[np.argsort(-values.mean(axis=0)[columns])[:_MOST_GENES]]]
    waves = circular.harmonics(phase, 2, 1.0)
    design = np.column_stack([waves, covariates, np.ones(len(values))])
    fitted = least_squares(design, values, ridge=1e-6)
    residuals = values - design @ fitted
    size = np.linalg.norm(residuals, axis=0) + 1e-9
    scores, strength, loadings = np.linalg.svd(residuals / size, full_matrices=False)
    by_chance = 1 / max(len(values) - design.shape[1], 1)
    count = np.count_nonzero(strength**2 / len(size) > max(_LEAST_SHARE, 2 * by_chance))
    if not count:
        return scores[:, :0]
    loadings = loadings[:count].T * strength[:count]
    along = (waves - waves.mean(axis=0)) @ _robust_slopes(loadings, (fitted[:4] / size).T).T
    factors = scores[:, :count] + along
    return factors[:, along.var(axis=0) < _MOST_CYCLIC * factors.var(axis=0)]


def _robust_slopes(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Of y on x, with Cauchy weights, so that the truly rhythmic genes count for little."""
    weights = np.ones(len(x))
    for _ in range(_ROUNDS):
        slopes = least_squares(x, y, weights)
        misfit = ((y - x @ slopes) ** 2).sum(axis=1)
        weights = 1 / (1 + misfit / (np.median(misfit) + 1e-12))
    return slopes
