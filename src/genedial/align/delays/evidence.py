"""The evidence that one gene's course is another's, delayed.

A correlation counts every wiggle alike, so two slow genes often match by chance. Here each shape
counts by how rare it is among all genes and how far it stands above the noise. The evidence is a
Gaussian log-likelihood ratio, against two unrelated genes, and one matrix product gives it.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.linalg import toeplitz

# The share of the roughest shapes' variance that is measurement noise, and the variance by which a
# follower departs from its leader. Which of these holds is not known, so each is tried.
_MISMATCHES = ((0.0, 0.2), (1.0, 0.07))
_DRIFT_ODDS = np.log(1 / 10)  # of a delay that changes, against a steady one
_TOGETHER_ODDS = np.log(1 / 100)  # of two genes being expressed together


@dataclass(frozen=True, eq=False)
class Hypothesis:
    """The leader's times ``early`` match the follower's ``late``, shape by shape."""

    early: np.ndarray
    late: np.ndarray
    shapes: np.ndarray  # shapes × those times, scaled to a variance of 1 over genes
    correlations: np.ndarray  # between leader and follower, in each shape
    log_odds: float

    @classmethod
    def each_mismatch(cls, z: np.ndarray, delay: np.ndarray, log_odds: float) -> list[Self]:
        """For a follower that is ``delay`` steps behind at each time."""
        late = np.flatnonzero(np.arange(len(z)) >= delay)
        early = late - delay[late]
        windows = np.hstack([_standardised(z[early]), _standardised(z[late])])
        count, seen = len(late), windows @ windows.T / windows.shape[1]
        # With few genes, lean on a covariance that depends only on the distance in time.
        steady = toeplitz([np.trace(seen, k) / count for k in range(count)])
        share = 2 * count / (2 * count + z.shape[1])
        free = np.linalg.svd(np.ones((1, count)))[2][1:]
        sizes, shapes = np.linalg.eigh(free @ ((1 - share) * seen + share * steady) @ free.T)
        sizes = np.maximum(sizes, 0) + 1e-3
        shapes = (shapes.T @ free / np.sqrt(sizes)[:, None]).astype(np.float32)
        rough = np.quantile(sizes, 0.2)
        kept = (np.maximum(sizes - noise * rough, 0) / (sizes + own) for noise, own in _MISMATCHES)
        return [cls(early, late, shapes, each, log_odds) for each in kept]

    def factor(self, z: np.ndarray, leads: bool) -> np.ndarray:
        """A column per gene. A leader's times a follower's is their log-likelihood ratio."""
        r = self.correlations
        scores = self.shapes @ _standardised(z[self.early if leads else self.late])
        factor = np.zeros((len(z) + 1, z.shape[1]), np.float32)
        factor[2 : 2 + len(r)] = scores * (r / (1 - r**2))[:, None] if leads else scores
        factor[int(leads)] = 1
        constant = self.log_odds / 2 - np.log(1 - r**2).sum() / 4
        factor[1 - leads] = constant - (r**2 / (1 - r**2)) @ scores**2 / 2
        return factor


def hypotheses(z: np.ndarray, lags: int) -> list[Hypothesis]:
    """No delay first; then each steady delay, and each that grows or shrinks by two steps."""
    still, drift = np.zeros(len(z), int), np.arange(len(z)) * 3 // len(z) - 1
    found = Hypothesis.each_mismatch(z, still, _TOGETHER_ODDS)[:1]
    for lag in range(1, lags + 1):
        found += Hypothesis.each_mismatch(z, still + lag, 0.0)
        for way in (1, -1) if 1 < lag < lags else ():
            found += Hypothesis.each_mismatch(z, lag + way * drift, _DRIFT_ODDS)[:1]
    return found


def _standardised(window: np.ndarray) -> np.ndarray:
    window = window - window.mean(axis=0)
    return window / np.sqrt((window**2).mean(axis=0) + 1e-6)
