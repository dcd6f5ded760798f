"""The one reader behind every command and every job."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from genedial.data import Data, Dataset, Scale, combine
from genedial.data.columns import as_list
from genedial.data.sheet import Sheet
from genedial.errors import InputError
from genedial.io.assembly.loading import load
from genedial.io.table.lists import gene_list

_READING_OPTION = re.compile(r"`((?!samples=)[a-z_]+=[^`]*)`")


def read(
    data: Data | Iterable[Data],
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
    """Read expression data from memory, or in any format, which is told by its content.

    Parameters
    ----------
    data
        A file; a folder with ``expression.tsv[.gz]`` and ``samples.tsv``; a folder with a file for
        each sample; or a DataFrame (samples × genes), an AnnData or a Dataset, which is never
        changed. A list of these is read as a set of studies.
    samples
        The sample sheet, if the data do not hold it.
    scale
        What the values are. By default, what the format or the values show.
    time_column
        The sheet's column of sampling times, if it is not ``time``.
    species
        ``human``, ``mouse`` or ``arabidopsis``, where the gene identifiers do not show it.
    housekeepers
        Reference genes, whose mean is taken from each sample's log2 values.
    where
        Keep only the samples that meet these conditions, as ``Dataset.where`` takes them.
    exclude
        Samples to leave out.
    genes
        Keep only these genes. This and ``housekeepers`` may be the ``Path`` of a list.
    **options
        ``format``, ``genes_in``, ``decimal``, ``layer``, ``pseudobulk``, ``gene_map``,
        ``plate_map``, ``study`` and ``symbols``: see ``Options``.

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
    options |= {"species": species, "housekeepers": housekeepers, "exclude": as_list(exclude)}
    parts, left_out = [], list[str]()
    for one in data if isinstance(data, list | tuple | Iterator) else [data]:
        raw = load(one, **options)
        left_out += raw.left_out
        parts.append(raw.to_dataset(copy=raw.format == "memory"))
    return chosen(parts, where, still_to_exclude(options["exclude"], left_out, parts), genes)


def still_to_exclude(
    names: Iterable[str] | None, left_out: Sequence[str], parts: list[Dataset]
) -> list[str]:
    """The names that ``load`` left: only in the sheet, spelled otherwise, or all that it had."""
    present = [n for n in as_list(names) if any(n in part.samples.index for part in parts)]
    return [name for name in as_list(names) if name not in left_out or name in present]


def as_dataset(
    data: Data, *, samples: str | Path | pd.DataFrame | None = None, **options: Any
) -> Dataset:
    """Any input as a Dataset, as every job takes it. The input is never changed.

    Parameters
    ----------
    data
        A DataFrame (samples × genes), an AnnData (``obs`` is the sample sheet), a path or a
        Dataset, which is never converted a second time. Sparse counts stay sparse.
    samples
        The sample sheet, with the samples' names in a ``sample`` column or in its index.
    **options
        As for ``read``: ``scale``, ``time_column``, ``species``, ``housekeepers`` and so on.

    Returns
    -------
    Dataset
        The log2 values, any raw counts, the completed sheet, and ``notes`` on what was assumed.

    Examples
    --------
    >>> import pandas as pd
    >>> counts = pd.DataFrame({"Per1": [150, 700], "Actb": [9000, 9500]}, index=["a", "b"])
    >>> sheet = pd.DataFrame({"sample": ["b", "a"], "time": ["ZT12", "ZT0"]})
    >>> data = genedial.as_dataset(counts, samples=sheet)
    >>> data.scale, data.time.tolist()
    ('counts', [0.0, 12.0])
    """
    if isinstance(data, Dataset) and samples is None and all(v is None for v in options.values()):
        return data
    try:
        found = read(data, samples=samples, **options)
    except InputError as error:
        raise InputError(_through_read(str(error))) from None
    return replace(found, notes=tuple(dict.fromkeys(map(_through_read, found.notes))))


def _through_read(message: str) -> str:
    """Jobs take no options on how to read their data, so a message must say what does."""
    return _READING_OPTION.sub(r"`genedial.read(data, \1)`", message)


def chosen(
    parts: list[Dataset],
    where: Mapping[str, object] | None,
    exclude: Iterable[str] | None,
    genes: Iterable[str] | Path | None,
) -> Dataset:
    """The samples and genes that are asked for. A name or a value need be in only one part."""
    if len(parts) < 2 or not (where or exclude):
        data = combine([part.exclude(exclude).where(where) for part in parts])
    else:
        sheet = pd.concat([part.samples.rename(columns=str.lower) for part in parts])
        kept = Sheet(samples=sheet.assign(_row=range(len(sheet)))).exclude(exclude).where(where)
        wanted = np.isin(range(len(sheet)), kept.samples["_row"])
        masks = np.split(wanted, np.cumsum([len(part) for part in parts])[:-1])
        left = [part.take(mask) for part, mask in zip(parts, masks, strict=True) if mask.any()]
        data = combine(left)
        notes = [*kept.notes, *data.notes]
        if lost := len(parts) - len(left):
            notes.insert(0, f"`where=` leaves no sample of {lost} of the {len(parts)} inputs.")
        data = replace(data, notes=tuple(notes), files=sum((part.files for part in parts), ()))
    if isinstance(genes, Path):
        data = replace(data, files=(*data.files, genes))
    return data if genes is None else data.select(gene_list(genes))


def pseudobulk(adata: Any, by: str | Iterable[str], *, layer: str | None = None) -> Dataset:
    """Sum single cells' counts by group, without making a sparse matrix dense.

    Parameters
    ----------
    adata
        An AnnData, which is not changed.
    by
        Columns of ``obs``. Cells that share their values make one sample. Its sheet has
        ``cells``, and every column of ``obs`` that is the same within each group.
    layer
        A layer, ``X`` or ``raw``. By default, whichever holds counts.

    Returns
    -------
    Dataset

    Examples
    --------
    >>> cells = genedial.simulate(subjects=4, counts=True).to_dataset().to_anndata()
    >>> len(genedial.io.pseudobulk(cells, "subject"))
    4
    """
    return read(adata, pseudobulk=by, layer=layer)
