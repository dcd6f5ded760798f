"""A long table: sample, gene, value."""

from genedial.data import Raw
from genedial.io.layout.long import from_long, is_long
from genedial.io.layout.options import Options
from genedial.io.layout.units import with_ambiguity
from genedial.io.source.file import Source
from genedial.io.table.text import TextTable, has_header


def recognise(source: Source) -> bool:
    return has_header(source.head[:30], is_long)


def load(source: Source, options: Options) -> Raw:
    table = TextTable(source.lines(), source)
    return with_ambiguity(from_long(table.frame(pad=False), options, source), table.above)
