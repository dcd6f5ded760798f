"""The healthy reference that a model carries for ``check``."""

from typing import Annotated, Self

import numpy as np
from pydantic import Field, model_validator

from genedial import circular
from genedial.clocks.model import Model
from genedial.clocks.training_set import Training
from genedial.cycle.curves import Cycle
from genedial.record import Record

_LEAST_GENES = 5


class Reference(Record):
    """A healthy cycle.

    Attributes
    ----------
    lead, lead_sd
        The mean and SD of phase less draw time in training, as fractions of the cycle.
    """

    cycle: Cycle
    lead: float
    lead_sd: Annotated[float, Field(ge=0, le=1)]

    @classmethod
    def of(cls, cycle: Cycle, training: Training) -> Self:
        ahead = (training.phase - training.data.time) / training.period
        ahead = ahead[~np.isnan(ahead)] if np.isfinite(ahead).any() else np.zeros(1)
        lead = circular.mean(ahead, 1.0)
        lead_sd = np.sqrt(np.mean(circular.distance(ahead, lead, 1.0) ** 2))
        return cls(cycle=Cycle(**dict(cycle)), lead=lead, lead_sd=lead_sd)


class Checkable(Model):
    """A model that ``check`` can use."""

    reference: Reference

    @model_validator(mode="after")
    def _check_reference(self) -> Self:
        if len(self.reference.cycle.level) != len(self.genes):
            raise ValueError("reference has the wrong shape")
        return self

    def has_enough(self, values: np.ndarray) -> np.ndarray:
        """Which rows have enough of the panel to tell a clock from noise."""
        return np.count_nonzero(~np.isnan(values), axis=1) >= min(_LEAST_GENES, len(self.genes))
