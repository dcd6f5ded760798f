"""One sample's transcripts, from salmon (quant.sf) or kallisto (abundance.tsv)."""

from dataclasses import replace

import pandas as pd

from genedial.data import Scale
from genedial.errors import InputError
from genedial.io.layout.raw import Options, Raw
from genedial.io.layout.symbols import summed
from genedial.io.layout.wide import Layout, arrange
from genedial.io.source.file import Source
from genedial.io.table.matrix import read_matrix
from genedial.io.table.text import TextTable, headers
from genedial.io.table.titles import find

NAME, COUNTS = "name|targetid", "numreads|estcounts"


def recognise(source: Source) -> bool:
    return any(find(row, COUNTS) and find(row, "tpm") for _, row in headers(source.head[:15]))


def load(source: Source, options: Options) -> Raw:
    layer = (options.layer or "counts").lower()
    if layer not in ("counts", "tpm"):
        raise InputError(f"`layer=` for {source} is counts or tpm, not {options.layer!r}.")
    grid = TextTable(source.lines(), source)
    name, column = find(grid.header, NAME), find(grid.header, "tpm" if layer == "tpm" else COUNTS)
    if not (name and column):
        raise InputError(f"{source} lacks salmon's or kallisto's columns of names and {layer}.")
    text = [i for i in range(len(grid.header)) if i != grid.header.index(column)]
    matrix, label = read_matrix(grid, text, source.size, options.decimal), grid.header.index(name)
    matrix = replace(matrix, labels={label: matrix.labels[label]})
    values = arrange(matrix, Layout(grid.header, label, text, "rows"), source).values
    # The tools give every sample's file the same name, in a folder named after the sample.
    generic = source.stem.lower() in ("quant", "abundance", "quant.genes")
    sample = source.path.absolute().parent.name if generic else source.stem
    scale: Scale = "linear" if layer == "tpm" else "counts"
    raw = Raw.of(values.set_axis([sample]), scale=scale, transcripts="genes" not in source.stem)
    return raw if options.gene_map else _by_gencode_name(raw)


def _by_gencode_name(raw: Raw) -> Raw:
    """GENCODE names a transcript ``id|gene id|…|…|name|symbol|…``."""
    fields = [name.split("|") for name in raw.genes.tolist()]
    symbols = {parts[1]: parts[5] for parts in fields if len(parts) > 5}
    if not symbols:
        note = "The rows are transcripts: give `gene_map=FILE` to sum them to genes."
        return raw.noting(note) if raw.transcripts else raw
    raw = summed(raw, [parts[1] if len(parts) > 5 else "" for parts in fields])
    return replace(raw, symbols=pd.Series(symbols).reindex(raw.genes, fill_value="").tolist())
