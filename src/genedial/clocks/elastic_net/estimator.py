"""The settings of the elastic net, and its fit to phases."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

import numpy as np
from pydantic import Field

from genedial import circular
from genedial.clocks.estimator import Clock
from genedial.errors import InputError
from genedial.stats.holdout import grouped_folds

if TYPE_CHECKING:
    from genedial.clocks.elastic_net.solver import Solution

Alpha = Annotated[float, Field(ge=0.01, le=1)]

_ALPHAS = (1.0, 0.5, 0.25)
_FOLDS = 10


@dataclass(kw_only=True)
class ElasticNetClock(Clock):
    """A method that regresses (cos, sin) of the phase on genes with the group elastic net."""

    alpha: Alpha | None = None
    penalty: Annotated[float, Field(ge=1e-6, le=1e6)] | None = None
    max_genes: Annotated[int, Field(ge=2)] | None = None

    def _search(self, x: np.ndarray, phase: np.ndarray, subjects: np.ndarray) -> "Solution | None":
        """The best fit that the settings allow, if they allow one with two genes or more."""
        from genedial.clocks.elastic_net.solver import Problem
        from genedial.clocks.elastic_net.tuning import best_fit

        return best_fit(
            Problem(x, circular.to_unit(phase, self.period)),
            grouped_folds(subjects, _FOLDS, self.rng),
            alphas=[self.alpha] if self.alpha else _ALPHAS,
            penalty=self.penalty,
            max_genes=self.max_genes,
            jobs=self.jobs,
        )

    def _regress(self, x: np.ndarray, phase: np.ndarray, subjects: np.ndarray) -> "Solution":
        """As ``_search``, but finding no fit is an error."""
        if fit := self._search(x, phase, subjects):
            return fit
        size = f"2 to {self.max_genes}" if self.max_genes else "two or more"
        if self.penalty:
            raise InputError(
                f"A penalty of {self.penalty:g} gives no model of {size} genes. "
                "Change it, or leave it out to have it tuned."
            )
        raise InputError(f"No model of {size} genes does better than chance on held-out subjects.")
