"""Maps that give the gene of each probe or transcript."""

import re
from dataclasses import replace
from itertools import takewhile
from pathlib import Path

import numpy as np
import pandas as pd

from genedial.data.scale import detect
from genedial.errors import InputError, listing
from genedial.io.layout.raw import Raw
from genedial.io.layout.symbols import summed, symbol_in, symbols_among
from genedial.io.source.file import Source
from genedial.io.source.workbook import worksheet
from genedial.io.table.text import TextTable
from genedial.io.table.titles import find

_TRANSCRIPT = re.compile(r"ENS[A-Z]*T\d{11}")
_VERSION = re.compile(r"\.\d+$")


def with_map(raw: Raw, path: str | Path | None) -> Raw:
    """``raw`` with the genes that a map gives its probes; transcripts are summed to genes."""
    if path is None:
        return raw
    ids = raw.genes.tolist()
    genes = _read_map(path, ids)
    raw = raw.noting(f"{path} gives a gene for {sum(map(bool, genes)):,} of {len(ids):,} rows.")
    if raw.transcripts or all(_TRANSCRIPT.match(name) for name in ids[:100]):
        scale = detect(raw.values.to_numpy()) if raw.scale == "auto" else raw.scale
        if scale in ("counts", "linear"):
            return summed(replace(raw, scale=scale), genes)
    before = raw.symbols or [""] * len(ids)
    return replace(raw, symbols=[new or old for new, old in zip(genes, before, strict=True)])


def _read_map(path: str | Path, ids: list[str]) -> list[str]:
    """The gene of each id, or a blank. The map may be a GEO platform, or have no header."""
    source = worksheet(Source.at(path))
    first = takewhile(lambda line: not line.startswith("!platform_table_end"), source.lines())
    lines = (line for line in first if not line.startswith(("!", "^")))
    table = TextTable(lines, source).frame()
    header = table.columns.tolist()
    columns = [[name, *table.iloc[:, i]] for i, name in enumerate(header)]
    keys = [_key(name) for name in ids]
    known = set(keys)
    overlap = [len(known.intersection(map(_key, cells))) for cells in columns]
    position = int(np.argmax(overlap))
    if not overlap[position]:
        raise InputError(f"{source} has none of the data's identifiers, such as {listing(ids, 3)}.")
    others = [(cells[0], cells) for i, cells in enumerate(columns) if i != position]
    if not others:
        raise InputError(f"{source} needs two columns: the probe or transcript, and its gene.")
    found = symbols_among([], others)
    fallback = dict(others)[find(dict(others), "gene(id)?|ensembl.*", ".*") or ""]
    pairs = pd.DataFrame({"id": map(_key, columns[position]), "gene": (found or ("", fallback))[1]})
    pairs["gene"] = pairs["gene"].map(symbol_in)
    pairs = pairs[pairs["gene"] != ""].drop_duplicates()
    # A probe that is listed for several genes measures no one of them.
    genes = pairs.drop_duplicates("id", keep=False).set_index("id")["gene"]
    return genes.reindex(keys, fill_value="").tolist()


def _key(name: str) -> str:
    """Transcripts are the same in any version."""
    versioned = name.startswith(("ENS", "NM_", "NR_", "XM_", "XR_"))
    return _VERSION.sub("", name.partition("|")[0]) if versioned else name
