"""A GEO series matrix."""

from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from genedial.errors import InputError
from genedial.io import geo
from genedial.io.grid import Grid, cut
from genedial.io.identifiers import known_share
from genedial.io.matrix import read_matrix
from genedial.io.raw import Options, Raw
from genedial.io.source import Source


def recognise(source: Source) -> bool:
    first = next((line.lstrip('"') for line in source.head if line.strip()), "")
    return first.startswith(("!Series_", "!Sample_")) and " = " not in first[:40]


def load(source: Source, options: Options) -> Raw:
    lines = source.lines()
    sheet, files, count = _preamble(lines, source)
    grid = Grid(_table(lines, source), source, first=count + 1, at_header=True)
    if not grid.top:
        raise geo.no_values(source, files)
    values = read_matrix(grid, [0], source.size, options.mark).frame()
    raw = Raw(values, samples=sheet, species=geo.species(sheet))
    ids = values.columns.tolist()
    platform = str(sheet["platform"].iloc[0]) if "platform" in sheet else "its platform"
    symbols = geo.probe_symbols(ids, [""] * len(ids), platform)
    if not options.gene_map and known_share(ids) < 0.5:
        raw = raw.noting(f"The rows are probes: give the table of {platform} as --gene-map.")
    return replace(raw, symbols=symbols if any(symbols) else None)


def sample_sheet(source: Source) -> pd.DataFrame:
    """Only the sheet, indexed by sample, which even a series with an empty table has."""
    return _preamble(source.lines(), source)[0]


def _preamble(lines: Iterator[str], source: Source) -> tuple[pd.DataFrame, list[str], int]:
    """Read up to the table: the sheet, the supplementary files and the number of lines."""
    above = []
    for line in lines:
        above.append(line)
        if line.lstrip('"').startswith("!series_matrix_table_begin") or len(above) > 10_000:
            break
    rows = cut(above, source)
    files = [row[1] for row in rows if row[0] == "!Series_supplementary_file" and row[1:]]
    fields = [(row[0][8:], row[1:]) for row in rows if row[0].startswith("!Sample_")]
    samples = {
        name: [(field, cells[i]) for field, cells in fields if i < len(cells)]
        for i, name in enumerate(dict(fields).get("geo_accession", ()))
        if name
    }
    if not samples or "!series_matrix_table_begin" not in above[-1]:
        raise InputError(f"{source} lacks a series matrix's samples or table. Is it cut short?")
    return geo.sample_sheet(samples), files, len(above)


def _table(lines: Iterator[str], source: Source) -> Iterator[str]:
    for line in lines:
        if "!series_matrix_table_end" in line[:30]:
            return
        yield line
    raise InputError(f"{source} is cut short: its table has no end.")
