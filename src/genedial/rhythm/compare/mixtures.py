"""Weighted sums of the groups' waves. A subject in several groups is its own control."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from genedial.rhythm.compare.contrasts import Contrast, Mixture
from genedial.rhythm.fit.curves import GroupCurves
from genedial.rhythm.fit.inference import bilinear, f_tail, hotelling, mahalanobis
from genedial.rhythm.fit.waves import OK, TOO_FEW, UNEXPRESSED, WaveFit

Waves = Mapping[str, WaveFit]


class WavePair:
    """The two sides of a contrast, their difference, and the covariance of their coefficients."""

    def __init__(self, waves: Mapping[str, GroupCurves], contrast: Contrast) -> None:
        self.contrast, self.groups = contrast, {name: waves[name] for name in contrast.difference}
        self.before, self.after = mixed(waves, contrast.before), mixed(waves, contrast.after)
        self.difference = mixed(waves, contrast.difference)
        self.shared = _shared(waves, contrast.before, contrast.after)[:, :-1, :-1]

    def variances(self, old: np.ndarray, new: np.ndarray) -> tuple[np.ndarray, ...]:
        """For these gradients, the variance after, the variance before, and their covariance."""
        parts = self.after.variance(new), self.before.variance(old), bilinear(old, self.shared, new)
        return tuple(np.nan_to_num(parts))


def mixed(waves: Waves, mixture: Mixture) -> WaveFit:
    """The sum and its test. Each group keeps its own noise, which a knock-out often changes."""
    fits, weights = [waves[name] for name in mixture], np.array(list(mixture.values()))
    if len(fits) == 1:
        return fits[0]

    def total(field: str, power: int) -> Any:  # a constant gene is flat, with no error
        parts = (getattr(fit, field) for fit in fits)
        return sum(map(np.multiply, weights**power, (np.where(np.isnan(p), 0, p) for p in parts)))

    coefficients, shared = total("coefficients", 1), _shared(waves, mixture, mixture)
    covariance = total("covariance", 2) + shared[:, :-1, :-1]
    level_variance = total("level_variance", 2) + shared[:, -1, -1]
    squares, size = mahalanobis(coefficients, covariance), coefficients.shape[1]
    if all(fit.subjects is not None for fit in fits):
        df = design_df(fits, weights, np.array([np.where(f.df > 0, f.df, 1) for f in fits]))
        p_value = hotelling(squares, size, df)
    else:
        traces = np.nan_to_num([np.einsum("gii->g", fit.covariance) for fit in fits])
        dfs = np.fmax([fit.df for fit in fits], 0.5)
        df = _satterthwaite(weights[:, None] ** 2 * traces + 1e-100, dfs)
        p_value = f_tail(squares, size, df)

    level = weights @ np.array([fit.level for fit in fits])
    varies = np.any([fit.df > 0 for fit in fits], axis=0)
    status = np.where(varies, OK, fits[0].status)
    status[(np.isnan(level) | (varies & np.isnan(p_value))) & (status != UNEXPRESSED)] = TOO_FEW
    for field in (coefficients, p_value, df):
        field[status != OK] = np.nan
    return WaveFit(coefficients, covariance, df, p_value, level, level_variance, status)


def _shared(waves: Waves, left: Mixture, right: Mixture) -> np.ndarray:
    """What subjects shared by different groups add to the covariance of two sums.

    The rows and columns are the coefficients and then the level.
    """
    size = next(iter(waves.values())).coefficients.shape[1] + 1
    total = np.zeros((1, size, size))
    for a, b in ((a, b) for a in left for b in right if a != b):
        one, other = waves[a], waves[b]
        if one.subjects is not None and other.subjects is not None:
            _, here, there = np.intersect1d(one.subjects, other.subjects, True, True)
            if len(here):
                products = np.einsum("gsi,gsj->gij", one.pulls[:, here], other.pulls[:, there])
                total = total + left[a] * right[b] * np.nan_to_num(products)
    return total


def design_df(fits: Sequence[WaveFit], weights: np.ndarray, dfs: np.ndarray) -> np.ndarray:
    """The degrees of freedom of a sum of groups (the rows of ``dfs``) whose units are alike."""
    subjects = [code for fit in fits if fit.subjects is not None for code in fit.subjects]
    if len(set(subjects)) < len(subjects):
        return dfs.min(axis=0)
    return _satterthwaite(weights[:, None] ** 2 / (dfs + 1), dfs)


def _satterthwaite(parts: np.ndarray, dfs: np.ndarray) -> np.ndarray:
    return 1 / np.sum((parts / parts.sum(axis=0)) ** 2 / dfs, axis=0)
