"""Bring together the user's sample sheet, the file's own, and what the samples' names say."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from genedial.data import Raw
from genedial.data.columns import as_text
from genedial.data.titles import SAMPLE, SUBJECT, TIME, find, named
from genedial.errors import InputError, listing
from genedial.io.formats import geo_matrix
from genedial.io.layout.names import design, has_time
from genedial.io.layout.options import Options
from genedial.io.source.file import Source
from genedial.io.table.lists import read_table
from genedial.io.table.typed import as_strings


def read_sheet(path: str | Path) -> pd.DataFrame:
    """A table, or the samples of a GEO series matrix."""
    if Path(path).is_file() and geo_matrix.recognise(source := Source.at(path)):
        return geo_matrix.sample_sheet(source).rename_axis("accession").reset_index()
    return read_table(path)


def with_sheet(raw: Raw, options: Options) -> Raw:
    """``raw`` with one sheet. The user's columns win over the file's, and those over the names."""
    given = options.samples
    if given is not None and not isinstance(given, pd.DataFrame):
        raise InputError(f"The sample sheet must be a DataFrame, not {type(given).__name__}.")
    if raw.format != "memory":  # a DataFrame's rows may be merely numbered
        raw = _with_times(raw, given, options)
    return raw if given is None else replace(raw, samples=_joined(given, raw.samples, raw.names))


def _with_times(raw: Raw, given: pd.DataFrame | None, options: Options) -> Raw:
    """``raw`` with the times that its samples' names spell, if no sheet gives any."""
    names = raw.names.tolist()
    sheets = [sheet for sheet in (given, raw.samples) if sheet is not None and len(sheet.columns)]
    timed = options.time_column or any(find(map(str, sheet.columns), TIME) for sheet in sheets)
    # Beside a sheet, only ZT or CT in a name is enough to make it a time.
    telling = not sheets or has_time(names[0]) or raw.names.has_duplicates
    if not telling or (spelled := design(names)) is None:
        return raw if timed else _with_labelled_times(raw)
    raw = raw.renamed(spelled.index)
    if timed:
        return raw
    note = f"Times are read from the samples' names: {listing(spelled['time'].unique())}."
    if "condition" in (spelled := spelled[["time"]] if sheets else spelled):
        note += f" The rest is the condition: {listing(spelled['condition'].unique())}."
    sheet = spelled if raw.samples is None else raw.samples.assign(time=spelled["time"].to_numpy())
    return replace(raw, samples=sheet).noting(note)


def _with_labelled_times(raw: Raw) -> Raw:
    """Times from GEO's titles or from libraries' names; else a note on names that lack one."""
    own = raw.samples
    if own is not None and (column := find(map(str, own.columns), "title|library")):
        codes, labels = pd.factorize(as_strings(own[column]))
        if (spelled := design(list(labels))) is not None:
            times = spelled["time"].to_numpy()
            note = f"Times are read from the column {column!r}: {listing(pd.unique(times))}."
            return replace(raw, samples=own.assign(time=times[codes])).noting(note)
    polled = raw.names[:5000]
    others = [name for name in polled if not has_time(name)]
    if 0 < 4 * len(others) <= len(polled):
        return raw.noting(
            f"No times are read from the names, since {listing(others)} has none. "
            "If that is no sample, leave it out with `exclude=`."
        )
    return raw


def _joined(given: pd.DataFrame, own: pd.DataFrame | None, names: pd.Index) -> pd.DataFrame:
    """``given`` with the other columns of ``own``. The gate reports samples that it lacks."""
    if own is None or own.index.has_duplicates:
        return given
    columns = sorted(given.items(), key=lambda column: str(column[0]).lower() != "sample")
    keys = [pd.Index(as_text(cells)) for cells in [*(cells for _, cells in columns), given.index]]
    taken = {str(title).lower() for title in given.columns}
    rest = own[[title for title in own.columns if str(title).lower() not in taken]]
    for key in keys:
        if names.isin(key).all():
            return pd.concat([given, rest.reindex(key).set_axis(given.index)], axis=1)
    # The sheet may list the samples by GEO's titles, or the libraries or donors of the cells.
    for title in own.columns:
        if named(title, f"title|{SAMPLE}|{SUBJECT}"):
            labels = pd.Index(as_text(own[title]))
            if labels.isin(keys[0]).all() and keys[0].is_unique:
                rows = given.iloc[keys[0].get_indexer(labels)].set_axis(own.index)
                return pd.concat([rows, rest], axis=1)
    return given
