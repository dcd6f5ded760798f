"""Stage 4: the formats. Each is a test of a file's content, and a reader that gives a ``Raw``."""

from collections.abc import Callable

from genedial.data import Raw
from genedial.io.formats import (
    counts,
    gct,
    geo_matrix,
    geo_soft,
    h5ad,
    nanostring,
    qpcr,
    quant,
    tables,
    tenx,
)
from genedial.io.layout.options import Options
from genedial.io.source.file import Source
from genedial.io.table.typed import is_parquet, is_rdata

# The first format that recognises a file reads it.
FORMATS: dict[str, tuple[Callable[[Source], bool], Callable[[Source, Options], Raw]]] = {
    "10x": (tenx.recognise, tenx.load),
    "h5ad": (h5ad.recognise, h5ad.load),
    "parquet": (is_parquet, tables.parquet),
    "rdata": (is_rdata, tables.rdata),
    "geo-matrix": (geo_matrix.recognise, geo_matrix.load),
    "geo-dataset": (geo_soft.is_dataset, geo_soft.dataset),
    "geo-soft": (geo_soft.is_family, geo_soft.family),
    "gct": (gct.recognise, gct.load),
    "nanostring": (nanostring.recognise, nanostring.load),
    "featurecounts": (counts.is_featurecounts, counts.featurecounts),
    "quant": (quant.recognise, quant.load),
    "star": (counts.is_star, counts.star),
    "qpcr": (qpcr.recognise, qpcr.load),
    "htseq": (counts.is_htseq, counts.htseq),
    "long": (tables.is_long_text, tables.long),
    "table": (lambda _: True, tables.wide),
}


def guess(source: Source) -> str:
    """The name of the format that a file's content shows."""
    return next(name for name, (recognise, _) in FORMATS.items() if recognise(source))
