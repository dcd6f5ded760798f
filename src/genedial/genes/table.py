"""The shipped tables of human and mouse genes; ``scripts/build_gene_table.py`` makes them.

A table is sorted arrays, not a dictionary, so that it is ready as soon as it is unzipped:
``key`` holds every identifier in upper case, beside the ``gene`` that it names and its ``kind``.
An identifier of several genes is repeated. ``symbol`` and ``orthologue`` have a row per gene.
``benchmarks/direction.py`` makes the table of levels.
"""

from collections.abc import Iterable
from enum import IntEnum
from functools import cache
from pathlib import Path

import numpy as np

SPECIES = ("human", "mouse")
ENSEMBL_PREFIX = {"human": b"ENSG", "mouse": b"ENSMUSG"}
LONGEST_KEY = 18
UNKNOWN, AMBIGUOUS = -1, -2


class Kind(IntEnum):
    """The ways to name a gene, the most trusted first."""

    ENSEMBL = 0
    ENTREZ = 1
    SYMBOL = 2
    FORMER = 3
    ALIAS = 4
    DATE = 5
    NONE = 6


def other(species: str) -> str:
    """Mouse for human, and human for mouse."""
    return SPECIES[1 - SPECIES.index(species)]


def file(species: str) -> Path:
    """Where a species' table is kept."""
    return Path(__file__).with_name(f"{species}.npz")


@cache
def column(species: str, name: str) -> np.ndarray:
    """One array of a table, read when first needed."""
    with np.load(file(species)) as arrays:
        return arrays[name]


def usual_levels() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Sorted ``approved`` names, each one's relative log2 level, and its SD over tissues."""
    return column("levels", "name"), column("levels", "level") / 10, column("levels", "spread") / 10


def as_keys(names: Iterable[str]) -> np.ndarray:
    """Names as a table spells them. The spare byte keeps a name that was cut from matching."""
    return np.array(list(map(str.encode, map(str.upper, names))), f"S{LONGEST_KEY + 1}")


def look_up(keys: np.ndarray, species: str) -> tuple[np.ndarray, np.ndarray]:
    """The gene that each key names (or ``UNKNOWN``, or ``AMBIGUOUS``), and the key's kind."""
    known = column(species, "key")
    row = known.searchsorted(keys)
    found = known.take(row, mode="clip") == keys
    gene = np.where(found, column(species, "gene").take(row, mode="clip"), UNKNOWN)
    gene[(known.take(row + 1, mode="clip") == keys) & (row + 1 < len(known))] = AMBIGUOUS
    return gene, np.where(found, column(species, "kind").take(row, mode="clip"), Kind.NONE)


def bearers(name: str, species: str) -> list[int]:
    """Every gene that has this name."""
    known, [key] = column(species, "key"), as_keys([name])
    rows = slice(known.searchsorted(key), known.searchsorted(key, side="right"))
    return column(species, "gene")[rows].tolist()


def orthologues(genes: np.ndarray, species: str) -> np.ndarray:
    """The one-to-one orthologues of genes of ``species``; ``UNKNOWN`` where there is none."""
    return np.where(genes >= 0, column(species, "orthologue")[genes], UNKNOWN)


def symbols(genes: np.ndarray | list[int], species: str) -> np.ndarray:
    """Genes' approved symbols, as bytes."""
    return column(species, "symbol")[genes]
