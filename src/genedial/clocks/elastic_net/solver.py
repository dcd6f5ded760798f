"""The group elastic net of Braun 2018, Eq. 3, with glmnet's conventions.

It minimises ‖Y − β₀ − Xβ‖² / 2N + λ ((1 − α) ‖β‖² / 2 + α Σⱼ ‖βⱼ‖), where Y has two columns and
the genes, but not the responses, are standardised with divisor N.
"""

from dataclasses import dataclass

import numpy as np

from genedial.clocks.elastic_net import descent
from genedial.clocks.elastic_net.descent import Predictors, State, moments
from genedial.errors import InputError

_STEPS = 100
_LOWEST = 0.01  # the last penalty of a path, as a share of the first
_LANES = 64  # rows padded to a multiple of this leave the vector loops no remainder
_BLOCK = 256
_EXACT, _ACCEPTABLE = 1e-18, 1e-10  # squared steps, in SDs of a gene
_MOST_ROUNDS = 20


@dataclass(frozen=True)
class Solution:
    """Coefficients (genes × 2) and an intercept on the input's scale, and the α and λ of them."""

    coefficients: np.ndarray
    intercept: np.ndarray
    alpha: float
    penalty: float

    @property
    def chosen(self) -> np.ndarray:
        """The positions of the genes in the model."""
        return np.flatnonzero(self.coefficients.any(axis=1))


class Problem:
    """One regression, to be solved for any α and λ.

    Paths are followed in low precision, which is enough to compare penalties. ``solve``
    finishes in double precision and checks every gene. ``x`` is samples × genes, with no gaps,
    and is not copied if in Fortran order; ``y`` is samples × 2.
    """

    def __init__(self, x: np.ndarray, y: np.ndarray) -> None:
        genes, weight = np.require(x.T, float, ["C", "W"]), np.full(len(y), 1 / len(y))
        self.y = y
        self._exact = Predictors(genes, weight, *moments(genes, weight, 1e-9))
        gradient = np.hypot(*(genes @ (y - y.mean(axis=0))).T) * self._exact.scale / len(y)
        self._steepest = max(gradient.max(), 1e-9)
        # In this order the input's own does not matter, and likely genes are close in memory.
        self._order = np.argsort(-gradient)
        self._rough = _quantised(self._exact, self._order)

    def penalties(self, alpha: float, last: float | None = None) -> np.ndarray:
        """A geometric path from the least penalty that chooses no gene to 1% of it, or ``last``."""
        first = self._steepest / alpha
        return np.geomspace(first, last or first * _LOWEST, _STEPS)

    def path(
        self, alpha: float, penalties: np.ndarray, rows: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Fit a mask's rows at each penalty: all samples' squared errors, and the genes used."""
        residuals, sizes, _ = self._follow(alpha, penalties, rows)
        return np.square(residuals[..., : len(self.y)]).sum(axis=1), sizes

    def solve(self, alpha: float, penalty: float) -> Solution:
        """The fit to all rows."""
        x, _, mean, scale = self._exact
        start = self._follow(alpha, self.penalties(alpha, penalty), np.ones(len(self.y), bool))[2]
        standardised = np.empty((len(x), 2))
        standardised[self._order] = start
        used = np.flatnonzero(standardised.any(axis=1))
        fitted = (standardised[used] * scale[used, None]).T @ (x[used] - mean[used, None])
        residual = np.ascontiguousarray((self.y - self.y.mean(axis=0)).T - fitted)
        self._refine(State(standardised, residual, np.zeros(len(x))), alpha, penalty)
        coefficients = standardised * scale[:, None]
        return Solution(coefficients, self.y.mean(axis=0) - mean @ coefficients, alpha, penalty)

    def _follow(
        self, alpha: float, penalties: np.ndarray, rows: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        genes, width = self._rough.shape
        weight, residual = np.zeros(width, np.float32), np.zeros((2, width), np.float32)
        weight[: len(rows)] = rows / rows.sum()
        residual[:, : len(rows)] = (self.y - self.y[rows].mean(axis=0)).T
        design = Predictors(self._rough, weight, *moments(self._rough, weight, 2.0))
        state = State(np.zeros((genes, 2), np.float32), residual, np.zeros(genes, np.float32))
        rng = np.random.default_rng(0)
        residuals, sizes = descent.follow_path(design, state, penalties, float(alpha), rng)
        return residuals, sizes, state.coefficients

    def _refine(self, state: State, alpha: float, penalty: float) -> None:
        """Descend until a sweep over every gene moves none of them."""
        terms = float(penalty * alpha), float(penalty * (1 - alpha))
        every, rng = np.arange(len(state.slack)), np.random.default_rng(0)
        for _ in range(_MOST_ROUNDS):
            active = np.flatnonzero(state.coefficients.any(axis=1))
            descent.settle(self._exact, state, active, *terms, _EXACT / 10, rng)
            if (change := descent.sweep(self._exact, state, every, *terms)) <= _EXACT:
                return
        # Near-identical genes can trade weight for ever without changing the fit.
        if change > _ACCEPTABLE:
            raise InputError(f"The fit does not converge at penalty {penalty:g}; use a larger one.")


def _quantised(design: Predictors, order: np.ndarray) -> np.ndarray:
    """The genes in this order, standardised, as 16-bit integers: a path is bound by memory."""
    x, _, mean, scale = design
    samples = x.shape[1]
    rough = np.zeros((len(x), samples + -samples % _LANES), np.int16)
    unit = scale * (2**15 - 1) / np.sqrt(samples)  # no z-score is above the root of N
    for start in range(0, len(x), _BLOCK):
        genes = order[start : start + _BLOCK]
        block = (x[genes] - mean[genes, None]) * unit[genes, None]
        rough[start : start + _BLOCK, :samples] = np.rint(block, out=block)
    return rough
