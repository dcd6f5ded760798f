"""The Dataset: a samples × genes matrix and its sample sheet."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from genedial.data import annotated, columns, matrix
from genedial.data.times import parse_times
from genedial.data.units import DAY_IN, require_hours, unit_name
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
    on_clock
        Whether its times were written as times of day, such as 08:30, and so are not ZT.
    time_column, time_unit
        The sheet's own name for its times, and any unit that this name or the cells spell.
    zeitgeber
        ``ZT`` or ``CT``, if the sheet wrote its times so.
    counts
        The raw counts, samples × genes, if that is what came; sparse if they came sparse.
    sparse
        Whether they did. Asking for ``values`` would then make a dense matrix.
    library_sizes
        Each sample's total count, over all genes of the input.
    housekeepers
        The genes that ``values`` are relative to, in place of any other normalisation.
    files
        The files that were read.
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
    on_clock: bool = False
    time_column: str = "time"
    time_unit: str | None = None
    zeitgeber: str | None = None
    counts: Any = None
    library_sizes: Any = None
    housekeepers: tuple[str, ...] = ()
    files: tuple[Path, ...] = ()
    _unselected: "Dataset | None" = None
    sparse: ClassVar[bool] = False

    def __post_init__(self) -> None:
        view = self.values.view()
        view.flags.writeable = False
        object.__setattr__(self, "values", view)

    def __len__(self) -> int:
        return len(self.samples)

    def __repr__(self) -> str:
        return f"Dataset({len(self):,} samples × {len(self.genes):,} genes, from {self.scale})"

    def to_frame(self) -> pd.DataFrame:
        """A copy of the values, samples × genes."""
        return pd.DataFrame(self.values.copy(), index=self.samples.index, columns=self.genes)

    def to_anndata(self) -> Any:
        """A copy as an AnnData with the sheet as ``obs``, marked so as not to be logged again."""
        return annotated.to_anndata(self)

    @property
    def own_sheet(self) -> pd.DataFrame:
        """The sheet without the columns that are only our defaults."""
        return self.samples.drop(columns=list(self.defaulted))

    @property
    def time(self) -> np.ndarray:
        """When each sample was taken; NaN where unknown."""
        return self.samples["time"].to_numpy(float)

    @property
    def names(self) -> pd.Index:
        """What each column is matched by: its symbol if the input gave one, else its name."""
        return self.genes if self.symbols is None else self.symbols

    @property
    def whole(self) -> "Dataset":
        """These samples with all genes of the input, before ``select``: for sizes and quality."""
        return self if self._unselected is None else self._unselected.with_sheet_of(self)

    @property
    def time_facts(self) -> dict[str, Any]:
        """The fields that say how the times were written."""
        names = ("in_hours", "on_clock", "time_column", "time_unit", "zeitgeber")
        return {name: getattr(self, name) for name in names}

    def with_sheet_of(self, other: "Dataset") -> Self:
        """The same values, with the sheet that another Dataset has for these samples."""
        return replace(self, samples=other.samples, defaulted=other.defaulted, **other.time_facts)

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
        notes = self.notes if name == "hours" else (*self.notes, f"Times are given in {name}.")
        samples = self.samples.assign(time=time)
        return replace(self, samples=samples, notes=notes, in_hours=False, time_unit=name)

    def require_hours(self) -> None:
        """Refuse bare times that look like minutes, days or another unit than hours."""
        if not self.in_hours:
            require_hours(self.time, self.time_unit)

    def series_codes(self) -> np.ndarray:
        """An integer per sample, 0, 1, …, shared by the samples of one series of one study."""
        return self.samples.groupby(["study", "series"], sort=False).ngroup().to_numpy()

    def find_species(self) -> str | None:
        """The stated species, else the one that the gene identifiers show, else None."""
        return self.species or species_of(self.names)

    def take(self, rows: np.ndarray) -> Self:
        """The samples that a mask or an array of positions picks."""
        return self._cut(
            rows,
            samples=self.samples.iloc[rows],
            library_sizes=None if self.library_sizes is None else self.library_sizes[rows],
            _unselected=None if self._unselected is None else self._unselected.take(rows),
        )

    def keep(self, columns: np.ndarray) -> Self:
        """The genes that a mask or an array of positions picks."""
        symbols = None if self.symbols is None else self.symbols[columns]
        return self._cut(np.s_[:, columns], genes=self.genes[columns], symbols=symbols)

    def with_values(self, values: np.ndarray) -> "Dataset":
        """The same samples and genes with other log2 values, which no counts lie behind."""
        return replace(self, values=values, counts=None, library_sizes=None, _unselected=None)

    def has(self, column: str, allowed: object) -> np.ndarray:
        """Which samples have this value, or one of these values, in a column of the sheet."""
        return columns.has(self.samples, column, allowed)

    def where(self, conditions: Mapping[str, object] | None = None, /, **more: object) -> Self:
        """The samples that meet every condition, as in ``where(condition=["WT", "KO"])``.

        A column's name that ends in ``!`` asks for any other value: ``where({"tissue!": "fat"})``.
        """
        conditions = {**(conditions or {}), **more}
        return self.take(columns.meeting(self.samples, conditions)) if conditions else self

    def exclude(self, names: Iterable[str] | None) -> Self:
        """Without these samples."""
        if not (names := columns.as_list(names)):
            return self
        named = columns.has(self.samples.index.to_frame(name="sample"), "sample", names)
        if named.all():
            raise InputError("`exclude=` leaves no sample.")
        note = f"Left out as asked: {listing(self.samples.index[named])}."
        return replace(self.take(~named), notes=(note, *self.notes))

    def select(self, genes: Iterable[str]) -> Self:
        """Only the rows of the input that measure these genes, under their own names."""
        found = self._match(genes)
        kept = list(dict.fromkeys(column for group in found.columns for column in group))
        if not kept:
            raise InputError(f"None of the genes asked for is in the data. {found.describe()}")
        return replace(
            self.keep(np.array(kept)),
            species=self.find_species(),
            notes=(found.describe(), *self.notes),
            _unselected=self.whole,
        )

    def panel(
        self, genes: Iterable[str], *, species: str | None = None, orthologues: bool = False
    ) -> tuple[np.ndarray, Match]:
        """One column for each of ``genes``: NaN if absent; several rows count as in ``merged``.

        ``species`` is that of ``genes``. If the data's differs, only ``orthologues`` match.
        """
        found = self._match(genes, species, orthologues)
        return self.gathered(found.columns), found

    def gathered(self, groups: Sequence[Sequence[int]]) -> np.ndarray:
        """The log2 values of each group of columns, as one gene."""
        order, sizes = matrix.runs(groups)
        return matrix.merged(self._columns(order), sizes, add=self._amounts_add(sizes))

    def merged(self) -> "Dataset":
        """One column per gene, named as its first row or its symbol.

        Several rows of one gene add up if they are sequencing reads, and otherwise count as the
        mean of their log2 values.
        """
        group, genes = same_gene(self.names, species=self.species)
        if len(genes) == len(group):
            return self if self.symbols is None else replace(self, genes=genes, symbols=None)
        order, sizes = np.argsort(group, kind="stable"), np.bincount(group)
        counts = None if self.counts is None else matrix.summed(self.counts, order, sizes)
        one = replace(self, genes=genes, symbols=None, counts=counts)
        if self.sparse:
            return one
        values = matrix.merged(self._columns(order), sizes, add=self._amounts_add(sizes))
        return replace(one, values=values)

    def _amounts_add(self, sizes: np.ndarray) -> bool:
        if self.housekeepers or sizes.max(initial=0) < 2:
            return False
        # TPM has zeros, and arrays have none.
        return self.counts is not None or (self.scale == "linear" and np.nanmin(self.values) == 0)

    def _columns(self, columns: Any) -> np.ndarray:
        return self.values[:, columns]

    def _cut(self, part: Any, **changes: Any) -> Self:
        counts = None if self.counts is None else self.counts[part]
        return replace(self, values=self.values[part], counts=counts, **changes)

    def _match(
        self, genes: Iterable[str], species: str | None = None, orthologues: bool = False
    ) -> Match:
        how: dict[str, Any] = {"species": species, "orthologues": orthologues}
        found = match(columns.as_list(genes), self.names, available_species=self.species, **how)
        if self.symbols is None or found.obstacle or not found.missing:
            return found
        return found.completed_by_name(self.genes)  # a model may ask for the probes themselves
