"""A fitted TimeTeller model."""

from typing import Annotated, Literal, Self

import numpy as np
import pandas as pd
from pydantic import Field, model_validator

from genedial.clocks.dial.reference import Checkable
from genedial.clocks.draws import PhaseEstimate, statuses
from genedial.clocks.timeteller.curves import Curves
from genedial.clocks.timeteller.gaussians import Gaussians
from genedial.cycle.draws import Draws
from genedial.record import Array, Shape

Normalise = Literal["sample", "series"]
Floor = Annotated[float, Field(ge=-1000, le=0)]

MISSING = "panel gene missing: retrain on the genes present"
NO_VARIATION = "panel does not vary"
FLAT = "flat likelihood: fits no time of the training cycle"
_COLUMNS = ("phase", "theta", "max_loglik", "second_phase", "second_loglik")
_LEAST_PRESENT = 0.75  # of a series' draws, for a gene's mean to stand for the whole day
_BLOCK = 1024  # rows whose curves are held at once


class TimeTellerModel(Checkable):
    """The healthy cycle of a panel, from which one sample gets a phase and Θ.

    Attributes
    ----------
    normalise, floor
        As in ``TimeTeller``.
    peaks
        When each gene's cosinor peaks in the training data, in hours.
    theta_threshold
        The Θ that 95% of held-out training samples stay within; None if too few were held out.
    """

    method = "timeteller"

    normalise: Normalise
    floor: Floor
    cycle: Gaussians
    peaks: Annotated[Array, Shape("genes")]
    theta_threshold: Annotated[float, Field(ge=0, le=1)] | None = None

    @model_validator(mode="after")
    def _check_panel(self) -> Self:
        if self.cycle.projections.shape[1] != len(self.genes):
            raise ValueError("the projections do not match the genes")
        return self

    @property
    def draws_needed(self) -> int | None:
        return 1 if self.normalise == "sample" else None

    def curves(self, draws: Draws) -> Curves:
        """The log-likelihood curve of each row of some draws of the model's panel."""
        return self._curves(standardise(draws, self.normalise))

    def _curves(self, standardised: np.ndarray) -> Curves:
        return Curves(self.cycle.loglik(standardised, self.floor), self.period)

    def estimate(self, draws: Draws) -> PhaseEstimate:
        """Phase, with ``theta``, ``max_loglik``, ``second_phase`` and ``second_loglik``."""
        standardised = standardise(draws, self.normalise)
        columns = {name: np.empty(len(draws)) for name in _COLUMNS}
        for start in range(0, len(draws), _BLOCK):
            block = slice(start, start + _BLOCK)
            curves = self._curves(standardised[block])
            found = (curves.phase, curves.theta, curves.height, *curves.second_peak())
            for column, values in zip(columns.values(), found, strict=True):
                column[block] = values
        phase = columns.pop("phase")
        unscored, lacking = np.isnan(columns["theta"]), np.isnan(draws.values).any(axis=1)
        if self.normalise == "series":
            lacking = unscored & np.isin(draws.group, draws.group[lacking])
        reasons = {MISSING: lacking, NO_VARIATION: unscored, FLAT: np.isnan(phase)}
        return PhaseEstimate(phase, statuses(len(draws), reasons), columns)

    def to_frame(self) -> pd.DataFrame:
        """``gene weight peak``; a gene's weight is its share of the mean's movement in the day."""
        moving = self.cycle.means - self.cycle.means.mean(axis=0)
        weight = np.square(self.cycle.projections @ moving[..., None]).sum(axis=(0, 1, 3))
        return super().to_frame().assign(weight=weight / weight.sum(), peak=self.peaks)


def standardise(draws: Draws, within: Normalise) -> np.ndarray:
    """Mean 0 and SD 1 across a sample's genes, or across a gene's draws; NaN if there is no SD."""
    if within == "sample":
        centred = draws.values - draws.values.mean(axis=1, keepdims=True, dtype=float)
        variance = np.vecdot(centred, centred)[:, None] / (centred.shape[1] - 1)
    else:
        centred = draws.centred()
        counts = draws.sums(np.isfinite(centred).astype(np.int32))
        squares = draws.sums(np.nan_to_num(centred) ** 2)
        squares[counts < _LEAST_PRESENT * draws.sizes[:, None]] = np.nan
        variance = (squares / np.maximum(counts - 1, 1))[draws.group]
    centred /= np.sqrt(np.where(variance > 1e-18, variance, np.nan))
    return centred
