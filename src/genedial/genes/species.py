"""Which species a list of names is of, and whether they are genes at all."""

from collections.abc import Iterable
from functools import cached_property, lru_cache

import numpy as np
import pandas as pd

from genedial.errors import InputError
from genedial.genes import arabidopsis, reading, table
from genedial.genes.table import Kind

_NAMES_POLLED = 2000


class Names:
    """A list of names as a cache key.

    Cross-validation asks about one pandas Index hundreds of times. An Index cannot change, so
    its identity stands for its contents, which would take milliseconds to compare.
    """

    def __init__(self, names: Iterable[str]) -> None:
        self._source = names if isinstance(names, pd.Index) else tuple(names)
        self._key = id(names) if isinstance(names, pd.Index) else self._source

    def __hash__(self) -> int:
        return hash(self._key)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Names) and self._key == other._key

    @cached_property
    def spelled(self) -> list[str]:
        source = self._source
        return list(map(str, source.tolist() if isinstance(source, pd.Index) else source))

    @cached_property
    def stripped(self) -> list[str]:
        return list(map(str.strip, self.spelled))

    @property
    def species(self) -> str | None:
        """The species that the names show clearly."""
        return self.hinted if _poll(self)[1] else None

    @property
    def hinted(self) -> str | None:
        """The species with more evidence, however little. It only chooses a table to read in."""
        return _poll(self)[0]


def species_of(names: Iterable[str]) -> str | None:
    """``human``, ``mouse`` or ``arabidopsis`` where the identifiers show it, else None.

    The evidence is Ensembl and Entrez ids, and approved symbols that the other species has never
    used. Letter case is no evidence, and a few strays neither decide nor overturn the answer.
    """
    return Names(names).species


@lru_cache(64)
def _poll(names: Names) -> tuple[str | None, bool]:
    """The species that more names point to, and whether its lead is clear."""
    polled = names.stripped[:: 1 + len(names.stripped) // _NAMES_POLLED]
    if arabidopsis.shown_by(polled):
        return arabidopsis.SPECIES, True
    kinds = {species: reading.read_exactly(polled, species)[1] for species in table.SPECIES}
    keys = table.as_keys(polled)
    votes, familiar = {}, {}
    for species, kind in kinds.items():
        ensembl = np.strings.startswith(keys, table.ENSEMBL_PREFIX[species] + b"0")
        own = (kind <= Kind.SYMBOL) & (kinds[table.other(species)] == Kind.NONE)
        votes[species] = np.sum(ensembl | own)
        # Yeast and flies have some of these symbols by chance, among many unknown ones.
        familiar[species] = np.sum(ensembl | (kind <= Kind.FORMER)) >= len(polled) / 4
    first, second = sorted(votes, key=votes.__getitem__, reverse=True)
    enough = max(min(3, len(polled) / 2), len(polled) / 100)
    clear = familiar[first] and votes[first] >= enough and votes[first] > 3 * votes[second]
    return first if votes[first] > votes[second] else None, bool(clear)


def gene_share(names: Iterable[str]) -> float:
    """The share of ``names`` that are symbols or ids of a known species, from a sample."""
    listed = names if isinstance(names, pd.Index) else pd.Index(list(names))
    polled = Names(listed[:: 1 + len(listed) // _NAMES_POLLED]).stripped
    kinds = [reading.read_exactly(polled, species)[1] for species in table.SPECIES]
    kinds.append(arabidopsis.read(polled)[1])
    known = np.isin(kinds, [Kind.ENSEMBL, Kind.SYMBOL, Kind.FORMER]).any(axis=0)
    return known.sum() / max(len(polled), 1)


def check_species(species: str | None, names: pd.Index | None = None) -> str | None:
    """A stated species in lower case, unless it is unknown or the genes' names contradict it."""
    if species is None:
        return None
    if (stated := str(species).lower()) not in (*table.SPECIES, arabidopsis.SPECIES):
        raise InputError(f"The species must be human, mouse or arabidopsis, not {species!r}.")
    if names is not None and (shown := species_of(names)) not in (None, stated):
        raise InputError(f"The species was given as {stated}, but the gene names are {shown}.")
    return stated
