"""Simulated clocks and cohorts."""

from genedial.callable_package import make_callable
from genedial.simulate.clock import GENES as CLOCK_GENES
from genedial.simulate.cohorts import cohort
from genedial.simulate.result import Cohort

__all__ = ["CLOCK_GENES", "Cohort", "cohort"]
make_callable(__name__, "cohort")
