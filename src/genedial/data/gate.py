"""The one gate through which every input becomes a Dataset."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from genedial.data import annotated, matrix, sheet
from genedial.data.columns import as_list, as_text
from genedial.data.dataset import Dataset
from genedial.data.scale import (
    AS_CPM,
    Scale,
    convert,
    could_be_delta_ct,
    from_natural_log,
    library_sizes,
    resolve,
)
from genedial.data.sparse import SparseDataset
from genedial.errors import InputError, listing
from genedial.genes import check_species, gene_share, match, species_of

Data: TypeAlias = Dataset | pd.DataFrame | Any  # Any stands for AnnData, an optional dependency


def as_dataset(
    data: Data,
    *,
    samples: pd.DataFrame | None = None,
    scale: Scale = "auto",
    time_column: str | None = None,
    species: str | None = None,
    study: str = "study",
    housekeepers: Iterable[str] | None = None,
    symbols: Iterable[str | None] | None = None,
    notes: Iterable[str] = (),
    files: Iterable[Path] = (),
    copy: bool = True,
) -> Dataset:
    """Check expression values and bring a copy of them to log2. The input is never changed.

    Parameters
    ----------
    data
        A DataFrame (samples × genes), an AnnData (``obs`` is the sample sheet) or a Dataset.
        Sparse counts stay sparse, in an AnnData or in a ``Matrix``. A Dataset takes any
        options given here, but is never converted a second time.
    samples
        The sample sheet, with the samples' names in a ``sample`` column or in its index.
    scale
        What the values are. ``auto`` recognises that or asks; ``none`` leaves them as they are.
    time_column
        The sheet's column of sampling times, if it is not ``time``.
    species
        ``human`` or ``mouse``, where the gene identifiers do not show it.
    study
        The study of samples for which the sheet names none.
    housekeepers
        Reference genes, whose mean log2 value is subtracted from each sample.
    symbols
        A gene's name for each column, to match it by; blank where unknown.
    notes
        Sentences to pass on to the user.
    files
        The files that the values came from, for reports.
    copy
        False hands over a DataFrame that is no longer needed, to be converted in place.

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
    keepers = as_list(housekeepers)
    if isinstance(data, Dataset):
        stated = samples is not None or time_column or species or keepers or symbols is not None
        if scale in ("auto", data.scale) and not (stated or notes):
            return data
    given = _unpack(data, scale, copy, keep_sparse=not keepers)
    genes, names = _gene_names(given.genes), _sample_names(given.samples)
    values, sparse = given.values, not isinstance(given.values, np.ndarray)
    empty = np.zeros(len(names), bool) if sparse else matrix.check(values, names, genes)
    samples = given.sheet if samples is None else samples
    _refuse_misplaced(names, genes, samples)
    about, on_sheet = sheet.complete(samples, names, time_column=time_column, study=study)
    named = _symbols(given.symbols if symbols is None else symbols, genes)
    matched_by = genes if named is None else named
    species = _species(species or given.species, matched_by)

    found = "counts" if sparse else resolve(values, given.scale)
    counts, sizes = _counts(given, found)
    said = [f"Every value is blank in {listing(names[empty])}."] if empty.any() else []
    assumed = given.scale == "auto" and found == "log2"
    said += from_natural_log(values) if assumed else []
    *warnings, statement = [AS_CPM] if sparse else convert(values, found, by_library=not keepers)
    if assumed and could_be_delta_ct(values, matched_by):
        statement = 'Scale: log2 (ΔCt would need `scale="ct"`).'
    said += warnings
    if keepers:
        said += _subtract_housekeepers(values, keepers, matched_by, names, species)
    said += [*on_sheet, *notes, *given.notes]
    if not (isinstance(data, Dataset) and found == "none"):  # it has stated its scale
        said.append(statement)
    about |= {
        "genes": genes,
        "scale": data.scale if isinstance(data, Dataset) and data.scale != "none" else found,
        "species": species,
        "notes": tuple(dict.fromkeys(said)),
        "symbols": named,
        "counts": counts,
        "library_sizes": sizes,
        "housekeepers": tuple(keepers),
        "files": tuple(files),
    }
    if isinstance(data, Dataset):
        about |= {"files": data.files, "_unselected": None if keepers else data._unselected}
        about["housekeepers"] = tuple(keepers) or data.housekeepers
        if samples is given.sheet and not time_column:  # its times have been read already
            about |= data.time_facts
    return SparseDataset(**about) if sparse else Dataset(values, **about)


@dataclass(frozen=True)
class Matrix:
    """Dense or sparse values, samples × genes, with their names and all else that is known."""

    values: Any
    samples: pd.Index
    genes: pd.Index
    scale: Scale = "auto"
    sheet: pd.DataFrame | None = None
    symbols: Iterable[str | None] | None = None
    species: str | None = None
    notes: tuple[str, ...] = ()
    counts: Any = None
    library_sizes: np.ndarray | None = None


def _unpack(data: Data, scale: Scale, copy: bool, keep_sparse: bool) -> Matrix:
    """The input with values that are ours to change, or else sparse counts."""
    if isinstance(data, pd.DataFrame):
        return Matrix(matrix.numbers(data, copy), data.index, data.columns, scale)
    if isinstance(data, Dataset):
        given = _from_dataset(data, scale, keep_sparse)
    elif annotated.is_anndata(data):
        given = _from_anndata(data, scale)
    elif isinstance(data, Matrix):
        given = data if scale == "auto" else replace(data, scale=scale)
    else:
        raise InputError(
            "Expression must be a DataFrame (samples × genes, with their names), an AnnData or a "
            f"Dataset, not {type(data).__name__}. genedial.read reads a file."
        )
    if given.scale in ("auto", "counts") and matrix.is_sparse_counts(given.values):
        values = given.values.tocsr() if keep_sparse else matrix.dense(given.values)
        return replace(given, values=values, scale="counts")
    return replace(given, values=matrix.dense(given.values))


def _counts(given: Matrix, scale: Scale) -> tuple[Any, np.ndarray | None]:
    """The raw counts and library sizes, taken before the values are logged in place."""
    counts = given.values if scale == "counts" else given.counts
    if counts is None:
        return None, None
    if not isinstance(counts, np.ndarray):
        sizes = np.asarray(counts.sum(axis=1, dtype=np.float64)).ravel()
    else:
        sizes = library_sizes(counts)
        exact = np.fmax.reduce(counts, axis=None) <= 2**24  # in half the memory
        counts = counts.astype(np.float32 if exact else np.float64)
    return counts, sizes if given.library_sizes is None else given.library_sizes


def _from_dataset(data: Dataset, scale: Scale, keep_sparse: bool) -> Matrix:
    if data.scale != "none" and scale not in ("auto", "none", "log2", data.scale):
        raise InputError(f"This Dataset is in log2 already, so its scale cannot be {scale}.")
    if data.scale != "none" or scale == "auto":
        scale = "none"
    values, scale = (data.counts, "counts") if data.sparse and keep_sparse else (data.values, scale)
    table = data.samples.drop(columns=list(data.defaulted - {"study"}))
    known = (table, data.symbols, data.species, data.notes, data.counts, data.library_sizes)
    return Matrix(values, data.samples.index, data.genes, scale, *known)


def _from_anndata(data: Any, scale: Scale) -> Matrix:
    (values, notes), record = annotated.matrix_of(data, scale), annotated.record_of(data)
    if scale == "auto":
        scale = record.get("scale", scale)
    if scale == "auto" and "log1p" in data.uns and not matrix.is_sparse_counts(values):
        values = matrix.dense(values)
        if said := annotated.rebase(values, data):
            scale, notes = "log2", said
    known = (data.obs, annotated.symbols_of(data), record.get("species") or None, notes)
    return Matrix(values, data.obs_names, data.var_names, scale, *known)


def _gene_names(columns: pd.Index) -> pd.Index:
    if isinstance(columns, pd.MultiIndex):
        raise InputError("The columns have several levels. Keep the one that names the genes.")
    return pd.Index([name or "" for name in as_text(columns)])


def _sample_names(index: pd.Index) -> pd.Index:
    if isinstance(index, pd.MultiIndex):
        raise InputError("The index has several levels. Move all but the sample to the sheet.")
    names = pd.Index(as_text(index), name="sample")
    if names.hasnans:
        raise InputError(f"Sample number {names.isna().argmax() + 1} has no name.")
    return names


def _refuse_misplaced(names: pd.Index, genes: pd.Index, samples: pd.DataFrame | None) -> None:
    """Refuse a table that is the wrong way round, repeats a sample or holds the sheet's columns."""
    if isinstance(samples, pd.DataFrame) and len(samples.columns):
        turned = not sheet.mentions(samples, names[0]) and sheet.mentions(samples, genes[0])
    else:
        turned = len(names) >= 5 and gene_share(names) >= 0.7 and gene_share(genes) <= 0.3
    if turned:
        raise InputError(
            f"The table is the wrong way round: its rows ({listing(names, 3)}) must be the "
            f"samples, and its columns ({listing(genes, 3)}) the genes. Pass its transpose, .T."
        )
    if names.has_duplicates:
        twice = names[names.duplicated()].unique()
        raise InputError(f"More than one sample is named {listing(twice)}. Give each its own name.")
    facts = [spelled for name in sheet.STANDARD for spelled in (name, name.title())]
    if (strays := genes[genes.isin(facts)]).size:
        raise InputError(
            f"{listing(strays)} would be read as a gene. Move it to the sample sheet, `samples=`."
        )


def _symbols(symbols: Iterable[str | None] | None, genes: pd.Index) -> pd.Index | None:
    """A name to match each column by: its symbol or, where that is blank, its own name."""
    if symbols is None:
        return None
    texts = as_text(pd.Index(list(symbols), object))
    if len(texts) != len(genes):
        raise InputError(f"There are {len(texts):,} symbols for {len(genes):,} genes.")
    blank = (None, "---", "NA")
    return pd.Index([g if s in blank else s for s, g in zip(texts, genes.tolist(), strict=True)])


def _species(stated: str | None, names: pd.Index) -> str | None:
    stated = check_species(stated)
    if stated and (shown := species_of(names)) not in (None, stated):
        raise InputError(f"The species was given as {stated}, but the gene names are {shown}.")
    return stated


def _subtract_housekeepers(
    values: np.ndarray, keepers: list[str], genes: pd.Index, names: pd.Index, species: str | None
) -> list[str]:
    found = match(keepers, genes, available_species=species)
    if found.missing:
        raise InputError(f"These housekeepers are not in the data: {listing(found.missing)}.")
    # The mean of only some of them would shift a sample, so one that lacks any gets no values.
    order, sizes = matrix.runs(found.columns)
    level = matrix.merged(values[:, order], sizes).mean(axis=1)
    values -= level[:, None]
    notes = [f"Values are relative to the housekeepers {listing(keepers)}."]
    if (lost := np.isnan(level)).all():
        raise InputError(f"No sample has a value for every housekeeper: {listing(keepers)}.")
    if lost.any():
        notes.insert(0, f"Left blank for lack of a housekeeper: {listing(names[lost])}.")
    return notes
