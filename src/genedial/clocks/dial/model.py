"""The fitted dial model."""

from dataclasses import replace
from typing import ClassVar

import numpy as np
import pandas as pd

from genedial import circular
from genedial.clocks.dial.adaptation import adapt
from genedial.clocks.dial.cycle import GRID, TIME_SD
from genedial.clocks.dial.likelihood import lags, log_likelihood
from genedial.clocks.dial.posterior import Calibration, arcs, bell, radius
from genedial.clocks.dial.reference import Checkable
from genedial.clocks.draws import Draws, Estimate, statuses

_LEAST_COHORT = 8
_MOST_BUNCHED = 0.5
_VAGUE = 0.05  # a posterior with a shorter mean resultant has the whole day as its arc
_FLAT = 0.001  # and below this it has no phase
_OFF_SCHEDULE = 0.05  # the clock prior's allowance for night workers and travellers


class DialModel(Checkable):
    """A cycle, with the calibration of its posterior."""

    method: ClassVar[str] = "dial"

    calibration: Calibration

    def estimate(self, draws: Draws) -> Estimate:
        """Each draw's phase, with a 90% arc. Only the intervals between draws are used."""
        return self._estimate(draws, clock_prior=False)

    def estimate_with_clock(self, draws: Draws) -> Estimate:
        return self._estimate(draws, clock_prior=True)

    def _estimate(self, draws: Draws, *, clock_prior: bool) -> Estimate:
        few = ~self.has_enough(draws.values)
        phase, half, length = np.zeros((3, len(draws)))
        cycles = replace(draws, time=draws.time / self.period)
        for rows, logs in log_likelihood(self.reference.cycle, cycles):
            time = cycles.time[rows]
            posterior = self.calibration.posterior(logs)
            if clock_prior:
                posterior *= self._clock_prior(time.min(axis=1))
                posterior /= posterior.sum(axis=1, keepdims=True)
            first, mass = arcs(posterior)
            phase[rows] = first[:, None] + lags(time)
            half[rows] = radius(mass, self.calibration.level(rows.shape[1]))[:, None]
            length[rows] = np.hypot(*(posterior @ circular.to_unit(GRID, 1.0)).T)[:, None]
        reasons = {
            "too few of the panel's genes": few,
            "no sign of the time of day": length < _FLAT,
        }
        lower, upper = (circular.wrap(phase + side * half, 1.0) for side in (-1, 1))
        lower[length < _VAGUE], upper[length < _VAGUE] = 0, 1
        lower[few] = upper[few] = np.nan
        return Estimate(
            circular.wrap(phase * self.period, self.period),
            statuses(len(draws), reasons),
            {"lower": lower * self.period, "upper": upper * self.period},
        )

    def _clock_prior(self, time: np.ndarray) -> np.ndarray:
        sd = max(self.reference.lead_sd, TIME_SD)
        prior = bell(np.nan_to_num(time) + self.reference.lead, sd)
        prior[np.isnan(time)] = 0
        return (1 - _OFF_SCHEDULE) * prior + _OFF_SCHEDULE / len(GRID)

    def for_cohort(self, draws: Draws) -> "tuple[DialModel, str]":
        """The times of the draws serve only to refuse a cohort that was all taken at one hour."""
        values, time = (
            draws.values[self.has_enough(draws.values)],
            draws.time[~np.isnan(draws.time)],
        )
        if len(values) < _LEAST_COHORT:
            return self, f"was not used as a cohort: it has under {_LEAST_COHORT} usable samples"
        genes = np.flatnonzero(~np.isnan(values).all(axis=0))
        cycle = self.reference.cycle
        fit = adapt(cycle.keep(genes), values[:, genes], np.full(len(values), np.nan))
        by_clock = circular.resultant(time, self.period) if 2 * len(time) > len(draws) else 0
        if max(by_clock, fit.bunching) > _MOST_BUNCHED or not fit.cycles:
            return self, "was not used as a cohort: its samples do not go round the cycle"
        reference = self.reference.model_copy(update={"cycle": cycle.updated(genes, fit.cycle)})
        # A cohort cannot see a shift that all its samples share.
        scatter = np.hypot(self.calibration.scatter, TIME_SD)
        calibration = self.calibration.model_copy(update={"scatter": scatter})
        moved = self.model_copy(update={"reference": reference, "calibration": calibration})
        return moved, "was used as a cohort, so each sample's phase depends on the others"

    def to_frame(self) -> pd.DataFrame:
        """The panel: each gene's ``weight``, ``peak`` in hours and ``amplitude`` in log2."""
        cycle = self.reference.cycle
        curves = cycle.at(GRID)
        return (
            super()
            .to_frame()
            .assign(
                weight=cycle.shares(),
                peak=GRID[curves.argmax(axis=0)] * self.period,
                amplitude=np.ptp(curves, axis=0) / 2,
            )
        )
