"""A GEO series matrix."""

import re
from collections.abc import Iterator

import pandas as pd

from genedial.data import Raw
from genedial.errors import InputError
from genedial.io.formats import geo_facts
from genedial.io.layout.options import Options
from genedial.io.layout.symbols import known_share
from genedial.io.source.file import Source
from genedial.io.table.matrix import read_matrix
from genedial.io.table.text import TextTable, cut


def recognise(source: Source) -> bool:
    start = source.start[:200].replace(b"\0", b"")  # a sheet may be a workbook, which is no text
    return re.match(rb"\W*!S(eries|ample)_\w*+(?! =)", start) is not None


def load(source: Source, options: Options) -> Raw:
    lines = source.lines()
    sheet, files, count = _preamble(lines, source)
    grid = TextTable(geo_facts.table_lines(lines, source), source, first=count + 1, at_header=True)
    if not grid.top:
        raise geo_facts.no_values(source, files)
    values, names, labels = read_matrix(grid, [0], source.size, options.decimal)
    raw = geo_facts.study(pd.DataFrame(values.T, names, labels[0], copy=False), sheet, {})
    if options.gene_map is not None or known_share(labels[0]) >= 0.5:
        return raw
    platform = geo_facts.platform(sheet)
    return raw.noting(f'The rows are probes: `gene_map="{platform}"` gives their genes.')


def sample_sheet(source: Source) -> pd.DataFrame:
    """Only the sheet, indexed by sample, which even a series with an empty table has."""
    return _preamble(source.lines(), source)[0]


def _preamble(lines: Iterator[str], source: Source) -> tuple[pd.DataFrame, list[str], int]:
    """Read up to the table: the sheet, the supplementary files and the number of lines."""
    above, count = [""], 0
    for line in lines:
        count += 1
        if line.lstrip('" ').startswith("!"):
            above.append(line)
        else:  # a submitter's text may hold line breaks
            above[-1] += f" {line}".rstrip()
        if line.lstrip('"').startswith("!series_matrix_table_begin") or count > 100_000:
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
    return geo_facts.sample_sheet(samples), files, count
