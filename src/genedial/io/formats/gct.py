"""GCT 1.2 and 1.3."""

import re
from itertools import dropwhile

import pandas as pd

from genedial.data import Raw
from genedial.errors import InputError
from genedial.io.layout.options import Options
from genedial.io.layout.symbols import with_symbols
from genedial.io.source.file import Source
from genedial.io.source.limits import check
from genedial.io.table.matrix import read_matrix
from genedial.io.table.text import TextTable

_VERSION = re.compile(r'"?#1[.,][23]\b')


def recognise(source: Source) -> bool:
    return any(map(_VERSION.match, source.head[:5]))


def load(source: Source, options: Options) -> Raw:
    lines = dropwhile(lambda row: not _VERSION.match(row[1]), enumerate(source.lines(), 1))
    next(lines, None)
    number, line = next((row for row in lines if row[1].strip()), (0, ""))
    sizes = [int(size) for size in re.findall(r"(?<![.\d])\d{1,12}", line)]
    if len(sizes) not in (2, 4):
        raise InputError(f"{source}: a GCT file starts with its version, then its size.")
    genes, samples, annotations, facts = sizes if len(sizes) == 4 else [*sizes, 1, 0]
    check("values", genes * samples, source)
    grid = TextTable((line for _, line in lines), source, first=number + 1, at_header=True)
    text = list(range(min(len(grid.header), 1 + annotations)))
    described = grid.pop(facts)
    matrix = read_matrix(grid, text, source.size, options.decimal)
    if matrix.values.shape != (genes, samples):
        raise InputError(
            f"{source} says that it has {genes:,} rows and {samples:,} samples, but it has "
            f"{len(matrix.values):,} and {len(matrix.names):,}. Is it cut short, or edited?"
        )
    sheet = pd.DataFrame({row[0]: row[len(text) :] for row in described}, index=matrix.names)
    raw = Raw(matrix.values.T, matrix.names, matrix.labels[0], sheet if facts else None)
    return with_symbols(raw, {grid.header[i]: matrix.labels[i] for i in text[1:]})
