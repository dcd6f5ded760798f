"""Match one list of gene names to another."""

from collections.abc import Iterable, Mapping
from functools import lru_cache

import numpy as np

from genedial.genes import arabidopsis, reading, table
from genedial.genes.catalogue import Catalogue, catalogue
from genedial.genes.result import Match
from genedial.genes.species import Names, check_species
from genedial.genes.table import AMBIGUOUS, Kind

_ROUTES = {
    Kind.ENSEMBL: "Ensembl id",
    Kind.ENTREZ: "Entrez id",
    Kind.FORMER: "former symbol",
    Kind.ALIAS: "alias",
    Kind.DATE: "repaired date",
}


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


@lru_cache(64)
def _match(
    wanted: Names, available: Names, ours: str | None, orthologues: bool, theirs: str | None
) -> Match:
    genes = tuple(wanted.spelled)
    theirs = available.species or theirs
    orthologues &= arabidopsis.SPECIES not in (ours or wanted.species, theirs)
    if ours and theirs and ours != theirs and not orthologues:
        obstacle = f"they are {ours} genes, the data are {theirs}, and orthologues are not in use"
        blank = ("",) * len(genes)
        return Match(genes, ((),) * len(genes), blank, blank, obstacle=obstacle)
    if orthologues or not theirs:
        ours = ours or wanted.species
    guess = table.other(ours) if ours and orthologues else ours
    held = catalogue(available, theirs, guess or available.hinted or wanted.hinted)

    asked, kinds = reading.read(wanted.stripped, held.species, borrow=True)
    crossed = np.zeros(len(asked), bool)
    if orthologues and ours != held.species:
        source = table.other(held.species)
        foreign, _ = reading.read(wanted.stripped, source, borrow=False)
        foreign = table.orthologues(foreign, source)
        crossed = (foreign >= 0) & (asked < 0) if ours is None else ~crossed
        asked = np.where(crossed, foreign, asked)

    columns, how, lost = [], [], {}
    for name, gene, kind, cross in zip(
        wanted.stripped, asked.tolist(), kinds.tolist(), crossed.tolist(), strict=True
    ):
        group = held.by_name.get(name, held.by_gene.get(gene, -1))
        if group < 0 and gene < 0:
            group = held.near(name)
        columns.append(held.members(group) if group >= 0 else ())
        how.append(_route(name, kind, cross, held, columns[-1]))
        if group < 0 and gene in held.shared:
            columns[-1], how[-1] = held.shared[gene], "shared probe"
        elif group < 0:
            lost[name] = gene
    found_as = tuple(held.names.spelled[found[0]] if found else "" for found in columns)
    return Match(
        genes, tuple(columns), tuple(how), found_as, _ambiguous(lost, held) if lost else {}
    )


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


def _ambiguous(lost: Mapping[str, int], held: Catalogue) -> dict[str, tuple[str, ...]]:
    """The ambiguous names, on either side, that stand between a missing gene and a match."""
    asked = [name for name, gene in lost.items() if gene == AMBIGUOUS]
    missing = set(lost.values())
    found = {}
    for name in [*asked, *(held.names.stripped[at] for at in held.ambiguous)]:
        genes = reading.candidates(name, held.species)
        if name in lost or missing.intersection(genes):
            found[name] = tuple(map(bytes.decode, table.symbols(genes, held.species)))
    return found
