"""The healthy reference that a model carries for ``check``."""

from typing import Annotated, Self

import numpy as np
from pydantic import Field, model_validator

from genedial import circular
from genedial.clocks.dial.folds import HeldOut
from genedial.clocks.dial.scores import score
from genedial.clocks.model import Model
from genedial.clocks.training_set import Training
from genedial.cycle.curves import Cycle
from genedial.record import Array, Record, Shape

_LEAST_GENES = 5
_MOST_SCORES = 500


class Reference(Record):
    """A healthy cycle, and how badly it explained healthy samples that it had not seen.

    Attributes
    ----------
    lead, lead_sd
        The mean and SD of phase less draw time in training, as fractions of the cycle.
    across_studies
        Whether whole studies were held out. If not, subjects of one study were.
    timed, untimed, free
        Quantiles of the held-out samples' scores of each kind; see ``Scores``.
    """

    cycle: Cycle
    lead: float
    lead_sd: Annotated[float, Field(ge=0, le=1)]
    across_studies: bool
    timed: Annotated[Array, Shape("scores")]
    untimed: Annotated[Array, Shape("scores")]
    free: Annotated[Array, Shape("scores")]

    @classmethod
    def of(cls, cycle: Cycle, held: HeldOut, training: Training, period: float) -> Self:
        ahead = (training.phase - training.data.time) / period
        ahead = ahead[~np.isnan(ahead)] if np.isfinite(ahead).any() else np.zeros(1)
        lead = circular.mean(ahead, 1.0)
        across = bool(held.studies)
        parts = []
        for fold in held.studies or held.subjects:
            draws, spread = fold.timed.draws, fold.cycle.spread(new_platform=across)
            found = score(fold.cycle, spread, draws.values, draws.time + lead)
            parts.append(np.stack([found.timed, found.untimed, found.free]))
        if not across:
            parts = [np.hstack(parts)]
        # Each study counts alike, however many samples it has.
        count = min(_MOST_SCORES, sum(part.shape[1] for part in parts)) // len(parts)
        steps = np.linspace(0, 1, count)
        timed, untimed, free = np.sort(np.vstack([np.quantile(p, steps, axis=1) for p in parts]).T)
        return cls(
            cycle=Cycle(**dict(cycle)),
            lead=lead,
            lead_sd=np.sqrt(np.mean(circular.distance(ahead, lead, 1.0) ** 2)),
            across_studies=across,
            timed=timed,
            untimed=untimed,
            free=free,
        )


class Checkable(Model):
    """A model that ``check`` can use."""

    reference: Reference

    @model_validator(mode="after")
    def _check_reference(self) -> Self:
        if len(self.reference.cycle.level) != len(self.genes) or len(self.reference.timed) < 2:
            raise ValueError("reference has the wrong shape")
        return self

    def has_enough(self, values: np.ndarray) -> np.ndarray:
        """Which rows have enough of the panel to tell a clock from noise."""
        return np.count_nonzero(~np.isnan(values), axis=1) >= min(_LEAST_GENES, len(self.genes))
