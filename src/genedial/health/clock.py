"""One set of samples, measured as one clock."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from genedial.health.amplitude import Amplitude, from_covariance, from_times
from genedial.health.panel import LEAST_SAMPLES, ClockGenes
from genedial.health.ring import Ring, fit_ring
from genedial.health.still import standing_still


@dataclass(frozen=True)
class GroupClock:
    """A group's ring, and its amplitude without the samples that are ``odd``."""

    panel: ClockGenes
    ring: Ring
    odd: np.ndarray
    seed: int

    @classmethod
    def of(cls, panel: ClockGenes, seed: int, *, use_times: bool = True) -> Self:
        """Times that do not go round the day cannot show an offset, so the ring ignores them."""
        offset = np.nan
        if use_times and panel.round_the_day:
            offset = from_times(panel, np.random.default_rng(seed)).offset[0]
        ring = fit_ring(panel, offset)
        odd = ring.outliers(panel)
        return cls(panel, ring, odd & ((~odd).sum() >= LEAST_SAMPLES), seed)

    @cached_property
    def usual(self) -> ClockGenes:
        return self.panel.take(~self.odd)

    @cached_property
    def strength(self) -> float:
        return self.panel.strength_of(self.usual.rows)

    @cached_property
    def still(self) -> np.ndarray:
        return standing_still(self.panel, self.ring)

    @cached_property
    def covariance(self) -> Amplitude:
        return from_covariance(self.usual, np.random.default_rng(self.seed))

    @cached_property
    def amplitude(self) -> Amplitude:
        """From the times if they go round the day, and else from the covariance."""
        if not self.usual.round_the_day:
            return self.covariance
        return from_times(self.usual, np.random.default_rng(self.seed))
