"""Kaplan–Meier curves and the log-rank test."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import chdtrc, ndtri

Z_95 = ndtri(0.975)


@dataclass(frozen=True, eq=False)
class Curve:
    """A Kaplan–Meier curve, with an entry for each distinct follow-up time.

    ``lower`` and ``upper`` are a pointwise 95% interval: Greenwood's, on the log(−log) scale.
    """

    time: np.ndarray
    at_risk: np.ndarray
    events: np.ndarray
    censored: np.ndarray
    survival: np.ndarray
    lower: np.ndarray
    upper: np.ndarray

    def at(self, times: ArrayLike) -> dict[str, np.ndarray]:
        """``at_risk``, ``survival``, ``lower`` and ``upper``; NaN past the end of follow-up."""
        times = np.asarray(times, float)
        step = self.time.searchsorted(times, side="right")
        unseen = (times > self.time[-1]) & (self.survival[-1] > 0)
        found = {"at_risk": np.append(self.at_risk, 0)[self.time.searchsorted(times)]}
        for name in ("survival", "lower", "upper"):
            found[name] = np.where(unseen, np.nan, np.append(1, getattr(self, name))[step])
        return found

    @property
    def median(self) -> float:
        """When survival falls to a half (the middle of any stretch at a half); NaN if never."""
        reached = self.time[self.survival <= 0.5 + 1e-12]
        passed = self.time[self.survival < 0.5 - 1e-12]
        if not len(reached):
            return np.nan
        return float(reached[0] + (passed[0] if len(passed) else reached[-1])) / 2

    def to_frame(self) -> pd.DataFrame:
        """A row per distinct time."""
        return pd.DataFrame(vars(self))


def kaplan_meier(time: np.ndarray, event: np.ndarray) -> Curve:
    """Estimate survival from follow-up times and whether each ended in the event.

    References
    ----------
    Kaplan and Meier (1958), Journal of the American Statistical Association 53:457.
    """
    times, step, leaving = np.unique(time, return_inverse=True, return_counts=True)
    events = np.bincount(step, event).astype(int)
    at_risk = leaving[::-1].cumsum()[::-1]
    survival = np.cumprod(1 - events / at_risk)
    with np.errstate(divide="ignore", invalid="ignore"):  # at survival 0 or 1 there is no interval
        greenwood = np.cumsum(events / (at_risk * (at_risk - events)))
        spread = np.exp(Z_95 * np.sqrt(greenwood) / -np.log(survival))
    lower, upper = survival**spread, survival ** (1 / spread)
    return Curve(times, at_risk, events, leaving - events, survival, lower, upper)


def log_rank(time: np.ndarray, event: np.ndarray, group: np.ndarray) -> tuple[float, int, float]:
    """Test whether groups, numbered from 0, share one curve: χ², its degrees of freedom and p.

    References
    ----------
    Mantel (1966), Cancer Chemotherapy Reports 50:163.
    """
    times, step = np.unique(time, return_inverse=True)
    groups = group.max() + 1
    leaving = np.bincount(step * groups + group, minlength=len(times) * groups).reshape(-1, groups)
    at_risk = leaving[::-1].cumsum(axis=0)[::-1]
    total, events = at_risk.sum(axis=1), np.bincount(step, event)
    share = at_risk / total[:, None]
    excess = np.bincount(group, event) - events @ share
    weight = events * (total - events) / np.maximum(total - 1, 1)
    variance = np.diag(weight @ share) - (share.T * weight) @ share
    spread, axes = np.linalg.eigh(variance)
    informed = spread > 1e-9 * max(spread[-1], 1)
    if not informed.any():
        return np.nan, 0, np.nan
    chi_square = float(np.sum((excess @ axes[:, informed]) ** 2 / spread[informed]))
    return chi_square, int(informed.sum()), float(chdtrc(informed.sum(), chi_square))
