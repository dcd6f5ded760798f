"""Dial's estimator."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Annotated, ClassVar

import numpy as np
from pydantic import BeforeValidator, Field

from genedial.clocks.dial.calibration import calibrate, hold_out
from genedial.clocks.dial.model import DialModel
from genedial.clocks.dial.panel import Recipe
from genedial.clocks.dial.reference import Reference
from genedial.clocks.estimator import Clock
from genedial.clocks.model import ONE_STUDY, Card, Model
from genedial.clocks.training_set import Training
from genedial.cycle.fitting import TimedDraws, fit_cycle
from genedial.errors import InputError, listing
from genedial.stats.holdout import selection_frequency

_CANDIDATES = 48
_SUBJECT_FOLDS, _STUDY_FOLDS = 5, 10


def _listed(genes: object) -> object:
    return genes.replace(",", " ").split() if isinstance(genes, str) else genes


Genes = Annotated[list[str] | None, BeforeValidator(_listed)]


@dataclass(kw_only=True)
class Dial(Clock):
    """Phase with a calibrated interval, from one draw or any number at any spacing.

    Parameters
    ----------
    panel_size
        How many genes to keep, as for qPCR or NanoString. They are chosen for what they tell
        together. By default the panel is the 48 genes with the clearest rhythms.
    harmonics
        How many harmonics each gene's curve has, if the sampling times can show that many.
    include, omit
        Genes that must be in the panel, and genes that must not.
    min_level
        The least mean log2 expression of a gene that is chosen.
    housekeepers
        How many steady, well expressed genes to add to the panel.
    resamples
        Choose the panel again in this many random halves of the subjects, and record how often
        each gene is chosen.

    Examples
    --------
    >>> data = genedial.simulate(subjects=6, genes=40).to_dataset()
    >>> clock = genedial.clocks.Dial(panel_size=5, include=["Per2"]).fit(data)
    >>> clock.model_.genes[0], clock.score(data) > 0.8
    ('Per2', True)
    """

    model_type: ClassVar[type[Model]] = DialModel

    panel_size: Annotated[int, Field(ge=3, le=500)] | None = None
    harmonics: Annotated[int, Field(ge=1, le=6)] = 2
    include: Genes = None
    omit: Genes = None
    min_level: float | None = None
    housekeepers: Annotated[int, Field(ge=0, le=20)] = 0
    resamples: Annotated[int, Field(ge=0, le=10_000)] = 0

    def _usable(self, training: Training) -> Training:
        return training

    def _fit(self, training: Training) -> DialModel:
        timed = TimedDraws.of(training.data, training.phase, self.period)
        recipe, names = self._recipe(training, timed.phase), training.data.genes
        genes, cycle = recipe.fit(timed, np.arange(len(timed.phase)))
        units, running = training.units(), {"rng": self.rng, "jobs": self.jobs}
        subjects = hold_out(timed, recipe.fit, units, _SUBJECT_FOLDS, **running)
        studies = hold_out(timed, recipe.fit, timed.study, _STUDY_FOLDS, **running)
        chosen = partial(_chosen, recipe, timed)
        return DialModel(
            genes=tuple(names[genes]),
            housekeepers=tuple(names[genes[len(genes) - self.housekeepers :]]),
            frequency=selection_frequency(chosen, units, names, self.resamples, **running),
            reference=Reference.of(cycle, training),
            calibration=calibrate(subjects, studies),
            card=Card(limits=() if studies else (ONE_STUDY,)),
        )

    def _recipe(self, training: Training, phase: np.ndarray) -> Recipe:
        include, lacking = _columns(training, self.include)
        omit, _ = _columns(training, self.omit)
        if lacking:
            raise InputError(f"These genes to include are not in the data: {listing(lacking)}.")
        if both := set(include) & set(omit):
            raise InputError(f"Both included and omitted: {listing(training.data.genes[[*both]])}.")
        if self.panel_size and len(include) > self.panel_size:
            raise InputError(f"{len(include)} genes to include exceed the panel_size.")
        candidates = max(_CANDIDATES, self.panel_size or 0)
        rules = include, omit, self.min_level, self.housekeepers
        return Recipe(_visible(self.harmonics, phase), candidates, self.panel_size, *rules)


def _columns(training: Training, genes: list[str] | None) -> tuple[list[int], list[str]]:
    """Where these genes are, however they are spelled, and those that have no values."""
    if not genes:
        return [], []
    values, found = training.data.panel(genes)
    lacking = [gene for gene, own in zip(genes, values.T, strict=True) if np.isnan(own).all()]
    return list(dict.fromkeys(column for own in found.columns for column in own)), lacking


def _chosen(recipe: Recipe, timed: TimedDraws, half: np.ndarray, seed: int) -> np.ndarray:
    try:
        return recipe.fit(timed, np.flatnonzero(half))[0]
    except InputError:
        raise InputError("There are too few samples to choose a panel from half of them.") from None


def healthy_reference(training: Training, panel: Sequence[str]) -> Reference:
    """A reference for ``check`` on another method's panel."""
    timed = TimedDraws.of(training.data, training.phase, training.period)
    cycle = fit_cycle(timed.keep(training.columns(panel)), _visible(Dial.harmonics, timed.phase))
    return Reference.of(cycle, training)


def _visible(harmonics: int, phase: np.ndarray) -> int:
    """No more harmonics than the distinct sampling times, an hour or so apart, can fix."""
    times = len(np.unique(np.rint(phase * 24) % 24))
    return max(1, min(harmonics, (times - 1) // 2))
