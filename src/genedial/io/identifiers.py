"""Which of a file's names are genes, and the maps that name the genes of the others."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import islice, takewhile
from pathlib import Path

import numpy as np
import pandas as pd

from genedial.data.scale import detect
from genedial.errors import InputError, listing
from genedial.genes import gene_share
from genedial.io.columns import ENTREZ, SYMBOL, find, named
from genedial.io.grid import Grid
from genedial.io.numbers import MISSING
from genedial.io.raw import Raw
from genedial.io.source import Source
from genedial.io.workbook import as_text

_PROBE = re.compile(r".*_(at|st)|ILMN_\d+|A_\d+_P\d+|ENS[A-Z]*\d{11}.*|[NX][MR]_\d+.*", re.I)
_SAMPLE_TOO = re.compile(r"[A-Za-z]?\d*[A-Za-z]?|([CZ]T|WT|KO)\d+")  # C3 is also a gene
_SYMBOL_AND_PROBE = re.compile(r"([A-Za-z][^_]*)_\d+(_[a-z])?_at")
_TRANSCRIPT = re.compile(r"ENS[A-Z]*T\d{11}")
_VERSION = re.compile(r"\.\d+$")


def known_share(names: Sequence[str], *, probes: bool = False) -> float:
    """The share of names that are surely human or mouse genes (or, with ``probes``, probes)."""
    names = names[:: 1 + len(names) // 200]
    telling = [name for name in names if not _SAMPLE_TOO.fullmatch(name)]
    others = [name for name in telling if not (probes and _PROBE.fullmatch(name))]
    known = len(telling) - len(others) + (gene_share(others) * len(others) if others else 0)
    return known / max(1, len(names))


def symbols_among(
    ids: Sequence[str], columns: Iterable[tuple[str, list[str]]]
) -> tuple[str, list[str]] | None:
    """The annotation column, as (name, cells), that names genes better than the ids do."""
    table = {name: [_symbol(cell) for cell in cells] for name, cells in columns}
    table = {name: cells for name, cells in table.items() if _are_words(cells)}
    if not table:
        return None
    own = known_share(ids)
    shares = {name: known_share(list(filter(None, cells))) for name, cells in table.items()}
    best = max(shares, key=lambda name: (shares[name] > 0.3 and named(name, SYMBOL), shares[name]))
    if named(best, SYMBOL) and shares[best] > 0.3:
        return best, table[best]
    if own > 0.5:
        return None
    chosen = best if shares[best] > 0.3 else find(table, SYMBOL, ENTREZ)
    return (chosen, table[chosen]) if chosen is not None else None


def with_symbols(raw: Raw, columns: Iterable[tuple[str, list[str]]]) -> Raw:
    """``raw`` with the symbols that one of its annotation columns holds, if any does."""
    ids = raw.values.columns.tolist()
    if ids and _SYMBOL_AND_PROBE.fullmatch(ids[0]):  # as in MetaCycle's Per1_1449851_at
        stems = [found[1] if (found := _SYMBOL_AND_PROBE.fullmatch(name)) else "" for name in ids]
        columns = [*columns, ("symbols before the probes", stems)]
    best = symbols_among(ids, columns)
    if best is None:
        return raw
    return replace(raw, symbols=best[1]).noting(f"Genes are matched by {best[0]!r}.")


def with_map(raw: Raw, path: str | Path | None) -> Raw:
    """``raw`` with the genes that a map gives its probes; transcripts are summed to genes."""
    if path is None:
        return raw
    ids = raw.values.columns.tolist()
    genes = _read_map(path, ids)
    raw = raw.noting(f"{path} gives a gene for {sum(map(bool, genes)):,} of {len(ids):,} rows.")
    if raw.transcripts or all(_TRANSCRIPT.match(name) for name in ids[:100]):
        scale = detect(raw.values.to_numpy()) if raw.scale == "auto" else raw.scale
        if scale in ("counts", "linear"):
            return summed(replace(raw, scale=scale), genes)
    before = raw.symbols or [""] * len(ids)
    return replace(raw, symbols=[new or old for new, old in zip(genes, before, strict=True)])


def summed(raw: Raw, genes: Sequence[str]) -> Raw:
    """Transcripts summed by gene. One with no gene keeps its name, and counts in the library."""
    names = [gene or name for gene, name in zip(genes, raw.values.columns, strict=True)]
    values = raw.values.T.groupby(np.array(names, dtype=object), sort=False).sum(min_count=1).T
    raw = replace(raw, values=values, symbols=None, transcripts=False)
    return raw.noting("Transcripts are summed to genes.")


def _are_words(cells: list[str]) -> bool:
    """Whether a column has single words: `gene name` may also head descriptions."""
    filled = list(islice(filter(None, cells), 200))
    return 2 * sum(" " not in cell or "///" in cell for cell in filled) > len(filled)


def _symbol(cell: str) -> str:
    """Affymetrix's ``gene_assignment`` has the symbol second: ``NM_002616 // PER1 // …``."""
    if " // " in cell:
        return cell.split(" // ")[1].strip()
    return "" if cell == "---" or cell.lower() in MISSING else cell


def _read_map(path: str | Path, ids: list[str]) -> list[str]:
    """The gene of each id, or a blank. The map may be a GEO platform, or have no header."""
    source = as_text(Source.at(path))
    first = takewhile(lambda line: not line.startswith("!platform_table_end"), source.lines())
    lines = (line for line in first if not line.startswith(("!", "^")))
    table = Grid(lines, source).frame()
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
    pairs["gene"] = pairs["gene"].map(_symbol)
    pairs = pairs[pairs["gene"] != ""].drop_duplicates()
    # A probe that is listed for several genes measures no one of them.
    genes = pairs.drop_duplicates("id", keep=False).set_index("id")["gene"]
    return genes.reindex(keys, fill_value="").tolist()


def _key(name: str) -> str:
    """Transcripts are the same in any version."""
    versioned = name.startswith(("ENS", "NM_", "NR_", "XM_", "XR_"))
    return _VERSION.sub("", name.partition("|")[0]) if versioned else name
