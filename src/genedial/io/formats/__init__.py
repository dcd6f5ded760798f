"""The formats. Each is a module with ``recognise(source)`` and ``load(source, options)``."""

from typing import Protocol

from genedial.io.formats import (
    featurecounts,
    gct,
    geo_matrix,
    geo_soft,
    h5ad,
    htseq,
    long,
    nanostring,
    parquet,
    qpcr,
    quant,
    rdata,
    table,
)
from genedial.io.raw import Options, Raw
from genedial.io.source import Source


class Format(Protocol):
    def recognise(self, source: Source) -> bool:
        """Whether the start of the file shows this format."""

    def load(self, source: Source, options: Options) -> Raw:
        """All that the file holds."""


# The first format that recognises a file reads it.
FORMATS: dict[str, Format] = {
    "h5ad": h5ad,
    "parquet": parquet,
    "rdata": rdata,
    "geo-matrix": geo_matrix,
    "geo-soft": geo_soft,
    "gct": gct,
    "nanostring": nanostring,
    "featurecounts": featurecounts,
    "quant": quant,
    "qpcr": qpcr,
    "htseq": htseq,
    "long": long,
    "table": table,
}


def guess(source: Source) -> str:
    """The name of the format that a file's content shows."""
    return next(name for name, format in FORMATS.items() if format.recognise(source))
