"""The Dataset: a samples × genes matrix and its sample sheet."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from genedial.data import matrix
from genedial.data.columns import as_list
from genedial.data.sheet import Sheet
from genedial.errors import InputError
from genedial.genes import Match, match, same_gene, species_of


@dataclass(frozen=True, eq=False, repr=False)
class Dataset(Sheet):
    """Expression values, ready for analysis. Make one with ``read`` or ``as_dataset``.

    Attributes
    ----------
    values
        Samples × genes, read-only, in log2 unless the scale was ``none``. NaN is missing.
    genes
        The genes as the input spelled them. Several may measure the same gene.
    samples, notes
        The completed sample sheet, and what was assumed on the way in; see ``Sheet``.
    scale
        The scale that the values came on.
    species
        ``human``, ``mouse`` or ``arabidopsis``, where the input or the user said so.
    symbols
        A gene's name for each column, where a probe map or an annotation gave them.
    counts
        The raw counts, samples × genes, if that is what came; sparse if they came sparse.
    sparse
        Whether they did. Asking for ``values`` would then make a dense matrix.
    library_sizes
        Each sample's total count, over all genes of the input.
    housekeepers
        The genes that ``values`` are relative to, in place of any other normalisation.
    sign_unknown
        Whether they are a few genes on no stated scale, which could as well be ΔCt as log2.
    files
        The files that were read.
    """

    values: np.ndarray
    genes: pd.Index
    scale: str = "log2"
    species: str | None = None
    symbols: pd.Index | None = None
    counts: Any = None
    library_sizes: Any = None
    housekeepers: tuple[str, ...] = ()
    sign_unknown: bool = False
    files: tuple[Path, ...] = ()
    _unselected: "tuple[Dataset, np.ndarray] | None" = None  # and these samples' rows in it
    sparse: ClassVar[bool] = False

    def __post_init__(self) -> None:
        view = self.values.view()
        view.flags.writeable = False
        object.__setattr__(self, "values", view)

    def __repr__(self) -> str:
        return f"Dataset({len(self):,} samples × {len(self.genes):,} genes, from {self.scale})"

    def __getitem__(self, rows: Any) -> Self:
        """``take``, by which scikit-learn splits its folds."""
        return self.take(np.atleast_1d(np.arange(len(self))[rows]))

    @property
    def shape(self) -> tuple[int, int]:
        """How many samples and genes there are."""
        return len(self), len(self.genes)

    def to_frame(self) -> pd.DataFrame:
        """A copy of the values, samples × genes."""
        return pd.DataFrame(self.values.copy(), index=self.samples.index, columns=self.genes)

    def to_anndata(self) -> Any:
        """A copy as an AnnData with the sheet as ``obs``, marked so as not to be logged again."""
        try:
            from anndata import AnnData
        except ImportError:
            raise InputError("AnnData needs genedial's `anndata` extra.") from None
        obs = self.own_sheet.set_axis(self.samples.index.astype(object))
        for name in obs.columns[[kind.kind == "O" for kind in obs.dtypes]]:
            obs[name] = obs[name].map(str, na_action="ignore").astype("category")  # as HDF5 needs
        var = pd.DataFrame(index=self.genes.astype(object))
        if self.symbols is not None:
            var["symbol"] = self.symbols.to_numpy(object)
        layers = {} if self.counts is None else {"counts": self.counts.copy()}
        mark = {"scale": "none" if self.scale == "none" else "log2", "species": self.species or ""}
        return AnnData(self.values.copy(), obs=obs, var=var, layers=layers, uns={"genedial": mark})

    @property
    def names(self) -> pd.Index:
        """What each column is matched by: its symbol if the input gave one, else its name."""
        return self.genes if self.symbols is None else self.symbols

    @property
    def whole(self) -> "Dataset":
        """These samples with all genes of the input, before ``select``: for sizes and quality."""
        return self._restored or self

    @cached_property
    def _restored(self) -> "Dataset | None":
        if self._unselected is None:
            return None
        whole, rows = self._unselected
        same = np.array_equal(rows, np.arange(len(whole)))
        return replace(whole if same else whole.take(rows), **self.sheet_fields)

    def require_sign(self) -> None:
        """Refuse values that may be upside down, for an answer that would turn with them."""
        if self.sign_unknown:
            raise InputError(
                "Nothing shows whether these few genes are in log2 or in ΔCt, whose peaks would be "
                '12 hours wrong. Give `genedial.read(data, scale="log2")` or '
                '`genedial.read(data, scale="ct")`.'
            )

    def find_species(self) -> str | None:
        """The stated species, else the one that the gene identifiers show, else None."""
        return self.species or species_of(self.names)

    def take(self, rows: np.ndarray) -> Self:
        """The samples that a mask or an array of positions picks."""
        rows = np.arange(len(self))[rows]
        sizes = None if self.library_sizes is None else self.library_sizes[rows]
        whole = self._unselected and (self._unselected[0], self._unselected[1][rows])
        sheet = self.samples.take(rows)
        return self._cut(rows, 0, samples=sheet, library_sizes=sizes, _unselected=whole)

    def keep(self, columns: np.ndarray) -> Self:
        """The genes that a mask or an array of positions picks."""
        columns = np.arange(len(self.genes))[columns]
        symbols = None if self.symbols is None else self.symbols[columns]
        return self._cut(columns, 1, genes=self.genes[columns], symbols=symbols)

    def with_values(self, values: np.ndarray) -> "Dataset":
        """The same samples and genes with other log2 values, which no counts lie behind."""
        return replace(self, values=values, counts=None, library_sizes=None, _unselected=None)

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
            _unselected=self._unselected or (self, np.arange(len(self))),
        )

    def panel(
        self, genes: Iterable[str], *, species: str | None = None, orthologues: bool = False
    ) -> tuple[np.ndarray, Match]:
        """One column for each of ``genes``: NaN if absent; several rows count as in ``merged``.

        ``species`` is that of ``genes``. If the data's differs, only ``orthologues`` match.
        """
        found = self._match(genes, species=species, orthologues=orthologues)
        return self.gathered(found.columns), found

    def gathered(self, groups: Sequence[Sequence[int]]) -> np.ndarray:
        """The log2 values of each group of columns, as one gene."""
        return self._merged(*matrix.runs(groups))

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
        return one if self.sparse else replace(one, values=self._merged(order, sizes))

    def _merged(self, order: np.ndarray, sizes: np.ndarray) -> np.ndarray:
        add = not self.housekeepers and sizes.max(initial=0) > 1
        if add and self.counts is None:  # TPM has zeros, and arrays have none
            add = self.scale == "linear" and np.nanmin(self.values) == 0
        return matrix.merged(self._columns(order), sizes, add=add)

    def _columns(self, columns: Any) -> np.ndarray:
        return self.values[:, columns]

    def _cut(self, kept: np.ndarray, axis: int, **changes: Any) -> Self:
        counts = None if self.counts is None else matrix.taken(self.counts, kept, axis)
        return replace(self, values=matrix.taken(self.values, kept, axis), counts=counts, **changes)

    def _match(self, genes: Iterable[str], **how: Any) -> Match:
        found = match(as_list(genes), self.names, available_species=self.species, **how)
        if self.symbols is None or found.obstacle or not found.missing:
            return found
        return found.completed_by_name(self.genes)  # a model may ask for the probes themselves
