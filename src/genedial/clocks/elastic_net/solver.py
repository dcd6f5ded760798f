"""The group elastic net of Braun 2018, Eq. 3, with glmnet's conventions."""

from dataclasses import dataclass

import numpy as np

from genedial.clocks.elastic_net.descent import descend, moments

_STEPS = 100


@dataclass(frozen=True)
class Solution:
    coefficients: np.ndarray
    intercept: np.ndarray
    alpha: float
    penalty: float

    @property
    def chosen(self) -> np.ndarray:
        return np.flatnonzero(self.coefficients.any(axis=1))


class Problem:
    def __init__(self, x: np.ndarray, y: np.ndarray) -> None:
        self.centre = x.mean(axis=0)
        self.exact = np.ascontiguousarray((x - self.centre).T)
        self.rough = self.exact.astype(np.float32)
        self.y = y
        self.weight = np.full(len(y), 1 / len(y))
        self.mean, self.scale = moments(self.exact, self.weight)
        self.steepest = (np.hypot(*(self.exact @ (y - y.mean(0))).T) * self.scale).max() / len(y)

    def penalties(self, alpha: float) -> np.ndarray:
        return self.steepest / alpha * np.geomspace(1, 0.01, _STEPS)

    def path(self, alpha: float, penalties: np.ndarray, rows: np.ndarray) -> tuple:
        weight = (rows / rows.sum()).astype(np.float32)
        residual = np.ascontiguousarray((self.y - self.y[rows].mean(0)).T, np.float32)
        coef = np.zeros((len(self.rough), 2), np.float32)
        mean, scale = moments(self.rough, weight)
        return descend(self.rough, weight, mean, scale, coef, residual, penalties, alpha, 1e-7)

    def solve(self, alpha: float, penalty: float) -> Solution:
        residual = np.ascontiguousarray((self.y - self.y.mean(0)).T)
        coef = np.zeros((len(self.rough), 2))
        state = self.exact, self.weight, self.mean, self.scale, coef, residual
        above = self.penalties(alpha)
        descend(*state, above[above > penalty][::5].copy(), alpha, 1e-7)
        descend(*state, np.array([penalty]), alpha, 1e-16)
        coef *= self.scale[:, None]
        return Solution(coef, self.y.mean(0) - self.centre @ coef, alpha, penalty)
