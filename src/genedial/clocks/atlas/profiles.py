"""What one study says of one tissue: each gene's level, harmonics and noise."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from genedial import circular
from genedial.stats.groups import centred_by
from genedial.stats.harmonic import least_squares

_RIDGE = 1e-3
_PRIOR_DEGREES = 4  # what the variance of genes of like level is worth


@dataclass(frozen=True)
class Profile:
    """A summary of one tissue in one study.

    Attributes
    ----------
    table
        A row per gene: ``level``; the harmonics ``first`` and ``second`` as cosine + i · sine;
        ``error``, the variance of ``first``; and ``noise``, the variance about the curve.
    foreign
        Its species, if that is not the atlas's own. Other species only stand in as priors.
    timed
        Whether its times are the atlas's time of day. If not, its clock genes set its origin.
    """

    study: str
    tissue: str
    table: pd.DataFrame
    foreign: str | None = None
    timed: bool = True

    @property
    def native(self) -> bool:
        return self.foreign is None


def summarise(values: pd.DataFrame, phase: np.ndarray, series: np.ndarray) -> pd.DataFrame:
    """A profile's table, from samples × genes and their phases as fractions of the cycle."""
    level = values.mean().to_numpy()
    x = values.to_numpy(float) - level
    if len(level) > 100:
        x -= np.nanmedian(x[:, level >= np.median(level)], axis=1, keepdims=True)
    times = len(np.unique(np.rint(phase * 24) % 24))
    basis = circular.harmonics(phase, 2 if times > 4 else 1, 1.0)
    if len(phase) < 3 * len(np.unique(series)):  # too few draws to give each series its own level
        series = np.zeros(len(phase), int)
    centred = centred_by(basis, series), centred_by(x, series)
    curve, variance, error = fit_harmonics(*centred, level, means=len(np.unique(series)))
    left = x - basis @ curve
    columns = {
        "level": level + np.nanmean(left, axis=0),
        "first": curve[0] + 1j * curve[1],
        "second": curve[2] + 1j * curve[3] if len(curve) > 2 else np.nan,
        "error": error,
        "noise": np.maximum(variance, np.nanvar(left, axis=0)),
    }
    return pd.DataFrame(columns, index=values.columns)


def fit_harmonics(
    terms: np.ndarray, values: np.ndarray, level: np.ndarray, *, means: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each gene's coefficients, its variance about them, and the variance of its first harmonic.

    Centring the rows took so many ``means``. Genes of like ``level`` steady each variance.
    """
    curve = least_squares(terms, values, ridge=_RIDGE)
    degrees = max(len(terms) - len(curve) - means, 0)
    squares = np.nansum((values - terms @ curve) ** 2, axis=0)
    order, trend = np.argsort(level, kind="stable"), np.empty(len(level))
    ordered = pd.Series(squares[order] / max(degrees, 1))
    trend[order] = ordered.rolling(201, center=True, min_periods=1).median()
    variance = (squares + _PRIOR_DEGREES * trend) / (degrees + _PRIOR_DEGREES) + 1e-4
    covariance = np.linalg.inv(terms.T @ terms + _RIDGE * np.eye(len(curve)))
    return curve, variance, variance * np.trace(covariance[:2, :2])
