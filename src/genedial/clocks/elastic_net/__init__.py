"""The group elastic net with two responses: kernel, solver and tuning. Importing it loads numba."""

from genedial.clocks.elastic_net.solver import Problem, Solution
from genedial.clocks.elastic_net.tuning import tuned_fit

__all__ = ["Problem", "Solution", "tuned_fit"]
