"""Counts with no header: those of htseq-count."""

import re
from dataclasses import replace
from itertools import chain

from genedial.data import Raw
from genedial.data.titles import LABEL, named
from genedial.errors import InputError
from genedial.io.layout.options import Options
from genedial.io.layout.symbols import known_share
from genedial.io.layout.wide import Layout, arrange
from genedial.io.source.file import Source
from genedial.io.table.matrix import read_matrix
from genedial.io.table.text import TextTable

_ROW = re.compile(
    r"""(?P<gene>[^\t,;]+) (?P<separator>[\t,;]) (?P<symbol>("?[A-Za-z][^\t,;]*)? (?P=separator))?
    "?\d+(\.0)?"? (?P=separator)?""",
    re.VERBOSE,
)


def recognise(source: Source) -> bool:
    rows = _first_rows(source)
    if len(rows) > 3 and not rows[0] and all(rows[1:]):  # a header, or a gene with a faulty count
        first, *rest = re.split("[\t,;]", next(filter(str.strip, source.head)))
        return len(rest) == 1 and not named(first, LABEL) and known_share([first]) == 1
    return bool(rows and all(rows) and rows[0] and not named(rows[0]["gene"], LABEL))


def load(source: Source, options: Options) -> Raw:
    first = next(filter(None, _first_rows(source)), None)
    if first is None:
        raise InputError(f"{source} is not a gene and a count on each line, as htseq-count writes.")
    # Its option additional-attr puts a column of names before the counts.
    header = ["gene", "symbol", "count"] if first["symbol"] else ["gene", "count"]
    raw = counts_under(header, len(header) - 1, first["separator"], source, options)
    return replace(raw, names=[source.stem])


def counts_under(header: list[str], names: int, gap: str, source: Source, options: Options) -> Raw:
    """A file that lacks this header: so many columns of ``names``, and then counts."""
    grid = TextTable(chain([gap.join(header)], source.lines()), source, first=0, at_header=True)
    layout = Layout(header, 0, list(range(names)), "rows")
    raw = arrange(read_matrix(grid, layout.text, source.size, options.decimal), layout, source)
    return replace(raw, scale="counts")


def _first_rows(source: Source) -> list[re.Match[str] | None]:
    return [_ROW.fullmatch(line) for line in source.head[:20] if line.strip()]
