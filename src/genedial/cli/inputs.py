"""The options that say how to read DATA."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Annotated, Any, Literal

from cyclopts import Parameter

from genedial.data import Dataset, Scale
from genedial.errors import InputError
from genedial.io import FORMATS, read, read_chunks, read_genes


def commas(text: str | None) -> list[str]:
    """The items of ``A,B,…``."""
    return [item.strip() for item in (text or "").split(",") if item.strip()]


def assignment(text: str, option: str) -> tuple[str, str]:
    """The two sides of ``NAME=VALUE``."""
    name, equals, value = text.partition("=")
    if not (name.strip() and equals and value.strip()):
        raise InputError(f"{option} takes NAME=VALUE, not {text!r}.")
    return name.strip(), value.strip()


def conditions(where: list[str]) -> dict[str, list[str]]:
    """The values that ``--where`` allows in each column; after ``!=``, its name ends in ``!``."""
    pairs = [assignment(condition, "--where") for condition in where]
    if len({column.lower() for column, _ in pairs}) < len(pairs):
        raise InputError("--where names a column twice. List its values at once: COLUMN=A,B.")
    return {column: commas(values) for column, values in pairs}


def genes_or_file(text: str | None) -> list[str] | Path | None:
    """The genes of ``A,B,…``, or the file that it names."""
    if text and os.access(text, os.F_OK) and not Path(text).is_dir():
        return Path(text)
    if text and text.lower().endswith((".txt", ".csv", ".tsv", ".xlsx")):
        raise InputError(f"There is no file {text}.")
    return commas(text) or None


def gene_list(text: str) -> list[str]:
    """The genes of ``A,B,…``, or of the file that it names."""
    given = genes_or_file(text)
    return read_genes(given) if isinstance(given, Path) else given or []


@Parameter(name="*", group="Input")
@dataclass(frozen=True, kw_only=True)
class Input:
    samples: Path | None = None
    """The sample sheet."""
    time_column: str | None = None
    """The sheet's column of sampling times, if it is not `time`."""
    where: Annotated[list[str], Parameter(show_default=False)] = field(default_factory=list)
    """Keep only samples with COLUMN=A[,B], or with COLUMN!=A[,B]. Repeatable."""
    exclude: str | None = None
    """Leave out these samples: A,B,…"""
    genes: str | None = None
    """Keep only these genes: A,B,… or a file that lists them."""
    scale: Scale = "auto"
    """What the values are. `none` leaves them as they are."""
    species: Literal["human", "mouse", "arabidopsis"] | None = None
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
    platform, a measure such as `tpm`, or STAR's strand."""
    pseudobulk: str | None = None
    """Sum single cells' counts by these columns of their sheet: A,B,…"""
    gene_map: Path | None = None
    """A table with the gene of each probe or transcript, or a GEO platform such as GPL570."""
    plate_map: Path | None = None
    """A table with the sample and gene in each qPCR well."""

    def options(self) -> dict[str, Any]:
        """The keywords for ``genedial.read``."""
        given = {option.name: getattr(self, option.name) for option in fields(self)}
        lists = {"pseudobulk": commas(self.pseudobulk), "exclude": commas(self.exclude)}
        chosen = {"where": conditions(self.where), "genes": genes_or_file(self.genes)}
        return given | lists | chosen | {"housekeepers": genes_or_file(self.housekeepers)}

    def load(self, path: Path) -> Dataset:
        """Read one DATA argument."""
        return self.load_all([path])

    def load_all(self, paths: list[Path]) -> Dataset:
        """Read several DATA arguments as one set of studies."""
        return read(paths, **self.options())

    def load_chunks(self, path: Path) -> Iterator[Dataset]:
        """Read one DATA argument in pieces that fit in memory and never split a series.

        The sheet's column ``file_order`` gives each sample's place in the file.
        """
        return read_chunks(path, **self.options())

    def files(self, *paths: Path) -> list[Path]:
        """``paths``, and the files that these options name."""
        lists = map(genes_or_file, (self.genes, self.housekeepers))
        named = [self.samples, self.gene_map, self.plate_map, *lists]
        return [*paths, *(file for file in named if isinstance(file, Path) and file.exists())]


DEFAULT_INPUT = Input()
