"""Tables that a person or a script laid out: wide or long, as text, Parquet or an R object."""

from dataclasses import replace

import numpy as np
import pandas as pd

from genedial.data import Raw
from genedial.data.cells import is_number, is_text
from genedial.data.titles import DESIGN, named
from genedial.errors import InputError, listing
from genedial.io.layout.long import from_long, is_long
from genedial.io.layout.options import Options
from genedial.io.layout.roles import plan
from genedial.io.layout.units import with_ambiguity, with_units
from genedial.io.layout.wide import arrange
from genedial.io.source.file import Source
from genedial.io.source.limits import check
from genedial.io.source.workbook import SAMPLE_SHEET
from genedial.io.table.matrix import Parsed, parse_column, read_matrix
from genedial.io.table.text import TextTable, has_header
from genedial.io.table.typed import as_strings, parquet_table, r_tables


def wide(source: Source, options: Options) -> Raw:
    grid = TextTable(source.lines(), source)
    described = grid.pop(_describing_rows(grid.top))
    layout = plan(grid.header, grid.top, options, source)
    raw = arrange(read_matrix(grid, layout.text, source.size, options.decimal), layout, source)
    raw = with_ambiguity(
        raw, [grid.header[layout.label], *grid.above, *(row[0] for row in described), *raw.names]
    )
    if grid.skipped:
        raw = raw.noting(f"Skipped {grid.skipped} line(s) above the header.")
    if not described:
        return raw
    raw = with_units(raw, [row[-1] for row in described])
    sheet = pd.DataFrame(described).set_index(layout.label, drop=False).drop(columns=layout.text)
    raw = raw.noting(f"Not values: the row(s) {listing(map(repr, sheet.index))} below the header.")
    sheet = sheet[(sheet.index != "") & (sheet != "").any(axis=1) & ~sheet.index.duplicated()]
    if layout.genes_in == "rows" and len(sheet):
        return replace(raw, samples=sheet.T.set_axis(raw.names))
    return raw


def _describing_rows(top: list[list[str]]) -> int:
    """How many rows below the header hold a title, units, or facts such as each sample's time."""
    numeric = [i for i, cell in enumerate(top[-1] if top else []) if i and is_number(cell)]
    for count, row in enumerate(top):
        cells = [row[i] for i in numeric]
        words = any(map(is_text, cells)) and not any(map(is_number, cells))
        # With one column of numbers, a word there may as well be a mistake in a gene's value.
        title = " " in row[0] and not any(row[1:])
        if not (
            title
            or named(row[0], DESIGN)
            or (words and (not row[0] or sum(map(is_text, cells)) > 1))
        ):
            return count
    return 0


def is_long_text(source: Source) -> bool:
    return has_header(source.head[:30], is_long)


def long(source: Source, options: Options) -> Raw:
    table = TextTable(source.lines(), source)
    return with_ambiguity(from_long(table.frame(pad=False), options, source), table.above)


def parquet(source: Source, options: Options) -> Raw:
    return _typed(parquet_table(source), options, source)


def rdata(source: Source, options: Options) -> Raw:
    tables = r_tables(source)
    # A list such as edgeR's or limma's has tables about its samples and genes beside the values.
    about = ("genes", "targets", "weights", "design")
    names = [n for n in tables if not (SAMPLE_SHEET.search(n) or n.split("$")[-1] in about)]
    if options.layer:
        names = [name for name in tables if options.layer in (name, name.split("$")[-1])]
    if len(names) != 1 and (options.layer or len(tables) > 1):
        raise InputError(f"{source} holds the tables {listing(tables)}. Name one with `layer=`.")
    return _typed(tables[(names or list(tables))[0]], options, source)


def _typed(table: pd.DataFrame, options: Options, name: object) -> Raw:
    """A wide or long table, with its rows' names in a column, read as one of text would be."""
    check("values", table.size, name)
    header = list(table.columns)
    if is_long(header):
        return from_long(table, options, name)
    top = [as_strings(column).tolist() for _, column in table.head(50).items()]
    layout = plan(header, [list(row) for row in zip(*top, strict=True)], options, name)
    numeric = sorted(set(range(len(header))) - set(layout.text))
    if not numeric:
        raise InputError(f"{name} has no column of numbers. Is it an expression table?")
    columns = [parse_column(table.iloc[:, i], options.decimal, name, header[i]) for i in numeric]
    labels = {i: as_strings(table.iloc[:, i]).tolist() for i in layout.text}
    return arrange(Parsed(np.array(columns).T, [header[i] for i in numeric], labels), layout, name)
