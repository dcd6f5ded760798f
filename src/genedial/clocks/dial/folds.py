"""Cycles fitted with some subjects or studies held out, to learn how the model does on new ones."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from genedial import parallel
from genedial.clocks.dial.panel import Recipe
from genedial.cycle.curves import Cycle
from genedial.cycle.fitting import TimedDraws
from genedial.errors import InputError
from genedial.stats.holdout import grouped_folds, held_out_units

_SUBJECT_FOLDS = 5
_STUDY_FOLDS = 10
_MOST_HELD_OUT = 1000


@dataclass(frozen=True)
class Fold:
    """Held-out samples, on the panel of a cycle that never saw them."""

    cycle: Cycle
    timed: TimedDraws


@dataclass(frozen=True)
class HeldOut:
    """Folds of subjects, and folds of studies where there are several."""

    subjects: list[Fold]
    studies: list[Fold]


def hold_out(timed: TimedDraws, recipe: Recipe, *, rng: parallel.Rng, jobs: int) -> HeldOut:
    """Repeat the whole recipe, gene choice too, without each fold in turn."""
    subject = held_out_units(timed.subject, timed.draws.values, timed.phase)
    by_subject = grouped_folds(subject, _SUBJECT_FOLDS, rng)
    by_study = grouped_folds(timed.study, _STUDY_FOLDS, rng) if np.ptp(timed.study) else []
    task = partial(_fold, timed, recipe)
    folds = parallel.run(task, by_subject + by_study, jobs=jobs, label="Calibrating")
    held = HeldOut(
        [fold for fold in folds[: len(by_subject)] if fold],
        [fold for fold in folds[len(by_subject) :] if fold],
    )
    if not held.subjects:
        raise InputError("There are too few samples to hold some out and calibrate on them.")
    return held


def _fold(timed: TimedDraws, recipe: Recipe, held: np.ndarray) -> Fold | None:
    try:
        genes, cycle = recipe.fit(timed, np.flatnonzero(~held))
    except InputError:  # too little is left without this fold
        return None
    rows = np.flatnonzero(held)
    rows = rows[np.argsort(timed.draws.group[rows], kind="stable")[:_MOST_HELD_OUT]]
    test = timed.keep(genes).take(rows)
    enough = (~np.isnan(test.draws.values)).sum(axis=1) >= 3
    return Fold(cycle, test.take(enough)) if enough.any() else None
