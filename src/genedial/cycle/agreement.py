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
            x = _filled(part, draws.values[rows][:, :, genes], phase[rows])
            if (asked := ~_plainly_agree(part, x, phase[rows])).any():
                odds[rows[asked]] = _odds(part, x[asked], phase[rows[asked]], temperature)
            odds[rows[_unlike_the_rest(part, x, phase[rows])]] = _CERTAIN
    return odds


def _filled(cycle: Cycle, values: np.ndarray, phase: np.ndarray) -> np.ndarray:
    """The deviations, with each gap as its series expects it, so that a gap accuses no draw."""
    if not (missing := np.isnan(values)).any():
        return cycle.deviations(values)
    curves = cycle.basis(phase) @ cycle.curve
    residuals = cycle.deviations(values - curves)
    usual = residuals.sum(axis=1, keepdims=True) / (~missing).sum(axis=1, keepdims=True)
    return curves + np.where(missing, usual, residuals)


def _plainly_agree(cycle: Cycle, x: np.ndarray, phase: np.ndarray) -> np.ndarray:
    """Whether each series' draws all point to their phases, which spares it the slow test."""
    plane = cycle.curve[:2]
    weighed = precision(cycle.noise, np.ones(x.shape[2], bool))[0] @ plane.T
    misses = (x - cycle.basis(phase) @ cycle.curve) @ (weighed @ np.linalg.pinv(plane @ weighed))
    count = x.shape[1]
    misses = (misses - misses.mean(axis=1, keepdims=True)) * count / (count - 1)
    return (np.hypot(misses[..., 0], misses[..., 1]) < _NEAR).all(axis=1)


def _unlike_the_rest(cycle: Cycle, x: np.ndarray, phase: np.ndarray) -> np.ndarray:
    """Which draws have levels that no phase explains, as with scrambled genes or another tissue."""
    if x.shape[1] > 2:
        residuals = x - cycle.basis(phase) @ cycle.curve
        x, variance = residuals - np.median(residuals, axis=1, keepdims=True), np.diag(cycle.noise)
    else:  # a pair has no majority, so the model's levels decide
        variance = np.diag(cycle.spread(new_platform=True))
    misfit = (x**2 / (variance + cycle.rhythmic_variance)).mean(axis=2)
    usual = np.sort(misfit, axis=1)[:, (x.shape[1] - 1) // 2, None]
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
        logs = misfit.student(priors.tails, amplitude) / temperature
        top = logs.max(axis=1, keepdims=True)
        relative = np.exp(logs - top)
        timed = np.log((relative * expected).sum(axis=1, keepdims=True)) + top
        free = (np.log(relative.mean(axis=1, keepdims=True)) + top).reshape(phase.shape)
        timed = timed.reshape(phase.shape)
        weight = np.log(chance) + timed.sum(axis=1, keepdims=True) - timed
        on_time.append(weight + timed)
        any_time.append(weight + free)
    return log_sum(*any_time) - log_sum(*on_time)
