"""Counts with no header: those of htseq-count."""

import re
from dataclasses import replace
from itertools import chain

from genedial.io.grid import Grid
from genedial.io.layout import Layout, arrange
from genedial.io.matrix import read_matrix
from genedial.io.raw import Options, Raw
from genedial.io.source import Source

_ROW = re.compile(r"(?P<gene>[^\t]+)\t(?P<name>[^\t]*[^\d\t][^\t]*\t)?\d+")


def recognise(source: Source) -> bool:
    lines = [line for line in source.head[:20] if line.strip()]
    rows = [_ROW.fullmatch(line) for line in lines]
    first = rows[0] if rows else None
    return bool(first and all(rows) and not re.match("(gene|id|probe)s?$", first["gene"], re.I))


def load(source: Source, options: Options) -> Raw:
    # --additional-attr puts a column of names before the counts.
    named = any(line.count("\t") == 2 for line in source.head[:20])
    header = ["gene", "symbol", source.stem] if named else ["gene", source.stem]
    grid = Grid(chain(["\t".join(header)], source.lines()), source, first=0, at_header=True)
    layout = Layout(header, 0, list(range(len(header) - 1)), "rows")
    raw = arrange(read_matrix(grid, layout.text, source.size, options.mark), layout, source)
    return replace(raw, scale="counts")
