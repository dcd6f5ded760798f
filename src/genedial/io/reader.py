"""The one reader behind every command."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from genedial.data import Dataset, Scale
from genedial.errors import InputError, listing
from genedial.io import folder
from genedial.io.formats import FORMATS, guess
from genedial.io.identifiers import with_map
from genedial.io.raw import Options, Raw
from genedial.io.sheets import read_sheet, with_sheet
from genedial.io.source import Source
from genedial.io.workbook import as_text


def read(
    path: str | Path,
    *,
    samples: str | Path | pd.DataFrame | None = None,
    scale: Scale = "auto",
    time_column: str | None = None,
    species: str | None = None,
    housekeepers: Iterable[str] | None = None,
    **options: Any,
) -> Dataset:
    """Read expression data in any format, which is told by its content.

    Parameters
    ----------
    path
        A file; a folder with ``expression.tsv[.gz]`` and ``samples.tsv``; or a folder with a file
        for each sample.
    samples
        The sample sheet, if the file or folder does not hold it.
    scale
        What the values are. By default, what the format or the values show.
    time_column
        The sheet's column of sampling times, if it is not ``time``.
    species
        ``human`` or ``mouse``, where the gene identifiers do not show it.
    housekeepers
        Reference genes, whose mean is taken from each sample's log2 values.
    **options
        ``format``, ``genes_in``, ``decimal``, ``layer``, ``pseudobulk``, ``gene_map`` and
        ``plate_map``: see ``Options``.
    """
    options |= {"samples": samples, "scale": scale, "time_column": time_column}
    return load(path, species=species, housekeepers=housekeepers, **options).to_dataset(copy=False)


def load(path: str | Path, **options: Any) -> Raw:
    """Read what a file or folder holds, and leave its values as they are.

    The options are those of ``Options``. Unlike ``read``, this works whatever the values' scale.
    """
    path = Path(path).expanduser()
    how = settled(path, Options(**options))
    if not path.is_dir():
        raw = _file(path, how)
    elif table := folder.member(path, "expression"):
        raw = folder.with_facts(_file(table, how), path)
    else:
        raw = folder.stack([_file(part, how) for part in folder.parts(path, how.format)], path)
    raw = replace(raw, study=path.resolve().name if path.is_dir() else path.name).told(how)
    return with_sheet(with_map(raw, how.gene_map), how)


def settled(path: Path, options: Options) -> Options:
    """The options, checked, and with the sample sheet read."""
    allowed = {"format": FORMATS, "genes_in": ("rows", "columns"), "decimal": ("point", "comma")}
    for name, choices in allowed.items():
        if (value := getattr(options, name)) is not None and value not in choices:
            raise InputError(f"The {name} must be one of {listing(choices, 20)}; not {value!r}.")
    samples = options.samples
    if samples is None and path.is_dir():
        samples = folder.member(path, "samples")
    return replace(
        options, samples=read_sheet(samples) if isinstance(samples, str | Path) else samples
    )


def _file(path: Path, options: Options) -> Raw:
    stored = Source.at(path)
    source = as_text(stored, options.layer, values=True)
    if source is not stored:
        options = replace(options, layer=None)  # it has named the worksheet
    format = options.format or guess(source)
    if options.pseudobulk and format != "h5ad":
        raise InputError(f"--pseudobulk is for .h5ad files, and {path} is not one.")
    raw = FORMATS[format].load(source, options)
    if raw.values.empty:
        raise InputError(f"{path} holds no values.")
    return replace(raw, format=format)
