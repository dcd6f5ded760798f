"""The Dataset: a samples × genes matrix and its sample sheet."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from genedial.data import annotated, columns, matrix
from genedial.data.times import parse_times
from genedial.data.units import DAY_IN, unit_name
from genedial.errors import InputError, listing
from genedial.genes import Match, match, same_gene, species_of


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """Expression values, ready for analysis. Make one with ``read`` or ``as_dataset``.

    Attributes
    ----------
    values
        Samples × genes, read-only, in log2 unless the scale was ``none``. NaN is missing.
    genes
        The genes as the input spelled them. Several may measure the same gene.
    samples
        The sample sheet, indexed by sample. It always has ``time`` (NaN where unknown),
        ``subject``, ``series`` and ``study``.
    scale
        The scale that the values came on.
    species
        ``human`` or ``mouse``, where the input or the user said so.
    notes
        What was understood or assumed on the way in, as sentences for the user.
    symbols
        A gene's name for each column, where a probe map or an annotation gave them.
    defaulted
        Which of ``time``, ``subject``, ``series`` and ``study`` the sheet did not give.
    in_hours
        Whether the sheet spelled the unit of its times, as in ``30 min``; they are then in hours.
    """

    values: np.ndarray
    genes: pd.Index
    samples: pd.DataFrame
    scale: str = "log2"
    species: str | None = None
    notes: tuple[str, ...] = ()
    symbols: pd.Index | None = None
    defaulted: frozenset[str] = frozenset()
    in_hours: bool = False

    def __post_init__(self) -> None:
        view = self.values.view()
        view.flags.writeable = False
        object.__setattr__(self, "values", view)

    def __len__(self) -> int:
        return len(self.values)

    def __repr__(self) -> str:
        return f"Dataset({len(self):,} samples × {len(self.genes):,} genes, from {self.scale})"

    def to_frame(self) -> pd.DataFrame:
        """A copy of the values, samples × genes."""
        return pd.DataFrame(self.values.copy(), index=self.samples.index, columns=self.genes)

    def to_anndata(self) -> Any:
        """A copy as an AnnData with the sheet as ``obs``, marked so as not to be logged again."""
        return annotated.to_anndata(self)

    @property
    def time(self) -> np.ndarray:
        """When each sample was taken; NaN where unknown."""
        return self.samples["time"].to_numpy(float)

    @property
    def names(self) -> pd.Index:
        """What each column is matched by: its symbol if the input gave one, else its name."""
        return self.genes if self.symbols is None else self.symbols

    def sheet_has(self, name: str) -> bool:
        """Whether the user's sheet has this column, rather than nothing or our default."""
        found = columns.spelling(self.samples, name)
        return found is not None and found not in self.defaulted

    def column(self, name: str) -> pd.Series:
        """A column of the sample sheet, in any letter case."""
        return self.samples[columns.find_column(self.samples, name)]

    def hours(self, name: str) -> np.ndarray:
        """A column of the sample sheet, read as times; NaN where blank."""
        return parse_times(self.column(name))

    def timed_in(self, unit: str) -> Self:
        """With times in this unit. Bare numbers are taken to be in it already."""
        if not self.in_hours:
            return self
        name = unit_name(unit) if unit_name(unit) in DAY_IN else "hours"
        time = (self.time * DAY_IN[name] / 24).round(9)
        notes = (*self.notes, f"The sheet spells out its times; they are given in {name}.")
        return replace(self, samples=self.samples.assign(time=time), notes=notes, in_hours=False)

    def series_codes(self) -> np.ndarray:
        """An integer per sample, 0, 1, …, shared by the samples of one series of one study."""
        return self.samples.groupby(["study", "series"], sort=False).ngroup().to_numpy()

    def find_species(self) -> str | None:
        """The stated species, else the one that the gene identifiers show, else None."""
        return self.species or species_of(self.names)

    def take(self, rows: np.ndarray) -> Self:
        """The samples that a mask or an array of positions picks."""
        return replace(self, values=self.values[rows], samples=self.samples.iloc[rows])

    def has(self, column: str, allowed: object) -> np.ndarray:
        """Which samples have this value, or one of these values, in a column of the sheet."""
        return columns.has(self.samples, column, allowed)

    def where(self, conditions: Mapping[str, object] | None = None, /, **more: object) -> Self:
        """The samples that meet every condition, as in ``where(condition=["WT", "KO"])``."""
        conditions = {**(conditions or {}), **more}
        if not conditions:
            return self
        keep = np.logical_and.reduce([self.has(*condition) for condition in conditions.items()])
        if not keep.any():
            raise InputError(f"No sample meets the conditions on {listing(conditions)} at once.")
        return self.take(keep)

    def select(self, genes: Iterable[str]) -> Self:
        """Only the rows of the input that measure these genes, under their own names."""
        found = self._match(genes)
        kept = list(dict.fromkeys(column for group in found.columns for column in group))
        if not kept:
            raise InputError(f"None of the genes asked for is in the data. {found.describe()}")
        return replace(
            self,
            values=self.values[:, kept],
            genes=self.genes[kept],
            symbols=None if self.symbols is None else self.symbols[kept],
            species=self.find_species(),
            notes=(*self.notes, found.describe()),
        )

    def panel(
        self, genes: Iterable[str], *, species: str | None = None, orthologues: bool = False
    ) -> tuple[np.ndarray, Match]:
        """One column for each of ``genes``: NaN if absent, the mean if it has several rows.

        ``species`` is that of ``genes``. If the data's differs, only ``orthologues`` match.
        """
        found = self._match(genes, species, orthologues)
        return matrix.matched(self.values, found.columns), found

    def merged(self) -> Self:
        """One column per gene, by the rule of ``panel``, named as its first row or its symbol."""
        group, genes = same_gene(self.names, species=self.species)
        if len(genes) == len(group):
            return self if self.symbols is None else replace(self, genes=genes, symbols=None)
        values = matrix.averaged(self.values, np.argsort(group, kind="stable"), np.bincount(group))
        return replace(self, values=values, genes=genes, symbols=None)

    def _match(
        self, genes: Iterable[str], species: str | None = None, orthologues: bool = False
    ) -> Match:
        genes = [genes] if isinstance(genes, str) else genes
        found = match(
            genes,
            self.names,
            species=species,
            orthologues=orthologues,
            available_species=self.species,
        )
        if self.symbols is None or found.obstacle or not found.missing:
            return found
        return found.completed_by_name(self.genes)  # a model may ask for the probes themselves
