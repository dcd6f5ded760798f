"""The one reader behind every command."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from genedial.data import Dataset, Scale, combine
from genedial.data.columns import as_list
from genedial.errors import InputError, listing
from genedial.io.assembly import folder
from genedial.io.assembly.maps import with_map
from genedial.io.assembly.sheets import read_sheet, with_sheet
from genedial.io.assembly.stacking import stack
from genedial.io.formats import FORMATS, guess
from genedial.io.layout.annotated import summed_cells
from genedial.io.layout.raw import Options, Raw
from genedial.io.layout.units import with_ambiguity
from genedial.io.source.file import Source
from genedial.io.source.workbook import worksheet
from genedial.io.table.lists import gene_list


def read(
    path: str | Path | Iterable[str | Path],
    *,
    samples: str | Path | pd.DataFrame | None = None,
    scale: Scale = "auto",
    time_column: str | None = None,
    species: str | None = None,
    housekeepers: Iterable[str] | Path | None = None,
    where: Mapping[str, object] | None = None,
    exclude: Iterable[str] | None = None,
    genes: Iterable[str] | Path | None = None,
    **options: Any,
) -> Dataset:
    """Read expression data in any format, which is told by its content.

    Parameters
    ----------
    path
        A file; a folder with ``expression.tsv[.gz]`` and ``samples.tsv``; or a folder with a file
        for each sample. Several are read as a set of studies.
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
    where
        Keep only the samples that meet these conditions, as ``Dataset.where`` takes them.
    exclude
        Samples to leave out.
    genes
        Keep only these genes. This and ``housekeepers`` may be the ``Path`` of a list.
    **options
        ``format``, ``genes_in``, ``decimal``, ``layer``, ``pseudobulk``, ``gene_map`` and
        ``plate_map``: see ``Options``.

    Returns
    -------
    Dataset
        The values in log2, the sample sheet, and ``notes`` on how they were understood.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> path = pathlib.Path(tempfile.mkdtemp(), "liver.csv")
    >>> _ = path.write_text("gene,ZT0,ZT8,ZT16\\nPer1,5.1,8.2,6.3\\nDbp,4.4,9.1,6.0\\n")
    >>> genedial.read(path, exclude=["ZT8"]).time.tolist()
    [0.0, 16.0]
    """
    options |= {"samples": samples, "scale": scale, "time_column": time_column}
    options |= {"species": species, "housekeepers": housekeepers}
    paths = [path] if isinstance(path, str | PathLike) else path
    unwanted = as_list(exclude)
    parts, rest = [], set(unwanted)
    for one in paths:
        raw = load(one, exclude=unwanted, **options)
        rest -= set(raw.left_out)
        parts.append(raw.to_dataset(copy=False))
    # These are named only by the sheet, spelled otherwise, or all that an input has.
    later = [n for n in unwanted if n in rest or any(n in part.samples.index for part in parts)]
    return with_genes(combine(_chosen(parts, where, later)), genes)


def load(path: str | Path, *, exclude: Iterable[str] | None = None, **options: Any) -> Raw:
    """Read what a file or folder holds, and leave its values as they are.

    Parameters
    ----------
    path, **options
        As for ``read``, but the values may be on any scale.
    exclude
        Samples that the file names exactly so, dropped before they sway anything.

    Returns
    -------
    Raw

    Examples
    --------
    >>> import tempfile
    >>> genedial.simulate(subjects=4).write(folder := tempfile.mkdtemp())
    >>> len(genedial.io.load(folder).names)
    24
    """
    path = Path(path).expanduser()
    how, named = settled(path, Options(**options))
    if not path.is_dir():
        raw = _file(path, how)
    elif table := folder.member(path, "expression"):
        raw = folder.with_facts(_file(table, how), path)
    else:
        raw = stack([_file(part, how) for part in folder.parts(path, how.format)], path)
    study = path.resolve().name if path.is_dir() else path.name
    raw = replace(raw, study=study, files=(*raw.files, *named)).told(how)
    if (out := raw.names.isin(as_list(exclude))).any() and not out.all():
        raw = replace(raw.take(~out), left_out=tuple(raw.names[out]))
        raw = raw.noting(f"Left out as asked: {listing(raw.left_out)}.")
    raw = with_sheet(with_map(raw, how.gene_map), how)
    # An .h5ad is summed as it is read, since it need not fit in memory.
    return summed_cells(raw, how.pseudobulk) if how.pseudobulk and raw.format != "h5ad" else raw


def settled(path: Path, options: Options) -> tuple[Options, list[Path]]:
    """The options, checked and with the sample sheet read, and the files that they name."""
    allowed = {"format": FORMATS, "genes_in": ("rows", "columns"), "decimal": ("point", "comma")}
    for name, choices in allowed.items():
        if (value := getattr(options, name)) is not None and value not in choices:
            raise InputError(f"The {name} must be one of {listing(choices, 20)}; not {value!r}.")
    samples = options.samples
    if samples is None and path.is_dir():
        samples = folder.member(path, "samples")
    listed = options.housekeepers if isinstance(options.housekeepers, Path) else None
    named = (samples, options.gene_map, options.plate_map, listed)
    files = [Path(name).expanduser() for name in named if isinstance(name, str | Path)]
    files = [file for file in files if file.exists()]  # a GEO platform is no file
    samples = read_sheet(samples) if isinstance(samples, str | Path) else samples
    return replace(options, samples=samples), files


def with_genes(data: Dataset, genes: Iterable[str] | Path | None) -> Dataset:
    """Only these genes, if any are named."""
    if isinstance(genes, Path):
        data = replace(data, files=(*data.files, genes))
    return data if genes is None else data.select(gene_list(genes))


def _chosen(
    parts: list[Dataset], where: Mapping[str, object] | None, exclude: Iterable[str] | None
) -> list[Dataset]:
    """The samples that are asked for. A name or a value need be in only one of the inputs."""
    if len(parts) < 2 or not (where or exclude):
        return [part.exclude(exclude).where(where) for part in parts]
    sheet = pd.concat([part.samples.rename(columns=str.lower) for part in parts])
    rows = np.arange(len(sheet))
    kept = Dataset(rows[:, None], pd.Index(["row"]), sheet).exclude(exclude).where(where)
    masks = np.split(np.isin(rows, kept.values), np.cumsum([len(part) for part in parts])[:-1])
    first, *rest = [part.take(mask) for part, mask in zip(parts, masks, strict=True) if mask.any()]
    notes = [*first.notes, *kept.notes]
    if lost := len(parts) - 1 - len(rest):
        notes.append(f"`where=` leaves no sample of {lost} of the {len(parts)} inputs.")
    files = tuple(path for part in parts for path in part.files)
    return [replace(first, notes=tuple(notes), files=files), *rest]


def _file(path: Path, options: Options) -> Raw:
    stored = Source.at(path)
    source = worksheet(stored, options.layer, values=True)
    if source is not stored:
        options = replace(options, layer=None)  # it has named the worksheet
    format = options.format or guess(source)
    raw = FORMATS[format].load(source, options)
    if 0 in raw.matrix.shape:
        raise InputError(f"{path} holds no values.")
    raw = with_ambiguity(raw, [source.sheet, path.name])
    return replace(raw, format=format, files=(path, *raw.files))
