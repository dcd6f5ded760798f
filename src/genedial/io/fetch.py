"""Download a GEO series, with its probe map and sample sheet, as a folder that ``read`` takes."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import dropwhile, islice
from pathlib import Path

import pandas as pd

from genedial.data import Raw
from genedial.errors import InputError, listing
from genedial.genes import species_of
from genedial.io.assembly.folder import member
from genedial.io.assembly.loading import load
from genedial.io.assembly.maps import with_map
from genedial.io.formats import geo_facts
from genedial.io.formats.geo_matrix import sample_sheet
from genedial.io.geo.download import Absent
from genedial.io.geo.server import Server
from genedial.io.layout.symbols import known_share
from genedial.io.source.file import Source
from genedial.io.table.lists import read_table
from genedial.io.write.folder import write_folder


@dataclass(frozen=True)
class Fetched:
    """The folders of a series, one for each platform, and notes for the user."""

    folders: tuple[Path, ...]
    notes: tuple[str, ...]


def fetch(
    accession: str,
    folder: str | Path | None = None,
    *,
    platform: str | None = None,
    file: str | None = None,
    cache: str | Path | None = None,
    refresh: bool = False,
    mirror: str | None = None,
) -> Fetched:
    """Download a GEO series and write it in the clean folder form, with its values unchanged.

    Parameters
    ----------
    accession
        A series, such as ``GSE39445``.
    folder
        Where to write; by default, a folder named after the series. Platforms are never mixed:
        if there are several, each gets a folder inside it.
    platform
        Fetch only this platform, such as ``GPL570``.
    file
        The name of a supplementary file to take the values from.
    cache
        Where downloads are kept; by default ``$GENEDIAL_CACHE``, or the user's cache folder.
    refresh
        Download again what the cache has.
    mirror
        The address of a server with NCBI's paths; by default ``$GENEDIAL_GEO_MIRROR``, or NCBI.

    Returns
    -------
    Fetched

    Examples
    --------
    >>> data = genedial.read(genedial.fetch("GSE39445").folders[0])  # doctest: +SKIP
    """
    series = _accession(accession, "GSE")
    server = Server.at(mirror, cache, refresh)
    matrices = server.matrices(series, platform and _accession(platform, "GPL"))
    folder = Path(series if folder is None else folder).expanduser()
    notes: list[str] = []
    if file:
        tables = {folder: _from_supplement(server, series, file, matrices)}
    else:
        tables, notes = _from_matrices(server, series, matrices, folder)
    fresh = [place for place, raw in tables.items() if not _already_holds(place, raw)]
    for place, raw in tables.items():
        if place in fresh:
            notes += [*raw.notes, _write(raw, place)]
        else:
            notes.append(f"{place} holds these samples already, and was left as it is.")
    return Fetched(tuple(tables), tuple(notes))


def _accession(text: str, kind: str) -> str:
    if not re.fullmatch(rf"{kind}[1-9][0-9]{{0,8}}", text := text.strip().upper()):
        raise InputError(f"{text!r} is not an accession of the form {kind}1234.")
    return text


def _from_matrices(
    server: Server, series: str, matrices: dict[str, Path], folder: Path
) -> tuple[dict[Path, Raw], list[str]]:
    """The table of each platform that has one, by the folder that it goes to, and notes."""
    tables, empty = {}, []
    several = len(matrices) > 1
    for platform, path in matrices.items():
        raw = (
            _mapped(server, path, platform) if _has_values(path) else _counted(server, series, path)
        )
        if raw is None:
            empty.append(platform)
        else:
            study = f"{series}-{platform}" if several else series
            tables[folder / platform if several else folder] = replace(raw, study=study)
    if not empty:
        return tables, []
    problem = (
        f"{series} has an empty table for {listing(empty)}, as RNA-seq series do. "
        f"{server.supplements(series)} Name the one that holds the values with `file=`."
    )
    if not tables:
        raise InputError(problem)
    return tables, [problem]


def _has_values(matrix: Path) -> bool:
    table = dropwhile(lambda line: "table_begin" not in line[:30], Source.at(matrix).lines())
    return not any("table_end" in line[:30] for line in islice(table, 3))


def _mapped(server: Server, matrix: Path, platform: str) -> Raw:
    """A series matrix, with its probes' genes where the platform gives them."""
    raw = replace(load(matrix), notes=())
    if known_share(raw.genes.tolist()) >= 0.5:
        return raw
    table = None
    with suppress(Absent):
        table = server.probe_map(platform)
    with suppress(InputError):  # any table has been downloaded, so this hides no refusal
        mapped = with_map(raw, table)
        names = [name for name in mapped.symbols or () if name and ":" not in name]
        # Some platforms list only sequences or accessions, which name no gene.
        if table and (not raw.species or species_of(names) or known_share(names) > 0.2):
            return replace(mapped, notes=(f"{platform} gives a gene for {len(names):,} probes.",))
    return raw.noting(f"{platform} names no genes for the probes; give a table as `gene_map=`.")


def _counted(server: Server, series: str, matrix: Path) -> Raw | None:
    sheet = sample_sheet(Source.at(matrix))
    if geo_facts.species(sheet) != "human":
        return None
    try:
        values = load(server.counts(series), genes_in="rows").values
    except Absent:
        return None
    counted = sheet.index.isin(values.index)
    if not counted.any():
        return None
    sheet, lacking = sheet[counted], sheet.index[~counted]
    raw = Raw.of(values.loc[sheet.index], samples=sheet, scale="counts", species="human")
    raw = raw.noting(f"{series} has no table of its own, so these are the counts that NCBI made.")
    return raw if counted.all() else raw.noting(f"NCBI has none for {listing(lacking)}.")


def _from_supplement(server: Server, series: str, name: str, matrices: dict[str, Path]) -> Raw:
    """A submitter's table, with GEO's facts if it names its samples by accession or title."""
    sheet = pd.concat([sample_sheet(Source.at(path)) for path in matrices.values()])
    raw = load(server.supplement(series, name))
    raw = replace(raw, study=series, species=geo_facts.species(sheet))
    names, sheet = raw.names, sheet.rename_axis("accession").reset_index()
    for column in sheet.columns.intersection(["accession", "title"]):
        if sheet[column].is_unique and names.isin(sheet[column]).all():
            return replace(raw, samples=sheet.set_index(column, drop=False).loc[names])
    return raw.noting(
        f"{name} does not name its samples as GEO does, so samples.tsv lacks GEO's facts. "
        f"They are in {listing(matrices.values())}."
    )


def _already_holds(folder: Path, raw: Raw) -> bool:
    """Users add times to a fetched sheet, so a folder that has one is never written over."""
    sheet = member(folder, "samples") if folder.is_dir() else None
    table = member(folder, "expression") if folder.is_dir() else None
    if sheet and table and raw.names.isin(read_table(sheet).iloc[:, 0]).all():
        return True
    if sheet or table:
        raise InputError(f"{folder} holds other data; name a new folder.")
    return False


def _write(raw: Raw, folder: Path) -> str:
    sheet = pd.DataFrame(index=raw.names) if raw.samples is None else raw.samples
    sheet = sheet.rename(columns=lambda c: f"{c} (GEO)" if c.lower() == "study" else c)
    named = sheet.assign(study=raw.study)
    write_folder(
        folder, raw.values, named, symbols=raw.symbols, scale=raw.scale, species=raw.species
    )
    samples, rows = raw.values.shape
    return (
        f"Wrote {samples:,} samples × {rows:,} rows to {folder}. Its samples.tsv has "
        f"{listing(sheet.columns, 12) or 'only names'}; check its time and subject before use."
    )
