"""Match one list of gene names to another."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Self

import numpy as np
import pandas as pd

from genedial.errors import InputError, listing
from genedial.genes import arabidopsis, reading, table
from genedial.genes.catalogue import Catalogue, Names, catalogue, species_hinted, species_shown
from genedial.genes.table import AMBIGUOUS, Kind

_ROUTES = {
    Kind.ENSEMBL: "Ensembl id",
    Kind.ENTREZ: "Entrez id",
    Kind.FORMER: "former symbol",
    Kind.ALIAS: "alias",
    Kind.DATE: "repaired date",
}


@dataclass(frozen=True)
class Match:
    """For each wanted gene, the positions among the available names that measure it.

    Attributes
    ----------
    how
        For each wanted gene: ``name``, ``Ensembl id``, ``Entrez id``, ``former symbol``,
        ``alias``, ``repaired date``, ``orthologue`` or ``shared probe``; empty if it is missing.
    found_as
        For each wanted gene, the first available name that measures it; empty if it is missing.
    ambiguous
        Names that could have supplied a missing gene, with the genes that each could mean.
    obstacle
        Why nothing could match, if that is so.
    """

    wanted: tuple[str, ...]
    columns: tuple[tuple[int, ...], ...]
    how: tuple[str, ...] = ()
    found_as: tuple[str, ...] = ()
    ambiguous: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    obstacle: str = ""

    @property
    def missing(self) -> list[str]:
        """The wanted genes that nothing measures."""
        return [gene for gene, found in zip(self.wanted, self.columns, strict=True) if not found]

    def first(self, count: int) -> Self:
        """The match of the first wanted genes alone."""
        parts = ("wanted", "columns", "how", "found_as")
        return replace(self, ambiguous={}, **{name: getattr(self, name)[:count] for name in parts})

    def completed_by_name(self, names: pd.Index) -> Self:
        """The same, with the missing genes sought letter for letter in the columns' other names."""
        columns, how, found_as = list(self.columns), list(self.how), list(self.found_as)
        # Probe numbers can equal Entrez ids, so numbers count only if nothing else matched.
        numbers = not any(self.columns)
        named = pd.Series(names).groupby(names).indices if names.isin(self.missing).any() else {}
        for at, gene in enumerate(self.wanted):
            if not columns[at] and gene in named and (numbers or not gene.isdigit()):
                columns[at], how[at], found_as[at] = tuple(named[gene].tolist()), "name", gene
        return replace(self, columns=tuple(columns), how=tuple(how), found_as=tuple(found_as))

    def to_frame(self) -> pd.DataFrame:
        """A row per wanted gene: ``gene found_as how rows``."""
        rows = [len(found) for found in self.columns]
        return pd.DataFrame(
            {"gene": self.wanted, "found_as": self.found_as, "how": self.how, "rows": rows}
        )

    def describe(self) -> str:
        """One sentence on how many genes matched, and how."""
        missing = self.missing
        count = f"Matched {len(self.wanted) - len(missing):,} of {len(self.wanted):,} genes"
        if self.obstacle:
            return f"{count}: {self.obstacle}."
        routes = Counter(filter(None, self.how))
        ways = ", ".join(f"{n:,} by {how}{self._examples(how)}" for how, n in routes.most_common())
        parts = [f"{count}: {ways}" if set(routes) - {"name"} else count]
        if averaged := sum(len(found) > 1 for found in self.columns):
            parts.append(f"{averaged:,} averaged over several rows")
        if missing:
            parts.append(f"missing: {listing(missing, 20)}")
        if self.ambiguous:
            doubts = (f"{name} ({' or '.join(genes)})" for name, genes in self.ambiguous.items())
            parts.append(f"ambiguous, so not used: {listing(doubts)}")
        return "; ".join(parts) + "."

    def _examples(self, route: str) -> str:
        if route in ("name", "Ensembl id", "Entrez id"):
            return ""
        genes = zip(self.wanted, self.found_as, self.how, strict=True)
        return f" ({listing((f'{a} as {b}' for a, b, how in genes if how == route), 3)})"


def match(
    wanted: Iterable[str],
    available: Iterable[str],
    *,
    species: str | None = None,
    orthologues: bool = False,
    available_species: str | None = None,
) -> Match:
    """Find the ``wanted`` genes among the ``available`` names.

    A name is read as a stable id, an approved symbol, a former symbol or an alias of one gene,
    in that order. Names that the table does not know match themselves, in any letter case.
    A probe of several genes, ``A///B``, is used for one that nothing else measures.

    Parameters
    ----------
    wanted, available
        Names of genes, of any kind.
    species
        The species of the wanted genes; by default, that of the available ones.
    orthologues
        Whether a human gene may stand for its one-to-one mouse orthologue, and the reverse.
    available_species
        The species of the available names, where they do not show it.

    Returns
    -------
    Match

    Examples
    --------
    >>> list(genedial.genes.match(["BMAL1", "DBP"], ["PER1", "ARNTL"]).missing)
    ['DBP']
    """
    species, available_species = check_species(species), check_species(available_species)
    return _match(Names(wanted), Names(available), species, orthologues, available_species)


def same_gene(names: Iterable[str], *, species: str | None = None) -> tuple[np.ndarray, pd.Index]:
    """Number the distinct genes among ``names``: a number per name, and a name per number."""
    key = Names(names)
    held = catalogue(key, species_shown(key) or species)
    return held.group, held.first_names


def symbols_of(names: Iterable[str], *, species: str | None = None) -> pd.Index:
    """The approved symbol for each Ensembl or Entrez id; other names are left as they are."""
    key = Names(names)
    symbols = np.array(key.spelled, object)
    if any(name.startswith("ENS") or name.isdigit() for name in key.stripped):
        held = catalogue(key, species_shown(key) or species)
        if (ids := (held.gene >= 0) & (held.kind < Kind.SYMBOL)).any():
            symbols[ids] = np.strings.decode(table.column(held.species, "symbol")[held.gene[ids]])
    return pd.Index(symbols)


def approved(names: Iterable[str], *, species: str | None = None) -> np.ndarray:
    """Each name's approved symbol in capitals, or its AGI code, as bytes; empty if unknown."""
    key = Names(names)
    held = catalogue(key, species_shown(key) or species)
    if held.species == arabidopsis.SPECIES:
        return table.as_keys(arabidopsis.code(gene) if gene >= 0 else "" for gene in held.gene)
    symbols = table.column(held.species, "symbol")[held.gene]
    return np.where(held.gene >= 0, np.strings.upper(symbols), b"")


def check_species(species: str | None) -> str | None:
    """``human``, ``mouse``, ``arabidopsis`` or None, from any letter case."""
    if species is not None and str(species).lower() not in (*table.SPECIES, arabidopsis.SPECIES):
        raise InputError(f"The species must be human, mouse or arabidopsis, not {species!r}.")
    return species and species.lower()


@lru_cache(64)
def _match(
    wanted: Names, available: Names, ours: str | None, orthologues: bool, theirs: str | None
) -> Match:
    genes = tuple(wanted.spelled)
    theirs = species_shown(available) or theirs
    orthologues &= arabidopsis.SPECIES not in (ours or species_shown(wanted), theirs)
    if ours and theirs and ours != theirs and not orthologues:
        obstacle = f"they are {ours} genes, the data are {theirs}, and orthologues are not in use"
        blank = ("",) * len(genes)
        return Match(genes, ((),) * len(genes), blank, blank, obstacle=obstacle)
    if orthologues or not theirs:
        ours = ours or species_shown(wanted)
    guess = table.other(ours) if ours and orthologues else ours
    held = catalogue(
        available, theirs, guess or species_hinted(available) or species_hinted(wanted)
    )

    asked, crossed = _read_wanted(wanted, held.species, ours, orthologues)
    columns, how = [], []
    groups = held.groups_of(asked.gene).tolist()
    numbers = asked.gene.tolist()
    for name, group, gene, kind, cross in zip(
        wanted.stripped, groups, numbers, asked.kind.tolist(), crossed.tolist(), strict=True
    ):
        group = held.by_name.get(name, group)
        if group < 0 and gene < 0:
            group = held.near(name)
        columns.append(held.members(group) if group >= 0 else ())
        how.append(_route(name, kind, cross, held, columns[-1]))
        if group < 0 and gene in held.shared:
            columns[-1], how[-1] = held.shared[gene], "shared probe"
    found_as = tuple(held.names.spelled[found[0]] if found else "" for found in columns)
    lost = {name: g for name, g, way in zip(wanted.stripped, numbers, how, strict=True) if not way}
    return Match(genes, tuple(columns), tuple(how), found_as, _doubts(lost, held))


def _read_wanted(
    wanted: Names, target: str, species: str | None, orthologues: bool
) -> tuple[reading.Reading, np.ndarray]:
    """The wanted names as genes of ``target``, and which of them got there as orthologues."""
    gene, kind = reading.read(wanted.stripped, target, borrow=True)
    crossed = np.zeros(len(gene), bool)
    if orthologues and species != target:
        source = table.other(target)
        foreign = table.orthologues(
            reading.read(wanted.stripped, source, borrow=False).gene, source
        )
        crossed = (foreign >= 0) & (gene < 0) if species is None else ~crossed
        gene = np.where(crossed, foreign, gene)
    return reading.Reading(gene, kind), crossed


def _route(name: str, kind: int, crossed: bool, held: Catalogue, found: tuple[int, ...]) -> str:
    """How a name came to match: by the least trusted of the two spellings."""
    if not found:
        return ""
    if any(held.names.stripped[at].upper() == name.upper() for at in found):
        return "name"
    if crossed:
        return "orthologue"
    kinds = [Kind(either) for either in (kind, held.kind[found[0]]) if either in _ROUTES]
    return _ROUTES[max(kinds)] if kinds else "name"


def _doubts(lost: Mapping[str, int], held: Catalogue) -> dict[str, tuple[str, ...]]:
    """The ambiguous names, on either side, that stand between a missing gene and a match."""
    if not lost:
        return {}
    asked = [name for name, gene in lost.items() if gene == AMBIGUOUS]
    missing = set(lost.values())
    doubts = {}
    for name in [*asked, *(held.names.stripped[at] for at in held.ambiguous)]:
        genes = reading.candidates(name, held.species)
        if name in lost or missing.intersection(genes):
            doubts[name] = tuple(table.symbol(gene, held.species) for gene in genes)
    return doubts
