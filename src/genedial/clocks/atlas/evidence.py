"""Evidence on a phase, and how that of the clock genes joins that of the others."""

from dataclasses import dataclass, replace
from functools import cached_property
from math import log
from typing import Self

import numpy as np

from genedial.clocks.atlas.priors import AtlasPriors
from genedial.cycle.grid import STEPS, log_sum, tempered
from genedial.cycle.misfit import Misfit


@dataclass(frozen=True)
class Evidence:
    """Log-likelihoods: ``running`` and ``stopped`` at each amplitude and phase."""

    priors: AtlasPriors
    running: np.ndarray
    stopped: np.ndarray
    flat: float
    incoherent: float = -np.inf

    @classmethod
    def none(cls, priors: AtlasPriors) -> Self:
        level = np.zeros((len(priors.amplitudes), STEPS))
        return cls(priors, level, level, 0.0, 0.0)

    @classmethod
    def of(
        cls, priors: AtlasPriors, mean: Misfit, changes: Misfit | None = None, share: float = 1.0
    ) -> Self:
        """From the misfit of a series' mean, and a ``share`` of that of its draws' changes."""
        running, flat = _student(priors, mean, 1.0)
        moving, still = _student(priors, changes, share) if changes else (np.zeros(1), 0.0)
        return cls(priors, running + moving, running + still, flat + still)

    @cached_property
    def phases(self) -> np.ndarray:
        """``running`` at any amplitude."""
        return _over_amplitudes(self.priors, self.running)

    @cached_property
    def still(self) -> float:
        """All the ways of having no rhythm, with their prior odds."""
        return _still(self.priors, self.flat, self.incoherent, self.stopped)

    @cached_property
    def total(self) -> np.ndarray:
        return np.logaddexp(self.phases, self.still)

    @property
    def against_running(self) -> float:
        """The log odds of having no rhythm."""
        return self.still - _anywhere(self.phases)


def together(clock: Evidence, others: Evidence) -> np.ndarray:
    """The log-likelihood of the tissue's phase."""
    priors, stopped = clock.priors, clock.stopped + others.stopped
    return log_sum(
        _over_amplitudes(priors, clock.running + others.running),
        log(priors.apart) + others.phases + _anywhere(clock.total),
        log(priors.clock_alone) + clock.phases + others.flat,
        np.array(_still(priors, clock.flat + others.flat, clock.incoherent + others.flat, stopped)),
    )


def agreement(clock: Evidence, others: Evidence) -> float:
    """The Bayes factor for the two kinds of gene having one phase, against one each."""
    rest = np.logaddexp(others.phases, log(others.priors.clock_alone) + others.flat)
    beliefs = tempered(np.array([clock.total, rest]))
    return STEPS * beliefs[0] @ beliefs[1]


def _student(priors: AtlasPriors, misfit: Misfit, share: float) -> tuple[np.ndarray, float]:
    """At each amplitude and phase, and with no rhythm."""
    size = np.array(priors.amplitudes)[:, None]
    scaled = replace(misfit, cross=size * misfit.cross, energy=size**2 * misfit.energy)
    return scaled.student(priors.tails, 1.0, share), misfit.student(priors.tails, 0, share).item()


def _still(priors: AtlasPriors, flat: float, incoherent: float, stopped: np.ndarray) -> float:
    somewhere = log(priors.stopped) + _anywhere(_over_amplitudes(priors, stopped))
    ways = [log(priors.flat) + flat, log(priors.incoherent) + incoherent, somewhere]
    return np.logaddexp.reduce(ways)


def _over_amplitudes(priors: AtlasPriors, logs: np.ndarray) -> np.ndarray:
    top = logs.max()
    return top + np.log(np.array(priors.amplitude_prior) @ np.exp(logs - top) + 1e-300)


def _anywhere(logs: np.ndarray) -> float:
    return np.logaddexp.reduce(logs) - log(STEPS)
