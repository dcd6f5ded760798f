"""Gene identifiers: finding the genes that a model wants among the rows that a file has."""

from genedial.genes.catalogue import gene_share, species_of
from genedial.genes.matching import Match, approved, check_species, match, same_gene, symbols_of
from genedial.genes.reading import dates_among

__all__ = [
    "Match",
    "approved",
    "check_species",
    "dates_among",
    "gene_share",
    "match",
    "same_gene",
    "species_of",
    "symbols_of",
]
