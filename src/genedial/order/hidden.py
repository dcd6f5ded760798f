"""Find what many genes share besides the cycle, such as a batch that the sheet does not name.

Such a factor moves the clock genes too. A strong one hides the cycle, and any one leaks into the
inferred phases, on which every gene that follows it would seem to cycle.
"""

import numpy as np

from genedial import circular
from genedial.cycle.cohort.refit import adjusted
from genedial.order.own_genes import filled
from genedial.order.ring import components
from genedial.stats.harmonic import least_squares

_LEAST_SAMPLES = 20  # in fewer, any factor goes with the cycle by chance
_LEAST_GENES, _MOST_GENES = 100, 2000
_FEWER_GENES = 400  # will do where there are more samples than that
_LEAST_SHARE = 0.15  # of the genes' residual variance
_MOST_CYCLIC = 0.5  # a factor with more of its variance in the cycle is the cycle itself
_TWO_GROUPS = 1.1
_MOST_FACTORS, _ROUNDS = 6, 10


def other_factors(
    values: np.ndarray, covariates: np.ndarray, panel: np.ndarray, curve: np.ndarray
) -> np.ndarray:
    """Samples × the strong factors that move the ``panel`` much, and not as its ``curve`` would."""
    used = ~np.isnan(panel).all(axis=1)
    (panel, usable), covariates = filled(panel[used]), covariates[used]
    if used.sum() < _LEAST_SAMPLES or not usable.any():
        return values[:, :0]
    panel, plane = adjusted(panel[:, usable], covariates), curve[:2, usable].T
    panel, plane = (x - x.mean(axis=0) for x in ((panel - panel.mean(axis=0)).T, plane))
    scores = _strong_factors(adjusted(_abundant(values)[used], covariates), covariates.shape[1] + 1)
    whole = ((loadings := panel @ scores) ** 2).sum(axis=0)
    cyclic = ((plane @ least_squares(plane, loadings)) ** 2).sum(axis=0)
    # Kurtosis less squared skewness is 1 for two groups, 1.5 for a cosine and 3 for a Gaussian.
    humps = len(scores) * ((scores**4).sum(axis=0) - (scores**3).sum(axis=0) ** 2)
    other = (cyclic < _MOST_CYCLIC * whole) | (humps < _TWO_GROUPS)
    factors = np.zeros((len(used), len(whole)))
    factors[used] = scores
    return factors[:, other & (whole > _LEAST_SHARE * (panel**2).sum())]


def hidden_factors(values: np.ndarray, phase: np.ndarray, covariates: np.ndarray) -> np.ndarray:
    """Samples × factors, each with the part of it that lies along the cycle.

    The residuals show how much each gene follows a factor. How far the factor goes with the
    phases is then read from the many genes whose rhythm is just that much.
    """
    values = _abundant(values)
    waves = circular.harmonics(phase, 2, 1.0)
    design = np.column_stack([waves, covariates, np.ones(len(values))])
    fitted = least_squares(design, values, ridge=1e-6)
    residuals = values - design @ fitted
    if not (scores := _strong_factors(residuals, design.shape[1])).size:
        return scores
    size = np.linalg.norm(residuals, axis=0) + 1e-9
    loadings = (residuals / size).T @ scores
    along = (waves - waves.mean(axis=0)) @ _robust_slopes(loadings, (fitted[:4] / size).T).T
    factors = scores + along
    return factors[:, along.var(axis=0) < _MOST_CYCLIC * factors.var(axis=0)]


def _abundant(values: np.ndarray) -> np.ndarray:
    values, usable = filled(values)
    columns = np.flatnonzero(usable)
    return values[:, columns[np.argsort(-values.mean(axis=0)[columns])[:_MOST_GENES]]]


def _strong_factors(values: np.ndarray, spent: int) -> np.ndarray:
    """Scores of length 1. ``spent`` is the degrees of freedom that the values have lost."""
    if values.shape[1] < _LEAST_GENES:
        return values[:, :0]
    if len(values) > _FEWER_GENES:
        values = values[:, :: 1 + values.shape[1] // _FEWER_GENES]
    scores = components(values, _MOST_FACTORS)
    variance, by_chance = (scores**2).sum(axis=0), 1 / max(len(values) - spent, 1)
    strong = variance / values.shape[1] > max(_LEAST_SHARE, 2 * by_chance)
    return scores[:, strong] / np.sqrt(variance[strong])


def _robust_slopes(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Of y on x, with Cauchy weights, so that the truly rhythmic genes count for little."""
    weights = np.ones(len(x))
    for _ in range(_ROUNDS):
        slopes = least_squares(x, y, weights)
        misfit = ((y - x @ slopes) ** 2).sum(axis=1)
        weights = 1 / (1 + misfit / (np.median(misfit) + 1e-12))
    return slopes
