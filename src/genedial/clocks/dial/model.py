"""The fitted dial model."""

from dataclasses import replace
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from genedial import circular
from genedial.clocks.dial.calibration import adapted_parts
from genedial.clocks.dial.cohort import blended, checked
from genedial.clocks.dial.reference import Checkable
from genedial.clocks.draws import MOST_BUNCHED, PhaseEstimate, statuses
from genedial.clocks.model import Frequency, with_frequency
from genedial.cycle.cohort import TOO_FEW, WIDEST_GAP, fit_cohort, widest_gap
from genedial.cycle.cohort.phases import span
from genedial.cycle.curves import Cycle
from genedial.cycle.draws import Draws
from genedial.cycle.fitting import TimedDraws
from genedial.cycle.grid import GRID, grid_basis, von_mises
from genedial.cycle.likelihood import Blocks, lags, log_likelihood
from genedial.cycle.posterior import Calibration, arcs, radius
from genedial.errors import InputError

_FEW_GENES, _NO_SIGN = "too few of the panel's genes", "no sign of the time of day"
_LEAST_TO_ADAPT = 3
_VAGUE = 0.05  # a posterior with a shorter mean resultant has the whole day as its arc
_FLAT = 0.001  # and below this it has no phase


class DialModel(Checkable):
    """A cycle, with the calibration of its posterior.

    Attributes
    ----------
    housekeepers
        The genes that are in the panel for being steady.
    """

    method: ClassVar[str] = "dial"
    pools: ClassVar[bool] = True

    calibration: Calibration
    housekeepers: tuple[str, ...] = ()
    frequency: Frequency

    def estimate(
        self,
        draws: Draws,
        posteriors: Blocks | None = None,
        *,
        clock_prior: bool = False,
        also: np.ndarray | bool = False,
    ) -> PhaseEstimate:
        """Each draw's phase, with a 90% arc. Only the intervals between draws are used.

        An atlas gives its own ``posteriors``, and the rows to read ``also``, with few clock genes.
        """
        if posteriors is None:
            turns = replace(draws, time=draws.time / self.period)
            logs = log_likelihood(self.reference.cycle, turns)
            posteriors = ((rows, self.calibration.posterior(own)) for rows, own in logs)
        phase, half, length = np.zeros((3, len(draws)))
        for rows, posterior in posteriors:
            time = draws.time[rows] / self.period
            if clock_prior:
                posterior = posterior * self._clock_prior(time.min(axis=1))
                posterior /= posterior.sum(axis=1, keepdims=True)
            first, mass = arcs(posterior)
            phase[rows] = first[:, None] + (lag := lags(time))
            half[rows] = radius(mass, self.calibration.level(lag))[:, None]
            length[rows] = np.hypot(*(posterior @ grid_basis(1).T).T)[:, None]
        few = ~(self.has_enough(draws.values) | also)
        reasons = {_FEW_GENES: few, _NO_SIGN: length < _FLAT}
        lower, upper = (circular.wrap(phase + side * half, 1.0) for side in (-1, 1))
        lower[length < _VAGUE], upper[length < _VAGUE] = 0, 1
        lower[few] = upper[few] = np.nan
        return PhaseEstimate(
            circular.wrap(phase * self.period, self.period),
            statuses(len(draws), reasons),
            {"lower": lower * self.period, "upper": upper * self.period},
        )

    def _clock_prior(self, time: np.ndarray) -> np.ndarray:
        priors = self.reference.cycle.priors
        sd = max(self.reference.lead_sd, priors.time_sd)
        prior = von_mises(np.nan_to_num(time) + self.reference.lead, sd)
        prior[np.isnan(time)] = 0
        return (1 - priors.off_schedule) * prior + priors.off_schedule / len(GRID)

    def estimate_cohort(
        self, draws: Draws, *, clock_prior: bool, alone: PhaseEstimate | None = None
    ) -> tuple[PhaseEstimate, str]:
        """``estimate`` from one study's draws together, and the end of "The study …".

        ``alone`` is a better reading of the same draws without the cohort, such as an atlas's.
        The times of the draws serve only to tell whether the cohort goes round the day.
        """
        alone = alone or self.estimate(draws, clock_prior=clock_prior)
        known = draws.time[~np.isnan(draws.time)]
        if 2 * len(known) > len(draws) and circular.resultant(known, self.period) > MOST_BUNCHED:
            return alone, "was read one sample at a time, since its times do not go round the cycle"
        by_clock = len(known) == len(draws) and widest_gap(known / self.period) < WIDEST_GAP
        fit = fit_cohort(self.reference.cycle, draws.values, goes_round=by_clock)
        if fit is None:
            return alone, f"was read one sample at a time, since {TOO_FEW}"
        fit, turn = checked(fit, alone, self.period)
        found = alone
        if fit.coverage == "round":
            moved = self.for_cohort(fit.cycle.turned(-turn))
            found = moved.estimate(draws, clock_prior=clock_prior)
        width = span(alone.phase, alone.columns["lower"], alone.columns["upper"], self.period)
        return blended(found, alone, fit.margin, self.period), fit.outcome(width, self.period)

    def for_cohort(self, cycle: Cycle) -> "DialModel":
        """With a cohort's own cycle, and arcs that allow for a shift that all its samples share."""
        # A model of one study has that study's shift in it too.
        shifts = 1 if len(self.card.studies) > 1 else 2
        scatter = np.sqrt(self.calibration.scatter**2 + shifts * cycle.priors.time_sd**2)
        calibration = Calibration(temperature=1, scatter=min(scatter, 1), levels=(0.9, 0.9, 0.9))
        return self.model_copy(update={"calibration": calibration}).referring(cycle=cycle)

    def referring(self, **changes: Any) -> "DialModel":
        """With these changes to its reference."""
        return self.model_copy(update={"reference": self.reference.model_copy(update=changes)})

    def adapted(self, draws: Draws, phase: np.ndarray) -> "DialModel":
        """This model moved onto the platform of some draws, grouped by subject, of known hours.

        Genes that the draws lack leave the panel, since their levels there are unknown.
        """
        rows = self.has_enough(draws.values)
        if rows.sum() < _LEAST_TO_ADAPT:
            raise InputError("Too few of the timed samples have enough of the model's genes.")
        draws, genes = draws.take(rows), np.flatnonzero(np.isfinite(draws.values[rows]).any(axis=0))
        phase = phase[rows] / self.period
        timed = TimedDraws(replace(draws, time=phase), phase, draws.group, 0 * draws.group)
        cycle, calibration = adapted_parts(self.reference.cycle.keep(genes), timed.keep(genes))
        ahead = (phase - draws.time / self.period)[~np.isnan(draws.time)]
        lead = circular.mean(ahead, 1.0) if len(ahead) else self.reference.lead
        changes = {"genes": tuple(self.genes[gene] for gene in genes), "calibration": calibration}
        return self.model_copy(update=changes).referring(cycle=cycle, lead=lead)

    def to_frame(self) -> pd.DataFrame:
        """The panel: ``weight``, ``peak`` in hours, ``amplitude`` and ``level`` in log2.

        There are ``housekeeper`` and ``frequency`` too, if those were asked for.
        """
        cycle, panel = self.reference.cycle, super().to_frame()
        curves = cycle.at(GRID)
        panel["weight"], panel["peak"] = cycle.shares(), GRID[curves.argmax(axis=0)] * self.period
        panel["amplitude"], panel["level"] = np.ptp(curves, axis=0) / 2, cycle.level
        if self.housekeepers:
            panel["housekeeper"] = panel["gene"].isin(self.housekeepers)
        return with_frequency(panel, self.frequency)
