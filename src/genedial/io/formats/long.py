"""A long table: sample, gene, value."""

from genedial.io.grid import Grid, headers
from genedial.io.raw import Options, Raw
from genedial.io.records import from_long, is_long
from genedial.io.source import Source


def recognise(source: Source) -> bool:
    return any(is_long(header) for _, header in headers(source.head[:30]))


def load(source: Source, options: Options) -> Raw:
    return from_long(Grid(source.lines(), source).frame(pad=False), options, source)
