"""Which genes cycle, with what period, and how that differs between conditions."""

from genedial.rhythm.ranking import rank_genes

__all__ = ["rank_genes"]
