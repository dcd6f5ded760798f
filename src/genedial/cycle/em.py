"""Move a cycle onto a new study, from that study's own samples: its cohort, or its controls."""

from dataclasses import dataclass

import numpy as np

from genedial import circular
from genedial.cycle.curves import Cycle, covariance_of, shrunk
from genedial.cycle.grid import GRID, log_mean, tempered
from genedial.cycle.misfit import Misfit

_ROUNDS = 12
_MOST_SAMPLES = 2000
_LEAST_GAIN = 0.25  # without a floor, a weak clock's amplitude collapses to 0


@dataclass(frozen=True)
class Adapted:
    """A cycle fitted to a study, and how bunched its samples' phases are (0 is not at all)."""

    cycle: Cycle
    bunching: float
    cycles: bool
    log_posterior: float


def adapt(cycle: Cycle, values: np.ndarray, phase: np.ndarray) -> Adapted:
    """Fit levels, curves and noise by EM, with the model as the prior.

    Parameters
    ----------
    values
        Samples × genes. Every gene must have some value.
    phase
        Each sample's phase as a fraction of the cycle; NaN where it is to be inferred.
    """
    x = np.where(np.isnan(values), np.nan, cycle.deviations(values))
    if len(x) > _MOST_SAMPLES:  # thinned in order of value, so that the file's order is no matter
        rows = np.argsort(x[:, 0])[np.linspace(0, len(x) - 1, _MOST_SAMPLES).astype(int)]
        x, phase = x[rows], phase[rows]
    # The samples' mean is the study's level if they go round the cycle, and far from it if not.
    spread = cycle.noise + cycle.offset / 2
    starts = [
        (np.nanmean(x, axis=0), spread),
        (0 * cycle.level, spread + cycle.new_platform_offset),
    ]
    fits = [_climb(cycle, x, phase, *start) for start in starts[: 1 + np.isnan(phase).any()]]
    return max(fits, key=lambda fit: fit.log_posterior)


def _climb(
    cycle: Cycle, x: np.ndarray, phase: np.ndarray, offset: np.ndarray, spread: np.ndarray
) -> Adapted:
    terms = np.column_stack([np.ones(len(GRID)), cycle.basis(GRID)])
    known = np.rint(np.nan_to_num(phase) * len(GRID)).astype(int) % len(GRID)
    allowed = np.where(
        np.isnan(phase)[:, None] | (known[:, None] == np.arange(len(GRID))), 0, -np.inf
    )
    amplitude = np.sqrt(2 * cycle.rhythmic_variance)
    orders = 1 + np.arange(len(cycle.curve))[:, None] // 2
    prior_sd = np.vstack(
        [
            np.sqrt(np.diag(cycle.new_platform_offset)),
            cycle.priors.shape_sd * (amplitude + 0.1) / orders,
        ]
    )
    fit, gain, missing = np.vstack([offset, cycle.curve]), 1.0, np.isnan(x)
    filled = np.where(missing, offset, x)
    for _ in range(_ROUNDS):
        logs = Misfit.of(filled - fit[0], fit[None, 1:], spread).gaussian() + allowed
        weights = tempered(logs)
        expected = weights @ terms
        moments = (terms.T * weights.sum(axis=0)) @ terms
        gaps = x - expected @ fit
        shift = np.nansum(gaps / np.diag(spread), 1) / (~missing @ (1 / np.diag(spread)))
        filled = np.where(missing, expected @ fit, x - shift[:, None])

        centre = np.vstack([0 * offset, gain * cycle.curve])
        ridge = np.diag(spread) / prior_sd**2
        normal = moments + ridge.T[:, :, None] * np.eye(len(moments))
        fit = np.linalg.solve(normal, (expected.T @ filled + ridge * centre).T[..., None])[..., 0].T
        scaled = cycle.curve / prior_sd[1:] ** 2
        gain = max((scaled * fit[1:]).sum() / ((scaled * cycle.curve).sum() + 1e-12), _LEAST_GAIN)

        from_phase = fit.T @ (moments - expected.T @ expected) @ fit
        residuals = np.where(missing, np.nan, filled - expected @ fit)
        spread = _spread(
            cycle, covariance_of(residuals, np.ones(len(x))) + from_phase / len(x), len(x)
        )

    moved = Cycle.model_construct(
        level=cycle.level + fit[0],
        curve=fit[1:],
        noise=spread / 2,
        offset=spread / 2,
        priors=cycle.priors,
    )
    bunching = np.hypot(*(weights.mean(axis=0) @ circular.to_unit(GRID, 1.0)))
    return Adapted(
        moved,
        bunching,
        gain > _LEAST_GAIN,
        log_mean(logs).sum() - (((fit - centre) / prior_sd) ** 2).sum() / 2,
    )


def _spread(cycle: Cycle, seen: np.ndarray, count: int) -> np.ndarray:
    """The covariance about the curves: what was seen, steadied by the model's noise."""
    seen = shrunk(seen, len(seen) / (len(seen) + count / 2))
    worth = cycle.priors.noise_samples
    return (count * seen + worth * cycle.noise) / (count + worth)
