"""The one gate through which every input becomes a Dataset."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from genedial.data import annotated, matrix, sheet
from genedial.data.columns import as_text
from genedial.data.dataset import Dataset
from genedial.data.scale import Scale, convert, resolve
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
    copy: bool = True,
) -> Dataset:
    """Check expression values and bring a copy of them to log2. The input is never changed.

    Parameters
    ----------
    data
        A DataFrame (samples × genes), an AnnData (``obs`` is the sample sheet) or a Dataset.
        A Dataset takes any options given here, but is never converted a second time.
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
    copy
        False hands over a DataFrame that is no longer needed, to be converted in place.
    """
    if isinstance(data, Dataset):
        options = (samples, time_column, species, housekeepers, symbols)
        if scale in ("auto", data.scale) and not notes and all(o is None for o in options):
            return data
    given = _unpack(data, scale, copy)
    genes, names = _gene_names(given.genes), _sample_names(given.samples)
    empty = matrix.check(given.values, names, genes)
    samples = given.sheet if samples is None else samples
    _refuse_misplaced(names, genes, samples)
    table = sheet.complete(samples, names, time_column=time_column, study=study)
    named = _symbols(given.symbols if symbols is None else symbols, genes)
    matched_by = genes if named is None else named
    species = _species(species or given.species, matched_by)

    found = resolve(given.values, given.scale)
    keepers = [housekeepers] if isinstance(housekeepers, str) else _listed(housekeepers)
    said = [*given.notes, *notes, convert(given.values, found, by_library=not keepers)]
    if keepers:
        said += _subtract_housekeepers(given.values, keepers, matched_by, names, species)
    if empty.any():
        said.append(f"Every value is blank in {listing(names[empty])}.")
    kept = tuple(dict.fromkeys([*said, *table.notes]))
    about = (found, species, kept, named, table.defaulted, table.in_hours)
    result = Dataset(given.values, genes, table.table, *about)
    converted = isinstance(data, Dataset) and data.scale != "none"
    return replace(result, scale=data.scale) if converted else result


@dataclass(frozen=True)
class _Given:
    """What any kind of input holds. ``values`` is our own copy."""

    values: np.ndarray
    samples: pd.Index
    genes: pd.Index
    scale: Scale
    sheet: pd.DataFrame | None = None
    symbols: Iterable[str | None] | None = None
    species: str | None = None
    notes: tuple[str, ...] = ()


def _unpack(data: Data, scale: Scale, copy: bool) -> _Given:
    if isinstance(data, pd.DataFrame):
        return _Given(matrix.numbers(data, copy), data.index, data.columns, scale)
    if isinstance(data, Dataset):
        return _from_dataset(data, scale)
    if annotated.is_anndata(data):
        return _from_anndata(data, scale)
    raise InputError(
        "Expression must be a DataFrame (samples × genes, with their names), an AnnData or a "
        f"Dataset, not {type(data).__name__}. genedial.read reads a file."
    )


def _from_dataset(data: Dataset, scale: Scale) -> _Given:
    if data.scale != "none" and scale not in ("auto", "none", "log2", data.scale):
        raise InputError(f"This Dataset is in log2 already, so its scale cannot be {scale}.")
    if data.scale != "none" or scale == "auto":
        scale = "none"
    table = data.samples.drop(columns=list(data.defaulted - {"study"}))
    known = (table, data.symbols, data.species, data.notes)
    return _Given(data.values.copy(), data.samples.index, data.genes, scale, *known)


def _from_anndata(data: Any, scale: Scale) -> _Given:
    values, record = annotated.values_of(data), annotated.record_of(data)
    notes: tuple[str, ...] = ()
    if scale == "auto":
        scale = record.get("scale", scale)
    # The mark of a log stays in uns when counts are put back in X.
    base = annotated.log_base(data) if scale == "auto" and values.size else None
    if base and np.fmax.reduce(values, axis=None) < 25 and (values[:100] % 1 > 0).any():
        values *= np.log2(base)
        scale, notes = "log2", ("scanpy's log1p was rescaled to base 2.",)
    known = (data.obs, annotated.symbols_of(data), record.get("species") or None, notes)
    return _Given(values, data.obs_names, data.var_names, scale, *known)


def _listed(names: Iterable[str] | None) -> list[str]:
    return [] if names is None else list(names)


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
    level = matrix.matched(values, found.columns).mean(axis=1)
    values -= level[:, None]
    notes = [f"Each sample is relative to the mean of its housekeepers, {listing(keepers)}."]
    if (lost := np.isnan(level)).all():
        raise InputError(f"No sample has a value for every housekeeper: {listing(keepers)}.")
    if lost.any():
        notes.append(f"Left blank for lack of a housekeeper: {listing(names[lost])}.")
    return notes
