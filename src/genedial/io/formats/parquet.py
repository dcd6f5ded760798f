"""Parquet."""

from genedial.data import Raw
from genedial.io.layout.frames import from_frame
from genedial.io.layout.options import Options
from genedial.io.source.file import Source
from genedial.io.table.typed import is_parquet, parquet_table

recognise = is_parquet


def load(source: Source, options: Options) -> Raw:
    return from_frame(parquet_table(source), options, source)
