"""What a list of names holds: its species, and which of its entries measure the same gene."""

import re
from collections.abc import Iterable
from functools import cached_property, lru_cache

import numpy as np
import pandas as pd

from genedial.genes import arabidopsis, reading, table
from genedial.genes.table import AMBIGUOUS, UNKNOWN, Kind

_NAMES_POLLED = 2000
_ENSEMBL_VERSION = re.compile(r"(?<=^ENS)([A-Z]*\d{11})\.\d+$")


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


def species_of(names: Iterable[str]) -> str | None:
    """``human``, ``mouse`` or ``arabidopsis`` where the identifiers show it, else None.

    The evidence is Ensembl and Entrez ids, and approved symbols that the other species has never
    used. Letter case is no evidence, and a few strays neither decide nor overturn the answer.
    """
    return species_shown(Names(names))


def species_shown(names: Names) -> str | None:
    """``species_of``, for a cache key."""
    species, clear = _poll(names)
    return species if clear else None


def species_hinted(names: Names) -> str | None:
    """The species with more evidence, however little. It only chooses a table to read in."""
    return _poll(names)[0]


@lru_cache(64)
def _poll(names: Names) -> tuple[str | None, bool]:
    """The species that more names point to, and whether its lead is clear."""
    polled = names.stripped[:: 1 + len(names.stripped) // _NAMES_POLLED]
    if arabidopsis.shown_by(polled):
        return arabidopsis.SPECIES, True
    kinds = {species: reading.read_exactly(polled, species).kind for species in table.SPECIES}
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
    kinds = [reading.read_exactly(polled, species).kind for species in table.SPECIES]
    kinds.append(arabidopsis.read(polled)[1])
    known = np.isin(kinds, [Kind.ENSEMBL, Kind.SYMBOL, Kind.FORMER]).any(axis=0)
    return known.sum() / max(len(polled), 1)


class Catalogue:
    """A file's names, read in one species' table and put in groups that each measure one gene.

    Attributes
    ----------
    gene, kind
        For each name, its row of the table and how it names it.
    group
        For each name, the number of its group. Groups are numbered as they first appear.
    """

    def __init__(self, names: Names, species: str, borrow: bool) -> None:
        self.names, self.species = names, species
        self.gene, self.kind = reading.read(names.stripped, species, borrow=borrow)
        self.ambiguous = np.flatnonzero(self.gene == AMBIGUOUS).tolist()
        self._drop_weak_claims()
        identity = self.gene.astype(np.int64)
        unknown = np.flatnonzero(self.gene < 0)
        spellings = np.array([names.stripped[at] for at in unknown.tolist()], object)
        identity[unknown] = -1 - pd.factorize(spellings)[0]
        self.group, identities = pd.factorize(identity)
        # Sorted, since threads share a catalogue and a pandas Index is not safe for that.
        self._identities, self._by_identity = np.unique(identities, return_index=True)
        self._order = np.argsort(self.group, kind="stable")
        self._starts = np.concatenate([[0], np.bincount(self.group).cumsum()])

    def _drop_weak_claims(self) -> None:
        """An old name counts only where no other name in the file has as good a claim.

        If a file has both a gene's symbol and one of its aliases, it means two genes by them.
        """
        known = np.flatnonzero(self.gene >= 0)
        genes, rank = self.gene[known], np.maximum(self.kind[known], Kind.SYMBOL)
        best = np.full(genes.max(initial=0) + 1, Kind.NONE, rank.dtype)
        np.minimum.at(best, genes, rank)
        self.gene[known[rank > best[genes]]] = UNKNOWN
        weak = np.flatnonzero((self.gene >= 0) & (self.kind > Kind.SYMBOL)).tolist()
        claims: dict[int, set[str]] = {}
        for at in weak:
            claims.setdefault(self.gene[at], set()).add(reading.stem(self.names.stripped[at]))
        self.gene[[at for at in weak if len(claims[self.gene[at]]) > 1]] = UNKNOWN

    def members(self, group: int) -> tuple[int, ...]:
        """The positions of a group's names."""
        return tuple(self._order[self._starts[group] : self._starts[group + 1]].tolist())

    def groups_of(self, genes: np.ndarray) -> np.ndarray:
        """The group that measures each gene of the table; -1 where there is none."""
        place = self._identities.searchsorted(genes)
        found = (genes >= 0) & (np.append(self._identities, -1)[place] == genes)
        return np.where(found, np.append(self._by_identity, -1)[place], -1)

    @cached_property
    def first_names(self) -> pd.Index:
        """The first name of each group."""
        return pd.Index(self.names.spelled)[self._order[self._starts[:-1]]]

    @cached_property
    def shared(self) -> dict[int, tuple[int, ...]]:
        """For each gene, the names that measure it along with others, as ``NR1D1///THRA`` does."""
        names = enumerate(self.names.stripped)
        parts = [(at, part.strip()) for at, n in names if "///" in n for part in n.split("///")]
        genes = reading.read([part for _, part in parts], self.species, borrow=False).gene
        found: dict[int, dict[int, None]] = {}
        for (at, _), gene in zip(parts, genes.tolist(), strict=True):
            found.setdefault(gene, {})[at] = None
        return {gene: tuple(places) for gene, places in found.items() if gene >= 0}

    @cached_property
    def by_name(self) -> dict[str, int]:
        """The group of each name."""
        return dict(zip(self.names.stripped, self.group.tolist(), strict=True))

    def near(self, name: str) -> int:
        """The one group with this name in another letter case or Ensembl version, else -1."""
        return self._by_loose_name.get(_loose(name), -1)

    @cached_property
    def _by_loose_name(self) -> dict[str, int]:
        groups: dict[str, int] = {}
        for name, group in self.by_name.items():
            if groups.setdefault(key := _loose(name), group) != group:
                groups[key] = -1
        return groups


def _loose(name: str) -> str:
    name = name.upper()
    return _ENSEMBL_VERSION.sub(r"\1", name) if name.startswith("ENS") else name


def catalogue(names: Names, species: str | None, guess: str | None = None) -> Catalogue:
    """The catalogue of names of ``species``; if that is unknown, read them as ``guess``."""
    return _catalogue(names, species or guess or species_hinted(names) or "human", species is None)


_catalogue = lru_cache(16)(Catalogue)
