"""Survival analysis of a score: a research tool, not a diagnostic."""

from genedial.callable_package import make_callable
from genedial.survival.analysis import analyse
from genedial.survival.result import Survival

__all__ = ["Survival", "analyse"]
make_callable(__name__, "analyse")
