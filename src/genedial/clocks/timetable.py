"""The molecular timetable: which genes are up says what time it is."""

from dataclasses import dataclass
from typing import Annotated, Self

import numpy as np
from pydantic import Field, model_validator

from genedial import circular
from genedial.clocks.estimator import Clock
from genedial.clocks.screening import LEAST_GENES, require_rhythm
from genedial.clocks.training_set import Training
from genedial.clocks.weighted import WeightedModel
from genedial.cycle.draws import Draws
from genedial.errors import InputError
from genedial.record import Array, Shape
from genedial.stats.harmonic import least_squares, normal_equations


class TimetableModel(WeightedModel):
    """A fitted timetable: each gene's ``peak``, mean (``level``) and SD (``spread``), in log2."""

    method = "timetable"

    level: Annotated[Array, Shape("genes")]
    spread: Annotated[Array, Shape("genes")]

    @model_validator(mode="after")
    def _check_spread(self) -> Self:
        if (self.spread < 1e-12).any():
            raise ValueError("spread must be positive")
        return self

    def _importance(self) -> np.ndarray:
        return np.ones(len(self.genes))

    def _read(self, draws: Draws) -> tuple[np.ndarray, np.ndarray]:
        # The cosine that correlates best with the sample is its regression on (cos, sin) of the
        # peaks, so no grid of times is needed.
        z = (draws.values - self.level) / self.spread
        terms = np.column_stack([np.ones(len(self.peak)), circular.to_unit(self.peak, self.period)])
        point, used = least_squares(terms, z.T)[1:].T, ~np.isnan(z)
        phase = np.where(np.hypot(*point.T) > 1e-6, circular.from_unit(point, self.period), np.nan)
        solvable = np.linalg.det(normal_equations(terms, z.T)[0]) > 1e-8  # three peaks or more
        return phase, used & solvable[:, None]


@dataclass(kw_only=True)
class Timetable(Clock):
    """Tell the time from one sample, by the cosine that best matches its standardised genes.

    Parameters
    ----------
    panel_size
        The most genes to use: those that a cosine fits best, within a false discovery rate of 5%.

    References
    ----------
    Ueda et al. (2004).

    Examples
    --------
    >>> data = genedial.simulate(subjects=8, genes=19).to_dataset()
    >>> genedial.clocks.Timetable().fit(data).score(data) > 0.8
    True
    """

    model_type = TimetableModel

    panel_size: Annotated[int, Field(ge=LEAST_GENES)] = 50

    def _fit(self, training: Training) -> TimetableModel:
        waves = training.waves(training.data.values)
        rhythmic = require_rhythm(waves)
        if rhythmic < LEAST_GENES:
            raise InputError(
                f"A timetable needs {LEAST_GENES} or more rhythmic genes, not {rhythmic}."
            )
        panel = np.argsort(-waves.explained)[: min(self.panel_size, rhythmic)]
        return TimetableModel(
            genes=tuple(training.data.genes[panel]),
            peak=waves.peak[panel],
            level=waves.level[panel],
            spread=waves.spread[panel],
        )
