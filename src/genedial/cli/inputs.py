"""The options that say how to read DATA."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
import pandas as pd
from cyclopts import Parameter

from genedial.data import Dataset, Scale, combine
from genedial.data.columns import has, spelling
from genedial.errors import InputError, listing
from genedial.io import FORMATS, Options, read, read_chunks, read_genes


def commas(text: str | None) -> list[str]:
    """The items of ``A,B,…``."""
    return [item.strip() for item in (text or "").split(",") if item.strip()]


def assignment(text: str, option: str) -> tuple[str, str]:
    """The two sides of ``NAME=VALUE``."""
    name, equals, value = text.partition("=")
    if not (name.strip() and equals and value.strip()):
        raise InputError(f"{option} takes NAME=VALUE, not {text!r}.")
    return name.strip(), value.strip()


def gene_list(text: str) -> list[str]:
    """The genes of ``A,B,…``, or of the file that it names."""
    if os.access(text, os.F_OK) and not Path(text).is_dir():
        return read_genes(text)
    if text.lower().endswith((".txt", ".csv", ".tsv", ".xlsx")):
        raise InputError(f"There is no file {text}.")
    return commas(text)


@Parameter(name="*", group="Input")
@dataclass(frozen=True, kw_only=True)
class Input:
    samples: Path | None = None
    """The sample sheet."""
    time_column: str | None = None
    """The sheet's column of sampling times, if it is not `time`."""
    where: Annotated[list[str], Parameter(show_default=False)] = field(default_factory=list)
    """Keep only samples with COLUMN=A[,B]. Repeatable."""
    genes: str | None = None
    """Keep only these genes: A,B,… or a file that lists them."""
    scale: Scale = "auto"
    """What the values are. `none` leaves them as they are."""
    species: Literal["human", "mouse"] | None = None
    """The data's species, where its gene identifiers do not show it."""
    housekeepers: str | None = None
    """Reference genes to normalise each sample by: A,B,… or a file that lists them."""
    format: Annotated[str | None, Parameter(help=f"One of {', '.join(FORMATS)}.")] = None
    genes_in: Literal["rows", "columns"] | None = None
    """Where a table has its genes, if their names do not show it."""
    decimal: Literal["point", "comma"] | None = None
    """The decimal mark, if the numbers do not show it."""
    layer: str | None = None
    """Which table of a file to read: a worksheet, an R object, an AnnData layer or `raw`, a GEO
    platform, or `tpm` for salmon and kallisto."""
    pseudobulk: str | None = None
    """Sum the single cells of an .h5ad by these columns of `obs`: A,B,…"""
    gene_map: Path | None = None
    """A table with the gene of each probe or transcript."""
    plate_map: Path | None = None
    """A table with the sample and gene in each qPCR well."""

    def options(self) -> dict[str, Any]:
        """The keywords for ``genedial.read``."""
        given = {option.name: getattr(self, option.name) for option in fields(Options)}
        housekeepers = gene_list(self.housekeepers) if self.housekeepers else None
        return given | {"housekeepers": housekeepers, "pseudobulk": commas(self.pseudobulk)}

    def conditions(self) -> dict[str, list[str]]:
        """The values that ``--where`` allows in each column."""
        pairs = [assignment(condition, "--where") for condition in self.where]
        if len({column.lower() for column, _ in pairs}) < len(pairs):
            raise InputError("--where names a column twice. List its values at once: COLUMN=A,B.")
        return {column: commas(values) for column, values in pairs}

    def gene_names(self) -> list[str] | None:
        """The genes that ``--genes`` keeps, or None for all."""
        return gene_list(self.genes) if self.genes else None

    def load(self, path: Path) -> Dataset:
        """Read one DATA argument."""
        return self.load_all([path])

    def load_all(self, paths: list[Path]) -> Dataset:
        """Read several DATA arguments as one set of studies."""
        conditions, genes, options = self.conditions(), self.gene_names(), self.options()
        data = combine(_meeting([read(path, **options) for path in paths], conditions))
        return data if genes is None else data.select(genes)

    def load_chunks(self, path: Path) -> Iterator[Dataset]:
        """Read one DATA argument in pieces that fit in memory and never split a series.

        The sheet's column ``file_order`` gives each sample's place in the file.
        """
        genes = self.gene_names()
        for piece in read_chunks(path, where=self.conditions(), **self.options()):
            yield piece if genes is None else piece.select(genes)

    def files(self, *paths: Path) -> list[Path]:
        """``paths``, and the files that these options name."""
        lists = [Path(t) for t in (self.genes, self.housekeepers) if t and os.access(t, os.F_OK)]
        named = [self.samples, self.gene_map, self.plate_map, *filter(Path.is_file, lists)]
        return [*paths, *filter(None, named)]


DEFAULT_INPUT = Input()


def _meeting(parts: list[Dataset], conditions: Mapping[str, list[str]]) -> list[Dataset]:
    """The samples that meet the conditions. A value need be in only one of the inputs."""
    if len(parts) == 1 or not conditions:
        return [part.where(conditions) for part in parts]
    keep = np.ones(sum(map(len, parts)), bool)
    for column, values in conditions.items():
        if not any(spelling(part.samples, column) for part in parts):
            raise InputError(f"No input's sample sheet has a column {column!r}.")
        keep &= has(
            pd.concat([_cells(part, column) for part in parts]).to_frame(column), column, values
        )
    masks = np.split(keep, np.cumsum([len(part) for part in parts])[:-1])
    kept = [part.take(mask) for part, mask in zip(parts, masks, strict=True) if mask.any()]
    if not kept:
        raise InputError(f"No sample meets the conditions on {listing(conditions)} at once.")
    if len(kept) < len(parts):
        note = f"--where leaves no sample of {len(parts) - len(kept)} of the {len(parts)} inputs."
        kept[0] = replace(kept[0], notes=(*kept[0].notes, note))
    return kept


def _cells(part: Dataset, column: str) -> pd.Series:
    """A column of the sheet, or blanks if it has none."""
    found = spelling(part.samples, column)
    return pd.Series(None if found is None else part.samples[found], part.samples.index, object)
