"""One sample with one or more measures, as salmon, kallisto, RSEM, StringTie and the GDC write."""

import re
from dataclasses import replace

import pandas as pd

from genedial.data import Raw, Scale
from genedial.data.titles import ANNOTATION, GENE, MEASURES, find, named
from genedial.errors import InputError, listing
from genedial.io.layout.options import Options
from genedial.io.layout.roles import Layout
from genedial.io.layout.symbols import summed
from genedial.io.layout.wide import arrange
from genedial.io.source.file import Source
from genedial.io.table.matrix import read_matrix
from genedial.io.table.text import TextTable, has_header

_NAME = ("name|targetid|trackingid", "transcriptid", "geneid", GENE)
_MEASURE = "|".join(MEASURES.values())
_OTHER = "(name|reference|coverage|isopct|tssid|classcode|nearestrefid|scaledestimate|stranded.*)?"
_OTHER += "|(pme|isopct|posterior|(tpm|fpkm)(ci|conf|status|uq|coefficient)).*"
_GENERIC = r"^(quant|abundance|gene_abund|genes|isoforms|rsem|counts?)|\.(genes|isoforms|rsem)"


def recognise(source: Source) -> bool:
    return has_header(source.head[:15], _is_header)


def _is_header(cells: list[str]) -> bool:
    if len(set(filled := list(filter(None, cells)))) < len(filled):
        return False  # a measure that is repeated is that of several samples
    if find(cells, "numreads|estcounts|expectedcount") and find(cells, "tpm"):
        return True
    known = all(named(cell, f"{ANNOTATION}|{_MEASURE}|{_OTHER}") for cell in cells)
    return known and bool(find(cells, *_NAME) and find(cells, _MEASURE))


def load(source: Source, options: Options) -> Raw:
    table = TextTable(source.lines(), source)
    header = table.header
    found = {key: title for key, form in MEASURES.items() if (title := find(header, form))}
    if not (found and (name := find(header, *_NAME))):
        raise InputError(f"{source} lacks a column of names and one of counts or TPM.")
    layer = (options.layer or next(iter(found))).lower()
    if layer not in found:
        raise InputError(f"`layer=` for {source} is one of {listing(found)}, not {layer!r}.")
    text = [i for i in range(len(header)) if i != header.index(found[layer])]
    parsed, label = read_matrix(table, text, source.size, options.decimal), header.index(name)
    labels = {
        i: cells for i, cells in parsed.labels.items() if i == label or named(header[i], GENE)
    }
    raw = arrange(parsed._replace(labels=labels), Layout(header, label, text, "rows"), source)
    scale: Scale = "counts" if layer == "counts" else "linear"
    if len(found) == 1 and layer != "counts":
        scale = "auto"  # a person's own column of TPM may be logged
    raw = replace(raw, names=[sample_of(source, _GENERIC)], scale=scale, notes=())
    if named(name, "transcriptid") and (genes := find(header, "geneid")):
        by_name = dict(zip(labels[label], labels[header.index(genes)], strict=True))
        return summed(raw, [by_name.get(transcript, "") for transcript in raw.genes])
    transcripts = named(name, "name|targetid|transcriptid") and "genes" not in source.stem
    raw = replace(raw, transcripts=transcripts)
    return raw if options.gene_map is not None else _by_gencode_name(raw)


def sample_of(source: Source, generic: str) -> str:
    """The file's name less the tool's part or, where that is all of it, the folder's."""
    own = re.sub(f"({generic})+$", "", source.stem, flags=re.IGNORECASE)
    return own or source.path.absolute().parent.name


def _by_gencode_name(raw: Raw) -> Raw:
    """GENCODE names a transcript ``id|gene id|…|…|name|symbol|…``."""
    fields = [name.split("|") for name in raw.genes.tolist()]
    symbols = {parts[1]: parts[5] for parts in fields if len(parts) > 5}
    if not symbols:
        note = "The rows are transcripts: give `gene_map=FILE` to sum them to genes."
        return raw.noting(note) if raw.transcripts else raw
    raw = summed(raw, [parts[1] if len(parts) > 5 else "" for parts in fields])
    return replace(raw, symbols=pd.Series(symbols).reindex(raw.genes, fill_value="").tolist())
