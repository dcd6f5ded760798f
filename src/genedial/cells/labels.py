"""What the sheet says of each cell: whose it is, and of what type."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse

from genedial.cells.clusters import find_clusters
from genedial.data import Dataset
from genedial.data.columns import find_column
from genedial.errors import InputError, listing
from genedial.stats.groups import combined

MOST_POOLS = 10_000
_FOUND_TYPE = "found_type"
# Names of columns, less case and punctuation. The first that a sheet has is the one that counts.
_DONOR = ("subject", "donor", "donorid", "mouse", "mouseid", "animal", "individual", "patient")
_LIBRARY = ("samplelabel", "sampleid", "library", "libraryid", "origident")
_TYPE = ("celltype", "celltypes", "annotation", "cluster", "seuratclusters", "leiden", "louvain")
_OCCASION = ("time", "condition", "genotype", "treatment")
_SOURCE = ("study", "tissue")
_LEAST_CELLS = 3  # a column with fewer cells to a value describes cells, and groups none


@dataclass(frozen=True)
class PoolLabels:
    """The columns that split cells into *pools*: the cells of one type, donor and occasion.

    Attributes
    ----------
    by
        The columns that define the populations, each of which is one pool or several.
    donor
        Those that tell one animal or person from another.
    library
        Those that the cells of one suspension share, and with it their ambient RNA.
    kind
        Those that the cells of one type share, in whichever donor.
    clusters
        From ``find_clusters``, if the cells are of types that no column names.
    """

    by: tuple[str, ...]
    donor: tuple[str, ...]
    library: tuple[str, ...]
    kind: tuple[str, ...]
    clusters: np.ndarray | None
    _codes: dict[tuple, int] = field(default_factory=dict)

    @classmethod
    def of(cls, data: Dataset, by: Sequence[str] | None) -> Self:
        """From the first piece of the data. With no ``by``, each pool is a population."""
        sheet = data.samples
        given = sheet.columns.drop(list(data.defaulted - {"study"}))
        spelled = {re.sub(r"[^a-z]", "", name.casefold()): name for name in given}

        def found(names: Sequence[str]) -> list[str]:
            columns = [spelled[name] for name in names if name in spelled]
            most = max(1, len(sheet) / _LEAST_CELLS)
            return [name for name in columns if sheet[name].nunique() <= most]

        asked = [_column(sheet[given], name) for name in by or ()]
        library = found(_LIBRARY)[:1]
        donor, occasion, source = found(_DONOR)[:1] or library, found(_OCCASION), found(_SOURCE)
        occasion += [] if donor else found(["batch"])  # it may hold several donors, so is none
        suspension = [*source, *donor, *library, *occasion]
        suspension += [name for name in found(_DONOR) if name in asked]
        kind = [*source, *found(_TYPE)[:1], *(name for name in asked if name not in suspension)]
        clusters = find_clusters(counts_of(data)) if kind == source else None
        kind += [] if clusters is None else [_FOUND_TYPE]
        # Mouse 1 of the wild types is not mouse 1 of the knock-outs.
        donor = donor and [*found(("study", "genotype")), *donor]
        return cls(tuple(dict.fromkeys(asked)), (*donor,), (*suspension,), (*kind,), clusters)

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys([*self.library, *self.kind]))

    def pools(self, piece: Dataset) -> np.ndarray:
        """Each cell's pool, numbered as they are first met in any piece."""
        labels = piece.samples
        if self.clusters is not None:
            likeliest = (counts_of(piece) @ self.clusters).argmax(axis=1) + 1
            labels = labels.assign(**{_FOUND_TYPE: likeliest})
        local = codes(labels, self.columns)
        first = labels[self.columns].iloc[np.unique(local, return_index=True)[1]].to_numpy(object)
        keys = (tuple(None if _is_blank(label) else label for label in row) for row in first)
        pools = np.array([self._codes.setdefault(key, len(self._codes)) for key in keys], np.int32)
        if len(self._codes) > MOST_POOLS:
            raise InputError(
                f"The columns {listing(self.columns)} split the cells into more than "
                f"{MOST_POOLS:,} groups. Take some at a time, with `genedial.read(data, where=)`."
            )
        return pools[local]

    def varying(self) -> list[str]:
        """The columns in which the pools differ."""
        return [name for name in self.columns if self.grouped([name]).any()]

    def grouped(self, columns: Sequence[str]) -> np.ndarray:
        """For each pool met so far, a number for its values in some of the columns."""
        places = [self.columns.index(name) for name in columns]
        keys = [tuple(pool[place] for place in places) for pool in self._codes]
        numbers = {key: number for number, key in enumerate(dict.fromkeys(keys))}
        return np.array([numbers[key] for key in keys])

    def table(self) -> pd.DataFrame:
        """The labels of each pool met so far."""
        return pd.DataFrame(list(self._codes), columns=self.columns)


def counts_of(piece: Dataset) -> Any:
    """The counts as a sparse array, whether or not they came so."""
    return sparse.csr_array(piece.counts if piece.sparse else np.nan_to_num(piece.counts))


def codes(table: pd.DataFrame, columns: Sequence[str]) -> np.ndarray:
    """A number for each combination of values in these columns, of which blank is one."""
    return combined(np.zeros(len(table), int), *(table[name] for name in columns))


def members(group: np.ndarray) -> dict[int, np.ndarray]:
    """The ascending positions of each code that occurs."""
    order = np.argsort(group, kind="stable")
    found, starts = np.unique(group[order], return_index=True)
    return dict(zip(found.tolist(), np.split(order, starts[1:]), strict=True))


def _is_blank(label: object) -> bool:
    """The sheet makes a sample with no subject its own, but a cell is never a donor."""
    return bool(pd.isna(label)) or str(label).endswith(" (no subject)")


def _column(sheet: pd.DataFrame, name: str) -> str:
    """The sheet keeps the cells' own column ``sample`` under another name."""
    renamed = name.casefold() == "sample" and "sample_label" in sheet
    return find_column(sheet, "sample_label" if renamed else name)
