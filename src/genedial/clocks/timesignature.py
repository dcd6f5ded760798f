"""TimeSignature: the group elastic net on genes centred within each series."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from pydantic import Field, PositiveFloat, PositiveInt

from genedial import circular
from genedial.clocks.draws import Draws, Estimate, statuses
from genedial.clocks.estimator import Clock, Training
from genedial.clocks.folds import deal, subject_codes
from genedial.clocks.linear import LinearModel


class TimeSignatureModel(LinearModel):
    method = "timesignature"

    alpha: float
    penalty: float

    @property
    def draws_needed(self) -> int:
        return 2

    def estimate(self, draws: Draws) -> Estimate:
        centred = draws.centred()
        point = np.nan_to_num(centred) @ self.coefficients
        reasons = {
            "too few of the model's genes": ~np.isnan(centred) @ self.weights <= 0.5,
            "flat sample": ~point.any(axis=1),
        }
        phase = circular.from_unit(point + self.intercept, self.period)
        return Estimate(phase, statuses(len(draws), reasons))


@dataclass(kw_only=True)
class TimeSignature(Clock):
    model_type = TimeSignatureModel

    alpha: Annotated[float, Field(ge=0.01, le=1)] | None = None
    penalty: PositiveFloat | None = None
    max_genes: PositiveInt | None = None

    def _fit(self, training: Training) -> TimeSignatureModel:
        from genedial.clocks.elastic_net import Problem, tuned_fit

        x = np.nan_to_num(Draws.of(training.data).centred())
        units = subject_codes(training.data)
        fit = tuned_fit(
            Problem(x, circular.to_unit(training.phase, self.period)),
            deal(units if units.any() else np.arange(len(x)), 10, self.rng),
            alpha=self.alpha,
            penalty=self.penalty,
            max_genes=self.max_genes,
            jobs=self.jobs,
        )
        return TimeSignatureModel(
            genes=tuple(training.data.genes[fit.chosen]),
            coefficients=fit.coefficients[fit.chosen],
            intercept=fit.intercept,
            spread=x[:, fit.chosen].std(axis=0),
            alpha=fit.alpha,
            penalty=fit.penalty,
        )
