"""A table with genes in its rows or its columns."""

from dataclasses import replace

import pandas as pd

from genedial.data import Raw
from genedial.data.cells import is_number, is_text
from genedial.data.titles import DESIGN, named
from genedial.errors import listing
from genedial.io.layout.options import Options
from genedial.io.layout.units import with_ambiguity, with_units
from genedial.io.layout.wide import arrange, plan
from genedial.io.source.file import Source
from genedial.io.table.matrix import read_matrix
from genedial.io.table.text import TextTable


def recognise(source: Source) -> bool:
    return True


def load(source: Source, options: Options) -> Raw:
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
