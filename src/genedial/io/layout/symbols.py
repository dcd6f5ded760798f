"""Which of a file's names and annotation columns are genes."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from genedial.data import Raw
from genedial.data.cells import is_missing
from genedial.data.titles import ENTREZ, SYMBOL, find, named
from genedial.genes import gene_share

_ARRAY = re.compile(r".*_(at|st)|ILMN_\d+|A_\d+_P\d+|TC\w+\.(hg|mm)\.\d", re.IGNORECASE)
_PROBE = re.compile(rf"{_ARRAY.pattern}|ENS[A-Z]*\d{{11}}.*|[NX][MR]_\d+.*", re.IGNORECASE)
_SAMPLE_TOO = re.compile(r"[A-Za-z]?\d*[A-Za-z]?|([CZ]T|WT|KO)\d+")  # C3 is also a gene
_SYMBOL_AND_PROBE = re.compile(r"([A-Za-z][^_]*)_\d+(_[a-z])?_at")  # Per1_1449851_at
_ID_AND_SYMBOL = re.compile(r"ENS[A-Z]*G[\d.]+[_|](?!PAR_Y)(.+)")  # as RSEM may write them
_NESTED = re.compile(r"MIR\d|LOC\d|SNOR[AD]", re.IGNORECASE)  # small genes that lie inside others
Columns = Mapping[str, Iterable[str]]


def are_probes(names: Sequence[str]) -> bool:
    """Whether most names are those of an array's probes."""
    names = names[:: 1 + len(names) // 200]
    return 2 * sum(map(bool, map(_ARRAY.fullmatch, names))) > len(names)


def known_share(names: Sequence[str], *, probes: bool = False) -> float:
    """The share of names that are surely human or mouse genes (or, with ``probes``, probes)."""
    names = names[:: 1 + len(names) // 200]
    telling = [name for name in names if not _SAMPLE_TOO.fullmatch(name)]
    others = [name for name in telling if not (probes and _PROBE.fullmatch(name))]
    known = len(telling) - len(others) + (gene_share(others) * len(others) if others else 0)
    return known / max(1, len(names))


def symbols_among(ids: Sequence[str], columns: Columns) -> tuple[str, list[str]] | None:
    """The annotation column, as (name, cells), that names genes better than the ids do."""
    table = {name: list(map(symbol_in, cells)) for name, cells in columns.items()}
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


def with_symbols(raw: Raw, columns: Columns) -> Raw:
    """``raw`` with the symbols that one of its annotation columns holds, if any does."""
    ids = raw.genes.tolist()
    for joined in (_SYMBOL_AND_PROBE, _ID_AND_SYMBOL):
        if ids and joined.fullmatch(str(ids[0])):
            stems = [found[1] if (found := joined.fullmatch(name)) else "" for name in ids]
            columns = {**columns, "symbols in the names": stems}
    best = symbols_among(ids, columns)
    if best is None:
        return raw
    return replace(raw, symbols=best[1]).noting(f"Genes are matched by {best[0]!r}.")


def summed(raw: Raw, genes: Sequence[str]) -> Raw:
    """Transcripts summed by gene. One with no gene keeps its name, and counts in the library."""
    names = [gene or name for gene, name in zip(genes, raw.genes, strict=True)]
    values = raw.values.T.groupby(np.array(names, dtype=object), sort=False).sum(min_count=1).T
    raw = raw.holding(values, symbols=None, transcripts=False)
    return raw.noting("Transcripts are summed to genes.")


def _are_words(cells: list[str]) -> bool:
    """Whether a column has single words: `gene name` may also head descriptions."""
    filled = list(islice(filter(None, cells), 200))
    return 2 * sum(" " not in cell or "///" in cell for cell in filled) > len(filled)


def symbol_in(cell: str) -> str:
    """Affymetrix's ``gene_assignment`` has the symbol second: ``NM_002616 // PER1 // …``."""
    if " // " in cell:
        symbols = [part.split(" // ")[1].strip() for part in cell.split("///") if " // " in part]
        return min(symbols, key=lambda symbol: bool(_NESTED.match(symbol)), default="")
    return "" if is_missing(cell) else cell
