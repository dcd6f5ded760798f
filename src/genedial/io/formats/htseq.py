"""Counts with no header: those of htseq-count."""

import re
from dataclasses import replace
from itertools import chain

from genedial.errors import InputError
from genedial.io.columns import LABEL, named
from genedial.io.grid import Grid
from genedial.io.layout import Layout, arrange
from genedial.io.matrix import read_matrix
from genedial.io.raw import Options, Raw
from genedial.io.source import Source

_ROW = re.compile(
    r"""(?P<gene>[^\t,;]+) (?P<separator>[\t,;]) (?P<symbol>("?[A-Za-z][^\t,;]*)? (?P=separator))?
    "?\d+"? (?P=separator)?""",
    re.VERBOSE,
)


def recognise(source: Source) -> bool:
    rows = _first_rows(source)
    return bool(rows and all(rows) and rows[0] and not named(rows[0]["gene"], LABEL))


def load(source: Source, options: Options) -> Raw:
    first = next(filter(None, _first_rows(source)), None)
    if first is None:
        raise InputError(f"{source} is not a gene and a count on each line, as htseq-count writes.")
    # --additional-attr puts a column of names before the counts.
    header = ["gene", "symbol", "count"] if first["symbol"] else ["gene", "count"]
    lines = chain([first["separator"].join(header)], source.lines())
    grid = Grid(lines, source, first=0, at_header=True)
    layout = Layout(header, 0, list(range(len(header) - 1)), "rows")
    raw = arrange(read_matrix(grid, layout.text, source.size, options.mark), layout, source)
    return replace(raw, values=raw.values.set_axis([source.stem]), scale="counts")


def _first_rows(source: Source) -> list[re.Match[str] | None]:
    return [_ROW.fullmatch(line) for line in source.head[:20] if line.strip()]
