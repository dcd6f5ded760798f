"""What goes into every format's reader, and what comes out."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
import pandas as pd

from genedial.data import Dataset, Matrix, Scale, as_dataset
from genedial.data.matrix import dense
from genedial.errors import InputError
from genedial.io.table.lists import gene_list


@dataclass(frozen=True, kw_only=True)
class Options:
    """How to read a file, where its content does not show it.

    Attributes
    ----------
    format
        A name in ``FORMATS``, in place of the guess.
    samples
        The sample sheet: a file or a table. Its columns replace those of the file's own sheet.
    scale, time_column, species, housekeepers
        As for ``read``.
    genes_in
        Whether a table has its genes in rows or in columns.
    decimal
        The decimal mark.
    layer
        The table to read from a file that has several: a worksheet, an R object, an AnnData
        layer (or ``X`` or ``raw``), or a measure such as ``tpm``.
    pseudobulk
        Columns of the cells' sheet. The cells that share their values are summed.
    gene_map
        The gene of each probe or transcript: a table, a mapping, or a GEO platform such as
        ``GPL570``, which is downloaded.
    plate_map
        A table that gives the sample and the gene in each well of a qPCR plate.
    """

    format: str | None = None
    samples: str | Path | pd.DataFrame | None = None
    scale: Scale = "auto"
    time_column: str | None = None
    species: str | None = None
    housekeepers: Iterable[str] | Path | None = None
    genes_in: Literal["rows", "columns"] | None = None
    decimal: Literal["point", "comma"] | None = None
    layer: str | None = None
    pseudobulk: str | Iterable[str] | None = None
    gene_map: str | Path | Mapping[str, str] | pd.Series | pd.DataFrame | None = None
    plate_map: str | Path | None = None


@dataclass(frozen=True, eq=False, repr=False)
class Raw:
    """A file's values as they were written, and all else that the file says about them.

    Attributes
    ----------
    matrix, names, genes
        Samples × genes, sparse if the file's is, with their names as spelled. NaN is missing.
    samples
        The sample sheet, if there is one. It may have other rows, in another order.
    scale
        The scale, where the format or the user gives it; else ``auto``.
    symbols
        A gene's name for each column, blank where unknown.
    housekeepers
        The reference genes that the file names.
    transcripts
        Whether the columns are transcripts that are not yet summed to genes.
    ambiguity
        Why the scale must be stated, if it must.
    format, genes_in, files, left_out
        How the file was read.
    """

    matrix: Any
    names: pd.Index
    genes: pd.Index
    samples: pd.DataFrame | None = None
    scale: Scale = "auto"
    time_column: str | None = None
    species: str | None = None
    symbols: list[str] | None = None
    housekeepers: list[str] | None = None
    transcripts: bool = False
    format: str = "table"
    genes_in: str = "rows"
    study: str = "study"
    notes: tuple[str, ...] = ()
    files: tuple[Path, ...] = ()
    ambiguity: str | None = None
    left_out: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        for axis in ("names", "genes"):
            object.__setattr__(self, axis, pd.Index(getattr(self, axis)))

    @classmethod
    def of(cls, values: pd.DataFrame, **facts: Any) -> Self:
        """From a table of samples × genes."""
        return cls(values.to_numpy(), values.index, values.columns, **facts)

    @property
    def sparse(self) -> bool:
        """Whether the matrix is sparse counts."""
        return not isinstance(self.matrix, np.ndarray)

    @property
    def values(self) -> pd.DataFrame:
        """The matrix as a dense table."""
        matrix = dense(self.matrix) if self.sparse else self.matrix
        return pd.DataFrame(matrix, self.names, self.genes, copy=False)

    def take(self, rows: np.ndarray) -> Self:
        """The samples that a mask or an array of positions picks."""
        sheet = self.samples
        if sheet is not None and sheet.index.equals(self.names):
            sheet = sheet.iloc[rows]
        return replace(self, matrix=self.matrix[rows], names=self.names[rows], samples=sheet)

    def holding(self, values: pd.DataFrame, **changes: Any) -> Self:
        """The same, with another table of samples × genes."""
        axes = {"names": values.index, "genes": values.columns}
        return replace(self, matrix=values.to_numpy(), **axes, **changes)

    def renamed(self, names: Any) -> Self:
        """The same samples under other names, in the file's own sheet too."""
        sheet = None if self.samples is None else self.samples.set_axis(names)
        return replace(self, names=names, samples=sheet)

    def noting(self, *notes: str) -> Self:
        """The same, with more notes."""
        return replace(self, notes=(*self.notes, *notes))

    def to_dataset(self, *, copy: bool = True) -> Dataset:
        """Pass the values through the gate, which checks them and brings them to log2."""
        if self.ambiguity and self.scale == "auto":
            raise InputError(self.ambiguity)
        return as_dataset(
            Matrix(self.matrix, self.names, self.genes) if self.sparse else self.values,
            samples=self.samples,
            scale=self.scale,
            time_column=self.time_column,
            species=self.species,
            study=self.study,
            housekeepers=self.housekeepers,
            symbols=self.symbols,
            notes=self.notes,
            files=self.files,
            copy=copy,
        )

    def outline(self) -> Dataset:
        """The samples as the gate completes them, with no values."""
        blank = pd.DataFrame({"any": 0.0}, self.names)
        bare = replace(self, matrix=blank.to_numpy(), genes=blank.columns, scale="none")
        data = replace(bare, symbols=None, housekeepers=None).to_dataset()
        return replace(data, notes=data.notes[:-1])  # the last states the scale

    def told(self, options: Options) -> Self:
        """The same, with what the user says in place of what the file says."""
        own = None if options.scale == "none" else self.housekeepers
        return replace(
            self,
            scale=self.scale if options.scale == "auto" else options.scale,
            time_column=options.time_column,
            species=options.species or self.species,
            housekeepers=own if options.housekeepers is None else gene_list(options.housekeepers),
        )
