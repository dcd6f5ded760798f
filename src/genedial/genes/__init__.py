"""Gene identifiers: finding the genes that a model wants among the rows that a file has."""

from genedial.genes.catalogue import approved, same_gene, symbols_of
from genedial.genes.matching import match
from genedial.genes.reading import dates_among
from genedial.genes.result import Match
from genedial.genes.species import check_species, gene_share, species_of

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
