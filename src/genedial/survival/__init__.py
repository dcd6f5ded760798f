"""Survival analysis of a score: a research tool, not a diagnostic."""

from genedial.survival.analysis import analyse
from genedial.survival.result import Survival

__all__ = ["Survival", "analyse"]
