"""Whether each draw agrees with the other draws of its series."""

import numpy as np

from genedial.cycle.curves import Cycle, precision
from genedial.cycle.draws import Draws
from genedial.cycle.grid import log_sum, von_mises
from genedial.cycle.likelihood import alike
from genedial.cycle.misfit import Misfit

_LEAST_GENES = 4
_UNLIKE = 5.0  # times the mean square of the other draws, and of what the model expects
_CERTAIN = 1e3
_NEAR = 0.5  # of the amplitude: two hours along the cycle


def disagreement(cycle: Cycle, draws: Draws, phase: np.ndarray, temperature: float) -> np.ndarray:
    """Per draw, the log Bayes factor against its being at ``phase`` in its series.

    It is 0 where there is nothing to ask.
    """
    odds = np.zeros(len(draws))
    for rows, present in alike(draws):
        genes = np.flatnonzero(present.sum(axis=0) > 1)
        if len(genes) >= _LEAST_GENES:
            part = cycle.keep(genes)
            curves = part.basis(at := phase[rows]) @ part.curve
            residuals = _residuals(part, draws.values[rows][:, :, genes] - curves)
            x = curves + residuals
            x -= x.mean(axis=2, keepdims=True)
            if (asked := ~_plainly_agree(part, residuals)).any():
                odds[rows[asked]] = _odds(part, x[asked], at[asked], temperature)
            odds[rows[_unlike_the_rest(part, x, x - curves)]] = _CERTAIN
    return odds


def _residuals(cycle: Cycle, values: np.ndarray) -> np.ndarray:
    """The deviations, with each gap as its series expects it, so that a gap accuses no draw."""
    residuals = cycle.deviations(values)
    if (missing := np.isnan(values)).any():
        usual = residuals.sum(axis=1, keepdims=True) / (~missing).sum(axis=1, keepdims=True)
        return np.where(missing, usual, residuals)
    return residuals


def _plainly_agree(cycle: Cycle, residuals: np.ndarray) -> np.ndarray:
    """Whether each series' draws all point to their phases, which spares it the slow test."""
    plane = cycle.curve[:2]
    weighed = precision(cycle.noise)[0] @ plane.T
    misses = residuals @ (weighed @ np.linalg.pinv(plane @ weighed))
    count = residuals.shape[1]
    misses = (misses - misses.mean(axis=1, keepdims=True)) * count / (count - 1)
    return (np.hypot(misses[..., 0], misses[..., 1]) < _NEAR).all(axis=1)


def _unlike_the_rest(cycle: Cycle, x: np.ndarray, residuals: np.ndarray) -> np.ndarray:
    """Which draws have levels that no phase explains, as with scrambled genes or another tissue."""
    if (count := x.shape[1]) > 2:
        middle = np.sort(residuals, axis=1)[:, [(count - 1) // 2, count // 2]]  # np.median is slow
        x, variance = residuals - middle.mean(axis=1, keepdims=True), np.diag(cycle.noise)
    else:  # a pair has no majority, so the model's levels decide
        variance = np.diag(cycle.spread(new_platform=True))
    misfit = x**2 @ (1 / (variance + cycle.rhythmic_variance)) / x.shape[2]
    usual = np.sort(misfit, axis=1)[:, (count - 1) // 2, None]
    return misfit > np.maximum(_UNLIKE * usual, _UNLIKE)


def _odds(cycle: Cycle, x: np.ndarray, phase: np.ndarray, temperature: float) -> np.ndarray:
    """For series × draws. The other draws give the series' offsets, and weigh its amplitudes.

    A weak or stopped clock fits no draw's hour, and yet is one clock.
    """
    priors, others = cycle.priors, x.shape[1] - 1
    offset = cycle.new_platform_offset
    gain = np.linalg.solve(offset + cycle.noise / others, offset)
    covariance = cycle.noise + offset - offset @ gain
    curves = cycle.basis(phase) @ cycle.curve
    expected = von_mises(phase.ravel(), priors.draw_sd)
    chances = {1.0: 1 - priors.damped, priors.damped_amplitude: priors.damped, 0.0: priors.stopped}
    on_time, any_time = [], []
    for amplitude, chance in chances.items():
        residuals = x - amplitude * curves
        left = x - (residuals.sum(axis=1, keepdims=True) - residuals) @ gain / others
        misfit = Misfit.of(left.reshape(phase.size, -1), cycle.curve[None], covariance)
        logs = misfit.student(priors.tails, amplitude) * (1 / temperature)
        logs -= (top := logs.max(axis=1, keepdims=True))
        likelihood = np.exp(logs, out=logs)
        free = likelihood.mean(axis=1)
        timed = np.vecdot(likelihood, expected) if amplitude else free
        free, timed = ((top[:, 0] + np.log(mean)).reshape(phase.shape) for mean in (free, timed))
        weight = np.log(chance) + timed.sum(axis=1, keepdims=True) - timed
        on_time.append(weight + timed)
        any_time.append(weight + free)
    return log_sum(*any_time) - log_sum(*on_time)
