"""Which gene each of a list of names is, and which of them measure the same one."""

import re
from collections.abc import Iterable
from functools import cached_property, lru_cache

import numpy as np
import pandas as pd

from genedial.genes import arabidopsis, reading, table
from genedial.genes.species import Names
from genedial.genes.table import AMBIGUOUS, UNKNOWN, Kind

_ENSEMBL_VERSION = re.compile(r"^(ENS[A-Z]*\d{11})\.\d+$")


class Catalogue:
    """A file's names, read in one species' table and put in groups that each measure one gene.

    Attributes
    ----------
    gene, kind
        For each name, its row of the table and how it names it.
    group
        For each name, the number of its group. Groups are numbered as they first appear.
    by_gene, by_name
        The group of each row of the table that is measured, and of each name.
    """

    def __init__(self, names: Names, species: str, borrow: bool) -> None:
        self.names, self.species = names, species
        self.gene, self.kind = reading.read(names.stripped, species, borrow=borrow)
        self.ambiguous = np.flatnonzero(self.gene == AMBIGUOUS).tolist()
        self._drop_weak_claims()
        identity = self.gene.astype(np.int64)
        unknown = np.flatnonzero(self.gene < 0)
        spellings = np.array([names.stripped[at] for at in unknown.tolist()], object)
        identity[unknown] = AMBIGUOUS - 1 - pd.factorize(spellings)[0]
        self.group, identities = pd.factorize(identity)
        self.by_gene = dict(zip(identities.tolist(), range(len(identities)), strict=True))
        self.by_name = dict(zip(names.stripped, self.group.tolist(), strict=True))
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

    @cached_property
    def first_names(self) -> pd.Index:
        """The first name of each group."""
        return pd.Index(self.names.spelled)[self._order[self._starts[:-1]]]

    @cached_property
    def shared(self) -> dict[int, tuple[int, ...]]:
        """For each gene, the names that measure it along with others, as ``NR1D1///THRA`` does."""
        names = enumerate(self.names.stripped)
        parts = [(at, part.strip()) for at, n in names if "///" in n for part in n.split("///")]
        genes, _ = reading.read([part for _, part in parts], self.species, borrow=False)
        found: dict[int, dict[int, None]] = {}
        for (at, _), gene in zip(parts, genes.tolist(), strict=True):
            found.setdefault(gene, {})[at] = None
        return {gene: tuple(places) for gene, places in found.items() if gene >= 0}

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
    return _ENSEMBL_VERSION.sub(r"\1", name.upper())


def catalogue(names: Names, species: str | None, guess: str | None = None) -> Catalogue:
    """The catalogue of names of ``species``; if that is unknown, read them as ``guess``."""
    return _catalogue(names, species or guess or names.hinted or "human", species is None)


_catalogue = lru_cache(16)(Catalogue)


def _held(names: Iterable[str], species: str | None) -> Catalogue:
    return catalogue(key := Names(names), key.species or species)


def same_gene(names: Iterable[str], *, species: str | None = None) -> tuple[np.ndarray, pd.Index]:
    """Number the distinct genes among ``names``: a number per name, and a name per number."""
    held = _held(names, species)
    return held.group, held.first_names


def symbols_of(names: Iterable[str], *, species: str | None = None) -> pd.Index:
    """The approved symbol for each Ensembl or Entrez id; other names are left as they are."""
    key = Names(names)
    symbols = np.array(key.spelled, object)
    if any(name.startswith("ENS") or name.isdigit() for name in key.stripped):
        held = catalogue(key, key.species or species)
        if (ids := (held.gene >= 0) & (held.kind < Kind.SYMBOL)).any():
            symbols[ids] = np.strings.decode(table.symbols(held.gene[ids], held.species))
    return pd.Index(symbols)


def approved(names: Iterable[str], *, species: str | None = None) -> np.ndarray:
    """Each name's approved symbol in capitals, or its AGI code, as bytes; empty if unknown."""
    held = _held(names, species)
    if held.species == arabidopsis.SPECIES:
        return table.as_keys(arabidopsis.code(gene) if gene >= 0 else "" for gene in held.gene)
    return np.where(held.gene >= 0, np.strings.upper(table.symbols(held.gene, held.species)), b"")
