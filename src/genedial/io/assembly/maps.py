"""Maps that give the gene of each probe or transcript."""

import re
from collections.abc import Mapping
from dataclasses import replace
from itertools import takewhile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from genedial.data import Raw
from genedial.data.recognition import Distribution, resolve
from genedial.data.titles import find
from genedial.errors import InputError, listing
from genedial.io.geo.download import Absent
from genedial.io.geo.server import Server
from genedial.io.layout.symbols import are_probes, summed, symbol_in, symbols_among
from genedial.io.source.file import Source
from genedial.io.source.workbook import worksheet
from genedial.io.table.text import TextTable
from genedial.io.table.typed import as_strings, with_names

_TRANSCRIPT = re.compile(r"ENS[A-Z]*T\d{11}")
_VERSION = re.compile(r"\.\d+$")
_PROBES = (
    "The rows look like an array's probes. To match them to genes, name the array's GEO platform, "
    'as in `gene_map="GPL570"`, or a table of probes and genes.'
)


def with_map(raw: Raw, gene_map: Any) -> Raw:
    """``raw`` with the genes that a map gives its probes; transcripts are summed to genes."""
    if gene_map is None:
        unnamed = raw.symbols is None and raw.format not in ("geo-matrix", "memory")
        return raw.noting(_PROBES) if unnamed and are_probes(raw.genes) else raw
    ids = list(map(str, raw.genes))
    name = gene_map if isinstance(gene_map, str | Path) else "`gene_map=`"
    genes = _genes(_columns(gene_map), ids, name)
    raw = raw.noting(f"{name} gives a gene for {sum(map(bool, genes)):,} of {len(ids):,} rows.")
    if raw.transcripts or all(_TRANSCRIPT.match(name) for name in ids[:100]):
        scale = (
            resolve(Distribution(raw.values.to_numpy()), "auto")
            if raw.scale == "auto"
            else raw.scale
        )
        if scale in ("counts", "linear"):
            return summed(replace(raw, scale=scale), genes)
    before = [""] * len(ids) if raw.symbols is None else raw.symbols
    return replace(raw, symbols=[new or old for new, old in zip(genes, before, strict=True)])


def _columns(gene_map: Any) -> list[list[str]]:
    """The cells of each column of a map, with its title first: there may be no header."""
    if isinstance(gene_map, Mapping | pd.Series):
        gene_map = pd.DataFrame(list(gene_map.items()), columns=["id", "gene"])
    if isinstance(gene_map, pd.DataFrame):
        table = with_names(gene_map).apply(as_strings)
    elif isinstance(gene_map, str | Path):
        source = worksheet(Source.at(_file(gene_map)))
        first = takewhile(lambda line: not line.startswith("!platform_table_end"), source.lines())
        table = TextTable((n for n in first if not n.startswith(("!", "^"))), source).frame()
    else:
        raise InputError("`gene_map=` is a file, a GEO platform, a mapping or a table.")
    return [[str(title), *cells] for title, cells in table.items()]


def _file(name: str | Path) -> Path:
    """A file of this name if there is one, or else the table of a GEO platform."""
    if Path(name).is_file() or not re.fullmatch(r"GPL[1-9]\d{0,8}", platform := str(name).upper()):
        return Path(name)
    try:
        return Server.at(None, None, False).probe_map(platform)
    except Absent:
        raise InputError(f"GEO has no table for the platform {platform}.") from None


def _genes(columns: list[list[str]], ids: list[str], source: object) -> list[str]:
    """The gene of each id, or a blank. Several are joined as platforms join them: ``A///B``."""
    keys = [_key(name) for name in ids]
    known = set(keys)
    overlap = [len(known.intersection(map(_key, cells))) for cells in columns]
    position = int(np.argmax(overlap))
    if not overlap[position]:
        raise InputError(f"{source} has none of the data's identifiers, such as {listing(ids, 3)}.")
    others = [(cells[0], cells) for i, cells in enumerate(columns) if i != position]
    if not others:
        raise InputError(f"{source} needs two columns: the probe or transcript, and its gene.")
    found = symbols_among([], dict(others))
    fallback = dict(others)[find(dict(others), "gene(id)?|ensembl.*", ".*") or ""]
    genes: dict[str, dict[str, None]] = {}
    for key, cell in zip(
        map(_key, columns[position]), found[1] if found else fallback, strict=True
    ):
        if gene := symbol_in(cell):
            genes.setdefault(key, {})[gene] = None
    return ["///".join(genes.get(key, ())) for key in keys]


def _key(name: str) -> str:
    """Transcripts are the same in any version, and probes in any letter case."""
    versioned = (name := name.upper()).startswith(("ENS", "NM_", "NR_", "XM_", "XR_"))
    return _VERSION.sub("", name.partition("|")[0]) if versioned else name
