"""One set of samples, measured as one clock."""

from functools import cached_property

import numpy as np

from genedial.health.amplitude import Amplitude, from_covariance, from_times
from genedial.health.panel import LEAST_SAMPLES, ClockGenes
from genedial.health.ring import fit_ring


class GroupClock:
    """A group's ring, and its amplitude in the ``usual`` samples: those that are not ``odd``."""

    def __init__(self, panel: ClockGenes, seed: int, *, use_times: bool = True) -> None:
        # Times that do not go round the day cannot show an offset, so the ring ignores them.
        timed = use_times and panel.round_the_day
        self.panel, self.seed = panel, seed
        self.ring = fit_ring(panel, from_times(panel, seed).offset[0] if timed else np.nan)
        odd = self.ring.outliers(panel)
        self.odd = odd & ((~odd).sum() >= LEAST_SAMPLES)
        self.usual = panel.take(~self.odd)

    @cached_property
    def strength(self) -> float:
        return self.panel.strength_of(self.usual.rows)

    @cached_property
    def covariance(self) -> Amplitude:
        return from_covariance(self.usual, self.seed)

    @cached_property
    def amplitude(self) -> Amplitude:
        """From the times if they go round the day, and else from the covariance."""
        return from_times(self.usual, self.seed) if self.usual.round_the_day else self.covariance
