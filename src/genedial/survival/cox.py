"""Cox regression with Efron's ties, its proportional-hazards test and its concordance.

Patients are sorted from the longest follow-up to the shortest, so every risk set is a prefix
and every sum over one is a cumulative sum.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import chdtrc

from genedial.stats.harmonic import whitening
from genedial.survival.curves import kaplan_meier

_MOST_STEPS = 100
_TOLERANCE = 1e-11  # of the log-likelihood that is left to gain


class _RiskSets:
    """For each event, the run ``start:end`` of its ties. All before ``end`` are at risk."""

    def __init__(self, time: np.ndarray, event: np.ndarray) -> None:
        self.order = np.lexsort((event, -time))
        self.time, self.event = time[self.order], event[self.order]
        self.rows = np.flatnonzero(self.event)
        falling = -self.time[self.rows]
        self.start = self.rows[falling.searchsorted(falling)]
        self.end = self.rows[falling.searchsorted(falling, side="right") - 1] + 1
        self.gone = (self.rows - self.start) / (self.end - self.start)  # Efron's share of the ties

    def sums(self, values: np.ndarray) -> np.ndarray:
        """Each event's sum of ``values`` (… × patients) over its risk set."""
        running = np.zeros((*values.shape[:-1], values.shape[-1] + 1))
        np.cumsum(values, axis=-1, out=running[..., 1:])
        return running[..., self.start] * self.gone + running[..., self.end] * (1 - self.gone)

    def exposure(self, values: np.ndarray) -> np.ndarray:
        """Each patient's sum of the events' ``values`` over the risk sets that they are in."""
        size = len(self.time) + 1
        edges = np.bincount(self.start, values * self.gone, size)
        edges += np.bincount(self.end, values * (1 - self.gone), size)
        return edges[:0:-1].cumsum()[::-1]


class _Likelihood:
    """The partial likelihood at one set of coefficients. ``x`` is terms × patients."""

    def __init__(self, sets: _RiskSets, x: np.ndarray, beta: np.ndarray) -> None:
        self.sets, self.x, self.beta = sets, x, beta
        self.predictor = beta @ x
        shifted = self.predictor - self.predictor.max()
        self.risk = np.exp(shifted)
        self.total = sets.sums(self.risk)
        # Only a coefficient on its way to infinity makes a whole risk set underflow.
        sound = self.total.min() > 1e-280
        self.log = np.sum(shifted[sets.rows] - np.log(self.total)) if sound else -np.inf

    @cached_property
    def expected(self) -> np.ndarray:
        return self.sets.sums(self.x * self.risk) / self.total

    @property
    def residuals(self) -> np.ndarray:
        """Schoenfeld's, terms × events."""
        return self.x[:, self.sets.rows] - self.expected

    def information(self, weight: np.ndarray | float = 1.0) -> np.ndarray:
        """The sum over events of ``weight`` times the terms' covariance in the risk set."""
        share = self.risk * self.sets.exposure(weight / self.total)
        return (self.x * share) @ self.x.T - (self.expected * weight) @ self.expected.T


@dataclass(frozen=True, eq=False)
class CoxFit:
    """A fitted model. Arrays have an entry per column of the design.

    Attributes
    ----------
    beta, error
        The log hazard ratio per unit, and its standard error; NaN if redundant or infinite.
    redundant
        Columns that are constant, or that follow from earlier ones.
    infinite
        Columns that separate the events from the rest, so that no finite estimate exists.
    ph_p_value, ph_global_p_value
        The proportional-hazards test of each column's term, and of the whole model.
    concordance
        Harrell's C, on the patients that the model was fitted to.
    """

    beta: np.ndarray
    error: np.ndarray
    redundant: np.ndarray
    infinite: np.ndarray
    ph_p_value: np.ndarray
    ph_global_p_value: float
    concordance: float


def fit_cox(
    time: np.ndarray, event: np.ndarray, design: np.ndarray, *, terms: Sequence[int] | None = None
) -> CoxFit:
    """Fit a Cox model to a patients × columns ``design``. There must be an event.

    ``terms`` numbers the columns, alike for the levels of one factor, which are tested together.

    References
    ----------
    Cox (1972), Journal of the Royal Statistical Society B 34:187.
    Efron (1977), Journal of the American Statistical Association 72:557.
    """
    sets = _RiskSets(time, np.asarray(event, bool))
    x = np.ascontiguousarray(design[sets.order].T, float)
    scale = np.where(np.ptp(x, axis=1) > 0, x.std(axis=1), np.inf)
    x = (x - x.mean(axis=1, keepdims=True)) / scale[:, None]
    # A column is used if it still varies within risk sets, given the earlier ones.
    information = _Likelihood(sets, x, np.zeros(len(x))).information()
    used = whitening(information[None], 1e-9 * len(sets.rows))[0].diagonal() > 0
    beta, error, ph = np.full((3, len(x)), np.nan)
    infinite, ph_global, concordance = np.zeros(len(x), bool), np.nan, np.nan
    if used.any():
        best, step, covariance = _maximise(sets, x[used])
        # At a true maximum Newton's step has vanished; on an endless slope it has not.
        infinite[used] = np.abs(step) > 1e-3
        beta[used], error[used] = best.beta + step, np.sqrt(np.abs(covariance.diagonal()))
        beta[infinite] = error[infinite] = np.nan
        concordance = _concordance(sets, best.predictor)
        if not infinite.any():
            term = np.arange(len(x)) if terms is None else np.asarray(terms)
            ph[used], ph_global = _proportional_hazards(best, term[used])
    return CoxFit(beta / scale, error / scale, ~used, infinite, ph, ph_global, concordance)


def _maximise(sets: _RiskSets, x: np.ndarray) -> tuple[_Likelihood, np.ndarray, np.ndarray]:
    """Newton's method, with step halving: the last point, its next step and its covariance."""
    here = _Likelihood(sets, x, np.zeros(len(x)))
    ridge = np.eye(len(x)) * 1e-13  # keeps an endless slope solvable
    for _ in range(_MOST_STEPS):
        gradient = here.residuals.sum(axis=1)
        covariance = np.linalg.inv(here.information() + ridge)
        step = covariance @ gradient
        if step @ gradient < _TOLERANCE:
            break
        floor = here.log - 1e-13 * abs(here.log)  # rounding may hide the last small gain
        trials = (_Likelihood(sets, x, here.beta + step / 2**halving) for halving in range(12))
        if (better := next((trial for trial in trials if trial.log >= floor), None)) is None:
            break
        here = better
    return here, step, covariance


def _proportional_hazards(best: _Likelihood, term: np.ndarray) -> tuple[np.ndarray, float]:
    """The score test that effects drift with Kaplan–Meier time (Grambsch and Therneau 1994)."""
    sets = best.sets
    curve = kaplan_meier(sets.time, sets.event)
    clock = 1 - np.append(1, curve.survival)[curve.time.searchsorted(sets.time[sets.rows])]
    clock -= clock.mean()
    drift, mixed = best.residuals @ clock, best.information(clock)
    variance = best.information(clock**2) - mixed @ np.linalg.solve(best.information(), mixed)

    def test(columns: np.ndarray) -> float:
        block = variance[columns][:, columns]
        if np.linalg.eigvalsh(block)[0] < 1e-10:
            return np.nan
        return chdtrc(len(block), drift[columns] @ np.linalg.solve(block, drift[columns]))

    tests = {number: test(term == number) for number in set(term.tolist())}
    return np.array([tests[number] for number in term]), test(np.ones(len(term), bool))


def _concordance(sets: _RiskSets, predictor: np.ndarray) -> float:
    """The share of pairs in which the earlier event has the higher predictor; ties count half.

    Each event is compared with its prefix of survivors one bit of the rank at a time, as in a
    wavelet matrix, which takes n log n steps in place of n².
    """
    rank = np.unique(predictor, return_inverse=True)[1]
    own, low, high = rank[sets.rows], np.zeros_like(sets.start), sets.start
    lower = 0
    zeros = np.zeros(len(rank) + 1, int)
    for bit in reversed(range(int(rank.max()).bit_length())):
        clear, above = rank & (1 << bit) == 0, own & (1 << bit) > 0
        np.cumsum(clear, out=zeros[1:])
        before, within = zeros[low], zeros[high]
        lower += (within - before) @ above
        low = np.where(above, zeros[-1] + low - before, before)
        high = np.where(above, zeros[-1] + high - within, within)
        rank = np.concatenate([rank[clear], rank[~clear]])
    pairs = sets.start.sum()
    return (lower + np.sum(high - low) / 2) / pairs if pairs else np.nan
