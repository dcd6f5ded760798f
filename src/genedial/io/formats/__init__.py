"""Stage 4: the formats. Each has ``recognise(source)`` and ``load(source, options) -> Raw``."""

from types import ModuleType

from genedial.io.formats import (
    featurecounts,
    gct,
    geo_dataset,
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
    star,
    table,
    tenx,
)
from genedial.io.source.file import Source

# The first format that recognises a file reads it.
FORMATS: dict[str, ModuleType] = {
    "10x": tenx,
    "h5ad": h5ad,
    "parquet": parquet,
    "rdata": rdata,
    "geo-matrix": geo_matrix,
    "geo-dataset": geo_dataset,
    "geo-soft": geo_soft,
    "gct": gct,
    "nanostring": nanostring,
    "featurecounts": featurecounts,
    "quant": quant,
    "star": star,
    "qpcr": qpcr,
    "htseq": htseq,
    "long": long,
    "table": table,
}


def guess(source: Source) -> str:
    """The name of the format that a file's content shows."""
    return next(name for name, format in FORMATS.items() if format.recognise(source))
