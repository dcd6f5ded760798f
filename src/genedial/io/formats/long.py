"""A long table: sample, gene, value."""

from genedial.io.layout.long import from_long, is_long
from genedial.io.layout.raw import Options, Raw
from genedial.io.layout.units import doubting
from genedial.io.source.file import Source
from genedial.io.table.text import TextTable, headers


def recognise(source: Source) -> bool:
    return any(is_long(header) for _, header in headers(source.head[:30]))


def load(source: Source, options: Options) -> Raw:
    table = TextTable(source.lines(), source)
    return doubting(from_long(table.frame(pad=False), options, source), table.above)
