"""What a user may say about an input."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

import pandas as pd

from genedial.data import Raw, Scale
from genedial.errors import InputError, listing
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
    study
        The study of samples for which the sheet names none; by default, the file's name.
    symbols
        A gene's name for each column of the values, to match it by; blank where unknown.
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
    study: str | None = None
    symbols: Iterable[str | None] | None = None

    def __post_init__(self) -> None:
        for name, choices in {
            "genes_in": ("rows", "columns"),
            "decimal": ("point", "comma"),
        }.items():
            if (value := getattr(self, name)) not in (None, *choices):
                raise InputError(f"The {name} must be one of {listing(choices)}; not {value!r}.")

    def applied_to(self, raw: Raw) -> Raw:
        """``raw`` with what the user says in place of what the file says."""
        own = None if self.scale == "none" else raw.housekeepers
        return replace(
            raw,
            scale=raw.scale if self.scale == "auto" else self.scale,
            time_column=self.time_column,
            species=self.species or raw.species,
            study=self.study or raw.study,
            symbols=raw.symbols if self.symbols is None else list(self.symbols),
            housekeepers=own if self.housekeepers is None else gene_list(self.housekeepers),
        )
