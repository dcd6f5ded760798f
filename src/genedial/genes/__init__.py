"""Gene identifiers: finding the genes that a model wants among the rows that a file has."""

from genedial.genes.matching import Match, match, species_of

__all__ = ["Match", "match", "species_of"]
