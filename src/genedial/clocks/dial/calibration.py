"""Learn from held-out samples how much to widen the posterior."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from genedial import circular
from genedial.clocks.dial.folds import Fold, HeldOut
from genedial.cycle.draws import Draws
from genedial.cycle.grid import tempered, von_mises
from genedial.cycle.likelihood import lags, log_likelihood
from genedial.cycle.posterior import RADII, Calibration, arcs

COVERAGE = 0.9
_NEW_STUDY_COVERAGE = 0.8
_TEMPERATURES = (0.65, 0.8, 1.0, 1.25, 1.5, 2.0, 3.0, 5.0)
_SCATTERS = np.array([0.3, 0.5, 0.7, 1.0, 1.3, 1.7, 2.2, 3.0]) / 24
_MISLABELLED = 0.02  # so that one tissue 12 hours out does not set the width for all
_LEVELS = (0.85, 0.995)  # a lower level would hide the chance that the clock has stopped


@dataclass(frozen=True)
class _Trials:
    """For held-out rows: the likelihood of the series' phase, the truth, and the draws pooled."""

    log_likelihood: np.ndarray
    truth: np.ndarray
    draws: np.ndarray


def calibrate(held: HeldOut) -> Calibration:
    """The temperature and scatter that predict best, and the levels that then give coverage."""
    subjects = _trials(held.subjects)
    beliefs = {t: tempered(subjects.log_likelihood, t) for t in _TEMPERATURES}
    scattered = {s: von_mises(subjects.truth, s) for s in _SCATTERS}

    def log_score(choice: tuple[float, float]) -> float:
        belief = beliefs[choice[0]]
        density = np.einsum("ij,ij->i", belief, scattered[choice[1]]) * belief.shape[1]
        return np.log(density + _MISLABELLED).sum()

    temperature, scatter = max(product(beliefs, scattered), key=log_score)
    raw = Calibration(temperature=temperature, scatter=scatter, levels=(COVERAGE,) * 3)
    levels = _levels(raw, subjects, COVERAGE)
    if held.studies:
        levels = np.maximum(levels, _levels(raw, _trials(held.studies), _NEW_STUDY_COVERAGE))
    return raw.model_copy(update={"levels": tuple(np.clip(levels, *_LEVELS).tolist())})


def _levels(calibration: Calibration, trials: _Trials, coverage: float) -> np.ndarray:
    """For one, two and more draws: the mass that an arc needed to reach the truth often enough."""
    phase, mass = arcs(calibration.posterior(trials.log_likelihood))
    error = circular.distance(phase, trials.truth, 1.0)
    needed = np.array([np.interp(e, RADII, row) for e, row in zip(error, mass, strict=True)])
    groups = [needed[np.minimum(trials.draws, 3) == count] for count in (1, 2, 3)]
    return np.array([np.quantile(g if len(g) >= 10 else needed, coverage) for g in groups])


def _trials(folds: list[Fold]) -> _Trials:
    """Each held-out sample alone, in a pair, and with its whole series."""
    parts = []
    for fold in folds:
        whole, phase = fold.timed.draws, fold.timed.phase
        for draws in (Draws.alone(whole.values, whole.time), _pairs(whole), whole):
            for rows, logs in log_likelihood(fold.cycle, draws):
                count = rows.shape[1]
                truth = (phase[rows] - lags(draws.time[rows])).ravel()
                parts.append((logs.repeat(count, axis=0), truth, np.full(rows.size, count)))
    return _Trials(*map(np.concatenate, zip(*parts, strict=True)))


def _pairs(draws: Draws) -> Draws:
    """Each series cut into pairs at a mix of spacings."""
    order = np.lexsort((np.nansum(draws.values, axis=1), draws.time, draws.group))
    starts = np.cumsum(draws.sizes) - draws.sizes
    group = draws.group[order]
    place = np.arange(len(order)) - starts[group]
    # Folding a series in half pairs its ends, a long way apart, and its middle, close together.
    labels = np.empty(len(order), int)
    labels[order] = starts[group] + np.minimum(place, draws.sizes[group] - 1 - place)
    return Draws.pooled(draws.values, draws.time, labels)
