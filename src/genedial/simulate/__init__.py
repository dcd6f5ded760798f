"""Simulated clocks and cohorts."""

from genedial.simulate.clock import GENES as CLOCK_GENES
from genedial.simulate.cohorts import Cohort, cohort

__all__ = ["CLOCK_GENES", "Cohort", "cohort"]
