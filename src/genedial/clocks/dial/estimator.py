"""Dial's estimator."""

from dataclasses import dataclass
from typing import Annotated, ClassVar

import numpy as np
from pydantic import Field

from genedial.clocks.dial.calibration import calibrate
from genedial.clocks.dial.fitting import Course
from genedial.clocks.dial.folds import HeldOut, Recipe, hold_out
from genedial.clocks.dial.model import DialModel
from genedial.clocks.dial.reference import Reference
from genedial.clocks.estimator import Clock, Training
from genedial.clocks.folds import subject_codes
from genedial.clocks.model import Model

_CANDIDATES = 48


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
    """

    model_type: ClassVar[type[Model]] = DialModel

    panel_size: Annotated[int, Field(ge=3, le=500)] | None = None
    harmonics: Annotated[int, Field(ge=1, le=6)] = 2

    def _fit(self, training: Training) -> DialModel:
        recipe = Recipe(
            _visible(self.harmonics, training.phase / self.period),
            max(_CANDIDATES, self.panel_size or 0),
            self.panel_size,
        )
        genes, reference, held = _learn(self, training, recipe)
        return DialModel(
            genes=tuple(training.data.genes[genes]),
            reference=reference,
            calibration=calibrate(held),
        )


def healthy_reference(clock: Clock, panel: Training) -> tuple[np.ndarray, Reference]:
    """A reference for ``check`` on another method's panel, and the order of genes that it has."""
    recipe = Recipe(_visible(Dial.harmonics, panel.phase / clock.period), len(panel.data.genes))
    return _learn(clock, panel, recipe)[:2]


def _learn(
    clock: Clock, training: Training, recipe: Recipe
) -> tuple[np.ndarray, Reference, HeldOut]:
    course = Course.of(training, clock.period)
    genes, cycle = recipe.fit(course)
    held = hold_out(course, subject_codes(training.data), recipe, rng=clock.rng, jobs=clock.jobs)
    return genes, Reference.of(cycle, held, training, clock.period), held


def _visible(harmonics: int, phase: np.ndarray) -> int:
    """No more harmonics than the distinct sampling times, an hour or so apart, can fix."""
    times = len(np.unique(np.rint(phase * 24) % 24))
    return max(1, min(harmonics, (times - 1) // 2))
