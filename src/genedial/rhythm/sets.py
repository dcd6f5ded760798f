"""Gene sets, and which rows of the data belong to each."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from genedial.data import Dataset
from genedial.errors import InputError, listing
from genedial.genes import Match, match, species_of
from genedial.io import read_lines

FEWEST_GENES = 5
_MOST_SETS = 50_000

Sets = str | Path | Mapping[str, Iterable[str]]


def read_sets(sets: Sets) -> dict[str, list[str]]:
    """The genes of each set. A line of a GMT file is a name, a description and the genes."""
    if isinstance(sets, Mapping):
        found = {str(name): list(map(str, genes)) for name, genes in sets.items()}
    else:
        rows = [[cell.strip(' "') for cell in line.split("\t")] for line in read_lines(sets)]
        rows = [row for row in rows if any(row)]
        if not any(len(row) > 2 for row in rows):
            raise InputError(
                f"{sets} is not a GMT file, whose lines are a set's name, a description and its "
                "genes, with tabs between them."
            )
        found = {}
        for name, *cells in rows:
            if name in found:
                raise InputError(f"{sets} has two sets named {name!r}.")
            found[name] = [cell.split(",")[0] for cell in cells[1:] if cell]  # as in GENE,1.0
    if len(found) > _MOST_SETS:
        raise InputError(f"`sets=` takes at most {_MOST_SETS:,} sets, not {len(found):,}.")
    return found


def rows_of(genes: list[str], data: Dataset) -> Match:
    """Another source's genes among the data's. Human and mouse meet through their orthologues."""
    own = species_of(genes)
    return match(genes, data.names, species=own, orthologues=True, available_species=data.species)


def membership(
    sets: Mapping[str, list[str]], data: Dataset, level: np.ndarray
) -> tuple[list[str], Any]:
    """The sets that have enough tested genes, and a sparse 1 for each of their genes.

    ``level`` is NaN for a row that was not tested. Of a gene's rows, only the highest counts.
    """
    from scipy import sparse

    wanted = list(dict.fromkeys(gene for genes in sets.values() for gene in genes))
    found = rows_of(wanted, data)
    height, row_of = np.nan_to_num(level, nan=-np.inf).tolist(), {}
    for gene, rows in zip(wanted, found.columns, strict=True):
        if rows and height[best := max(rows, key=height.__getitem__)] > -np.inf:
            row_of[gene] = best
    held = {name: {row_of[g] for g in genes if g in row_of} for name, genes in sets.items()}
    held = {name: rows for name, rows in held.items() if len(rows) >= FEWEST_GENES}
    if not held:
        raise InputError(
            f"No set has {FEWEST_GENES} genes that were tested. The sets have genes such as "
            f"{listing(wanted, 3)}, and the data {listing(data.names, 3)}."
        )
    columns = np.concatenate([sorted(rows) for rows in held.values()])
    starts = np.cumsum([0, *map(len, held.values())])
    shape = len(held), len(level)
    return list(held), sparse.csr_array((np.ones(len(columns)), columns, starts), shape)
