"""The one gate through which every input becomes a Dataset."""

from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any, Self, TypeAlias

import numpy as np
import pandas as pd

from genedial.data import checks
from genedial.data.completion import complete
from genedial.data.dataset import Dataset
from genedial.data.direction import could_be_delta_ct
from genedial.data.matrix import are_counts, dense
from genedial.data.recognition import Distribution, resolve
from genedial.data.scale import AS_CPM, Scale, convert, from_natural_log, library_sizes, relative
from genedial.data.sheet import Sheet
from genedial.data.sparse import SparseDataset
from genedial.errors import InputError
from genedial.genes import check_species

_UNLESS_CT = 'Scale: log2 (ΔCt would need `scale="ct"`).'
# Any stands for AnnData, an optional dependency.
Data: TypeAlias = Dataset | pd.DataFrame | str | PathLike | Any


@dataclass(frozen=True, eq=False, repr=False)
class Raw:
    """Values as they were written, and all else that their file or their user says about them.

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
    origin
        The Dataset that the values are from, if they have been through the gate before.
    """

    matrix: Any
    names: pd.Index
    genes: pd.Index
    samples: pd.DataFrame | None = None
    scale: Scale = "auto"
    time_column: str | None = None
    species: str | None = None
    symbols: Any = None
    housekeepers: list[str] | None = None
    transcripts: bool = False
    format: str = "table"
    genes_in: str = "rows"
    study: str = "study"
    notes: tuple[str, ...] = ()
    files: tuple[Path, ...] = ()
    ambiguity: str | None = None
    left_out: tuple[str, ...] = ()
    origin: Dataset | None = None

    def __post_init__(self) -> None:
        for axis in ("names", "genes"):
            if not isinstance(names := getattr(self, axis), pd.Index):
                object.__setattr__(self, axis, pd.Index(names))

    @classmethod
    def of(cls, values: pd.DataFrame, **facts: Any) -> Self:
        """From a table of samples × genes."""
        return cls(values.to_numpy(), values.index, values.columns, **facts)

    @property
    def values(self) -> pd.DataFrame:
        """The matrix as a dense table."""
        values = self.matrix if isinstance(self.matrix, np.ndarray) else dense(self.matrix)
        return pd.DataFrame(values, self.names, self.genes, copy=False)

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

    def sheet(self) -> Sheet:
        """The completed sample sheet."""
        table, names = self.samples, checks.sample_names(self.names)
        if self.origin and table is None:
            if not self.time_column:
                return Sheet(**self.origin.sheet_fields)
            table = self.origin.samples.drop(columns=list(self.origin.defaulted - {"study"}))
        return complete(table, names, time_column=self.time_column, study=self.study)

    def to_dataset(self, *, copy: bool = True) -> Dataset:
        """Check the values and bring them to log2: in place, if ``copy`` is false."""
        if self.ambiguity and self.scale == "auto":
            raise InputError(self.ambiguity)
        if 0 in self.matrix.shape:
            raise InputError(
                "The data are empty: {} samples × {} genes.".format(*self.matrix.shape)
            )
        genes = checks.gene_names(self.genes)
        checks.refuse_turned(self.names, genes, self.samples)
        sheet, symbols = self.sheet(), checks.symbols(self.symbols, genes)
        names = genes if symbols is None else symbols
        about = sheet.sheet_fields
        about |= {"genes": genes, "symbols": symbols, "files": self.files}
        about["species"] = check_species(self.species, names)
        notes = dict.fromkeys([*sheet.notes, *checks.on_names(names), *self.notes])
        before = self.origin if self.origin and self.origin.scale != "none" else None
        sparse = hasattr(self.matrix, "nnz") and not self.housekeepers
        if sparse and (before or (self.scale in ("auto", "counts") and are_counts(self.matrix))):
            about |= {"counts": self.matrix.tocsr(), "library_sizes": library_sizes(self.matrix)}
            data: Dataset = SparseDataset(scale="counts", notes=(*notes, AS_CPM), **about)
        else:
            ours = not copy and isinstance(self.matrix, np.ndarray) and self.matrix.flags.writeable
            values = np.asarray(self.matrix, float) if ours else dense(self.matrix)
            data = Dataset(values, notes=tuple(notes), **about)
            data = self._converted(values, data, "none" if before else self.scale)
        if not before:
            return data
        kept = ["scale", "counts", "library_sizes", "sign_unknown"]
        kept += [] if self.housekeepers else ["housekeepers", "_unselected"]
        # Its own last note has stated the scale.
        return replace(data, notes=data.notes[:-1], **{key: getattr(before, key) for key in kept})

    def _converted(self, values: np.ndarray, data: Dataset, stated: Scale) -> Dataset:
        """``data``, whose ``values`` these are, once they have been brought to log2 in place."""
        seen, keepers = Distribution(values), self.housekeepers
        said = checks.on_values(seen, data.samples.index, data.genes)
        scale = resolve(seen, stated)
        if scale == "counts":
            counts = values.astype(np.float32 if seen.high <= 2**24 else np.float64)  # as exact
            data = replace(data, counts=counts, library_sizes=library_sizes(values))
        assumed = stated == "auto" and scale == "log2"
        said += from_natural_log(values) if assumed else []
        *warnings, statement = convert(values, scale, by_library=not keepers)
        if assumed and could_be_delta_ct(data):
            data, statement = replace(data, sign_unknown=True), _UNLESS_CT
        said += warnings + (relative(values, keepers, data) if keepers else [])
        notes = (*dict.fromkeys([*said, *data.notes]), statement)
        return replace(data, scale=scale, housekeepers=tuple(keepers or ()), notes=notes)
