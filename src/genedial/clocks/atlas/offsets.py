"""How far each gene's level strays from the blend, learned by holding profiles out."""

import numpy as np

from genedial.clocks.atlas.levels import LevelRegression, completed
from genedial.clocks.atlas.priors import AtlasPriors

_PRIOR_PROFILES = 4


def held_out_offsets(
    priors: AtlasPriors, levels: np.ndarray, unit: np.ndarray, prior: np.ndarray, clock: int
) -> tuple[np.ndarray, np.ndarray]:
    """Each gene's SD at scale 1, and the residuals when each ``unit`` is fitted from the others."""
    seen, full = ~np.isnan(levels), completed(levels)
    # Gaps are filled again without the unit, or its own values would leak into the fit.
    folds = [(unit == one, completed(levels[unit != one])) for one in np.unique(unit)]
    weights = np.bincount(unit)[unit] ** -0.5
    sd, scale = np.ones(levels.shape[1], np.float32), np.ones((len(levels), 1))
    residuals = np.full(levels.shape, np.nan)
    for _ in range(2):
        for held, rest in folds:
            genes = seen[held].any(axis=0)
            blend = prior[~held] / prior[~held].sum()
            regression = LevelRegression(
                priors, rest[:, genes], sd[genes], blend, genes[:clock].sum()
            )
            fit = regression.fit(full[np.ix_(held, genes)])
            fit.detected[:, : regression.clock] = True
            residuals[np.ix_(held, genes)] = np.where(fit.detected, fit.residuals, np.nan)
            scale[held, 0] = fit.scale
        residuals[~seen] = np.nan
        squares = weights @ np.minimum(np.nan_to_num(residuals / scale) ** 2, 9)
        count = weights @ ~np.isnan(residuals)
        sd = np.sqrt((squares + _PRIOR_PROFILES) / (count + _PRIOR_PROFILES)).astype(np.float32)
    return sd, residuals
