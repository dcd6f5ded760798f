"""R's own files, .rds and .rda, that hold a matrix or a data frame."""

from genedial.data import Raw
from genedial.errors import InputError, listing
from genedial.io.layout.frames import from_frame
from genedial.io.layout.options import Options
from genedial.io.source.file import Source
from genedial.io.source.workbook import SAMPLE_SHEET
from genedial.io.table.typed import is_rdata, r_tables

recognise = is_rdata


def load(source: Source, options: Options) -> Raw:
    tables = r_tables(source)
    # A list such as edgeR's or limma's has tables about its samples and genes beside the values.
    about = ("genes", "targets", "weights", "design")
    names = [n for n in tables if not (SAMPLE_SHEET.search(n) or n.split("$")[-1] in about)]
    if options.layer:
        names = [name for name in tables if options.layer in (name, name.split("$")[-1])]
    if len(names) != 1 and (options.layer or len(tables) > 1):
        raise InputError(f"{source} holds the tables {listing(tables)}. Name one with `layer=`.")
    return from_frame(tables[(names or list(tables))[0]], options, source)
