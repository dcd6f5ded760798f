"""Learn from held-out samples how much to widen the posterior."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import product

import numpy as np

from genedial import circular, parallel
from genedial.cycle.adaptation import adapt
from genedial.cycle.curves import Cycle
from genedial.cycle.draws import Draws
from genedial.cycle.fitting import TimedDraws
from genedial.cycle.grid import tempered, von_mises
from genedial.cycle.likelihood import lags, log_likelihood
from genedial.cycle.posterior import BUNCHED, RADII, Calibration, arcs, designs
from genedial.errors import InputError
from genedial.stats.holdout import grouped_folds, held_out_units

COVERAGE = 0.9
_NEW_STUDY_COVERAGE = 0.8
_TEMPERATURES = (0.65, 0.8, 1.0, 1.25, 1.5, 2.0, 3.0, 5.0)
_SCATTERS = np.array([0.3, 0.5, 0.7, 1.0, 1.3, 1.7, 2.2, 3.0]) / 24
_MISLABELLED = 0.02  # so that one tissue 12 hours out does not set the width for all
_LEVELS = (0.85, 0.995)  # a lower level would hide the chance that the clock has stopped
_LEAST_TRIALS, _MOST_HELD_OUT = 10, 1000
_FOLDS_TO_ADAPT = 6

# From draws and the rows that may be used, to the columns chosen and their cycle.
Fit = Callable[[TimedDraws, np.ndarray], tuple[np.ndarray, Cycle]]
Fold = tuple[Cycle, TimedDraws]  # held-out samples, on the panel of a cycle that never saw them


def hold_out(
    timed: TimedDraws, fit: Fit, units: np.ndarray, count: int, *, rng: parallel.Rng, jobs: int
) -> list[Fold]:
    """Repeat the whole fit, gene choice too, without each fold of these units in turn."""
    if not np.ptp(units):
        return []
    masks = grouped_folds(units, count, rng)
    folds = parallel.run(partial(_fold, timed, fit), masks, jobs=jobs, label="Calibrating")
    return [fold for fold in folds if fold]


def _fold(timed: TimedDraws, fit: Fit, held: np.ndarray) -> Fold | None:
    try:
        genes, cycle = fit(timed, np.flatnonzero(~held))
    except InputError:  # too little is left without this fold
        return None
    rows = np.flatnonzero(held)
    rows = rows[np.argsort(timed.draws.group[rows], kind="stable")[:_MOST_HELD_OUT]]
    test = timed.keep(genes).take(rows)
    enough = (~np.isnan(test.draws.values)).sum(axis=1) >= 3
    return (cycle, test.take(enough)) if enough.any() else None


def adapted_parts(cycle: Cycle, timed: TimedDraws) -> tuple[Cycle, Calibration]:
    """The cycle given a lab's draws, and its calibration on those of them that are held out."""
    units = held_out_units(timed.subject, timed.draws.values, timed.phase)

    def moved(timed: TimedDraws, rows: np.ndarray) -> tuple[np.ndarray, Cycle]:
        values = timed.draws.values[rows]
        genes = np.flatnonzero(~np.isnan(values).all(axis=0))
        subjects = len(np.unique(units[rows]))
        return genes, adapt(cycle.keep(genes), values[:, genes], timed.phase[rows], subjects)

    found = calibrate(hold_out(timed, moved, units, _FOLDS_TO_ADAPT, rng=0, jobs=1))
    # A few subjects show little of how subjects differ, and may agree by luck.
    count, time_sd = len(np.unique(units)), cycle.priors.time_sd
    wider: dict = {"scatter": float(np.hypot(found.scatter, time_sd * np.sqrt(3 / count)))}
    if count < _FOLDS_TO_ADAPT:
        wider["temperature"] = max(found.temperature, 1.0)
        wider["levels"] = tuple(max(level, COVERAGE) for level in found.levels)
    return moved(timed, np.arange(len(units)))[1], found.model_copy(update=wider)


def calibrate(subjects: Sequence[Fold], studies: Sequence[Fold] = ()) -> Calibration:
    """The temperature and scatter that predict best, and the levels that then give coverage."""
    if not subjects:
        raise InputError("There are too few samples to hold some out and calibrate on them.")
    logs, truth, _ = usual = _trials(subjects, _usual)
    rough = logs.astype(np.float32)  # enough to choose by, in half the memory
    beliefs = {t: tempered(rough, t) for t in _TEMPERATURES}
    scattered = {s: von_mises(truth, s, np.float32) for s in _SCATTERS}

    def log_score(choice: tuple[float, float]) -> float:
        belief = beliefs[choice[0]]
        density = np.einsum("ij,ij->i", belief, scattered[choice[1]]) * belief.shape[1]
        return np.log(density + _MISLABELLED).sum(dtype=float)

    temperature, scatter = max(product(beliefs, scattered), key=log_score)
    raw = Calibration(temperature=temperature, scatter=scatter, levels=(COVERAGE,) * 3)
    levels = _levels(raw, COVERAGE, *usual)
    # Draws that follow each other closely share their errors, and need a level of their own.
    logs, truth, design = _trials(subjects, lambda whole: [_pairs(whole, neighbours=True)])
    if np.count_nonzero(design == BUNCHED) >= _LEAST_TRIALS:
        levels[BUNCHED] = _levels(raw, COVERAGE, logs, truth, design)[BUNCHED]
    if studies:
        levels = np.maximum(levels, _levels(raw, _NEW_STUDY_COVERAGE, *_trials(studies, _usual)))
    return raw.model_copy(update={"levels": tuple(np.clip(levels, *_LEVELS).tolist())})


def _levels(
    calibration: Calibration,
    coverage: float,
    logs: np.ndarray,
    truth: np.ndarray,
    design: np.ndarray,
) -> np.ndarray:
    """For each design: the mass that an arc needed to reach the truth often enough."""
    phase, mass = arcs(calibration.posterior(logs))
    step = np.minimum(circular.distance(phase, truth, 1.0) / RADII[1], len(RADII) - 1 - 1e-9)
    low, high = (mass[np.arange(len(mass)), step.astype(int) + side] for side in (0, 1))
    needed = low + (high - low) * (step % 1)
    groups = [needed[design == one] for one in range(4)]
    groups[BUNCHED] = groups[BUNCHED if len(groups[BUNCHED]) >= _LEAST_TRIALS else 1]
    return np.array(
        [np.quantile(g if len(g) >= _LEAST_TRIALS else needed, coverage) for g in groups]
    )


def _trials(folds: Sequence[Fold], arranged: Callable[[Draws], list[Draws]]) -> list[np.ndarray]:
    """Each sample's log-likelihoods, truth and design, in each arrangement of its fold's draws."""
    parts = []
    for cycle, timed in folds:
        for draws in arranged(timed.draws):
            for rows, logs in log_likelihood(cycle, draws):
                count, lag = rows.shape[1], lags(draws.time[rows])
                truth, design = (timed.phase[rows] - lag).ravel(), designs(lag).repeat(count)
                parts.append((logs.repeat(count, axis=0), truth, design))
    return [*map(np.concatenate, zip(*parts, strict=True))]


def _usual(whole: Draws) -> list[Draws]:
    return [Draws.alone(whole.values, whole.time), _pairs(whole), whole]


def _pairs(draws: Draws, *, neighbours: bool = False) -> Draws:
    """Each series cut into pairs, of ``neighbours`` or at a mix of spacings."""
    order = np.lexsort((np.nansum(draws.values, axis=1), draws.time, draws.group))
    starts = np.cumsum(draws.sizes) - draws.sizes
    group = draws.group[order]
    place = np.arange(len(order)) - starts[group]
    # Folding a series in half pairs its ends, a long way apart, and its middle, close together.
    folded, labels = np.minimum(place, draws.sizes[group] - 1 - place), np.empty(len(order), int)
    labels[order] = starts[group] + (place // 2 if neighbours else folded)
    return Draws.pooled(draws.values, draws.time, labels)
