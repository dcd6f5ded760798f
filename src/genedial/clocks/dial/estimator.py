"""Dial's estimator."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, ClassVar

import numpy as np
from pydantic import Field

from genedial.clocks.dial.calibration import calibrate
from genedial.clocks.dial.folds import Recipe, hold_out
from genedial.clocks.dial.model import DialModel
from genedial.clocks.dial.reference import Reference
from genedial.clocks.estimator import Clock
from genedial.clocks.model import Card, Model
from genedial.clocks.training_set import Training
from genedial.cycle.fitting import TimedDraws, fit_cycle

_CANDIDATES = 48
_ONE_STUDY = "Calibrated on one study, so its intervals can be too narrow on another."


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
        timed = TimedDraws.of(training.data, training.phase, self.period)
        candidates = max(_CANDIDATES, self.panel_size or 0)
        recipe = Recipe(_visible(self.harmonics, timed.phase), candidates, self.panel_size)
        genes, cycle = recipe.fit(timed, np.arange(len(timed.phase)))
        held = hold_out(timed, recipe, rng=self.rng, jobs=self.jobs)
        return DialModel(
            genes=tuple(training.data.genes[genes]),
            reference=Reference.of(cycle, held, training, self.period),
            calibration=calibrate(held),
            card=Card(limits=() if held.studies else (_ONE_STUDY,)),
        )


def healthy_reference(clock: Clock, training: Training, panel: Sequence[str]) -> Reference:
    """A reference for ``check`` on another method's panel.

    Each fold chooses as many genes for itself, so that held-out scores owe nothing to that panel.
    """
    timed = TimedDraws.of(training.data, training.phase, clock.period)
    recipe = Recipe(_visible(Dial.harmonics, timed.phase), len(panel))
    cycle = fit_cycle(timed.keep(training.columns(panel)), recipe.harmonics)
    held = hold_out(timed, recipe, rng=clock.rng, jobs=clock.jobs)
    return Reference.of(cycle, held, training, clock.period)


def _visible(harmonics: int, phase: np.ndarray) -> int:
    """No more harmonics than the distinct sampling times, an hour or so apart, can fix."""
    times = len(np.unique(np.rint(phase * 24) % 24))
    return max(1, min(harmonics, (times - 1) // 2))
