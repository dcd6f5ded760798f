"""Which genes cycle, with what period, and how that differs between conditions."""

from genedial.rhythm.analysis import rhythms
from genedial.rhythm.ranking import rank_genes
from genedial.rhythm.result import Rhythms

__all__ = ["Rhythms", "rank_genes", "rhythms"]
