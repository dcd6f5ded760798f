"""Evidence on a phase, and how that of the clock genes joins that of the others."""

from dataclasses import dataclass, replace
from functools import cached_property
from math import log
from typing import Self

import numpy as np

from genedial.clocks.atlas.priors import AtlasPriors
from genedial.cycle.grid import STEPS, log_mean, log_sum, tempered
from genedial.cycle.misfit import Misfit


@dataclass(frozen=True)
class Evidence:
    """Log-likelihoods: ``running`` and ``stopped`` are amplitudes × series × phases.

    ``flat`` and ``incoherent`` are columns, with a row per series.
    """

    priors: AtlasPriors
    running: np.ndarray
    stopped: np.ndarray
    flat: np.ndarray
    incoherent: np.ndarray

    @classmethod
    def none(cls, priors: AtlasPriors, series: int) -> Self:
        level = np.zeros((len(priors.amplitudes), series, STEPS))
        return cls(priors, level, level, *np.zeros((2, series, 1)))

    @classmethod
    def of(
        cls, priors: AtlasPriors, mean: Misfit, changes: Misfit | None = None, share: float = 1.0
    ) -> Self:
        """From the misfit of a series' mean, and a ``share`` of that of its draws' changes."""
        running, flat = _student(priors, mean, 1.0)
        moving, still = _student(priors, changes, share) if changes else np.zeros(2)
        return cls(priors, running + moving, running + still, flat + still, flat - np.inf)

    @cached_property
    def phases(self) -> np.ndarray:
        """``running`` at any amplitude."""
        return _over_amplitudes(self.priors, self.running)

    @cached_property
    def still(self) -> np.ndarray:
        """All the ways of having no rhythm, with their prior odds."""
        priors = self.priors
        return log_sum(
            log(priors.flat) + self.flat,
            log(priors.incoherent) + self.incoherent,
            log(priors.stopped) + log_mean(_over_amplitudes(priors, self.stopped)),
        )

    @cached_property
    def total(self) -> np.ndarray:
        return log_sum(self.phases, self.still)

    @property
    def against_running(self) -> np.ndarray:
        """Each series' log odds of having no rhythm."""
        return (self.still - log_mean(self.phases))[:, 0]


def together(clock: Evidence, others: Evidence) -> np.ndarray:
    """The log-likelihood of the tissue's phase."""
    in_step = Evidence(
        priors := clock.priors,
        clock.running + others.running,
        clock.stopped + others.stopped,
        clock.flat + others.flat,
        clock.incoherent + others.flat,
    )
    return log_sum(
        in_step.total,
        log(priors.apart) + others.phases + log_mean(clock.total),
        log(priors.clock_alone) + clock.phases + others.flat,
    )


def agreement(clock: Evidence, others: Evidence) -> np.ndarray:
    """Each series' Bayes factor for the two kinds of gene having one phase, against one each."""
    rest = log_sum(others.phases, log(others.priors.clock_alone) + others.flat)
    return STEPS * (tempered(clock.total) * tempered(rest)).sum(axis=1)


def _student(priors: AtlasPriors, misfit: Misfit, share: float) -> tuple[np.ndarray, np.ndarray]:
    """At each amplitude and phase, and with no rhythm."""
    size = np.array(priors.amplitudes)[:, None, None]
    scaled = replace(misfit, cross=size * misfit.cross, energy=size**2 * misfit.energy)
    return scaled.student(priors.tails, 1.0, share), misfit.student(priors.tails, 0, share)


def _over_amplitudes(priors: AtlasPriors, logs: np.ndarray) -> np.ndarray:
    top = logs.max(axis=0)
    return top + np.log(np.tensordot(priors.amplitude_prior, np.exp(logs - top), 1))
