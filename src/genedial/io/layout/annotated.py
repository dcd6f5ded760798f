"""An AnnData, in memory or on disk: which of its matrices to read, and on what scale."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from genedial.data import Raw, Scale
from genedial.data.matrix import are_counts, dense
from genedial.errors import InputError, listing
from genedial.io.layout.blocks import blocks, is_sparse, pieces_of, stored
from genedial.io.layout.symbols import with_symbols
from genedial.io.source.limits import check
from genedial.io.table.typed import as_strings

_COUNTS = re.compile(r"(raw[_.]?|umi[_.]?)?counts?|umis?", re.IGNORECASE)
_PARTIAL = re.compile(r"(un)?spliced|ambiguous|nascent|mature", re.IGNORECASE)  # of RNA velocity


@dataclass(frozen=True)
class Annotated:
    """An AnnData: its ``obs``, and each of its matrices, by name, with its own ``var``."""

    name: object
    obs: pd.DataFrame
    matrices: Mapping[str, tuple[Any, pd.DataFrame]]
    uns: Mapping[str, Any]

    @classmethod
    def of(cls, adata: Any) -> Self:
        """From an AnnData object."""
        layers = {"X": adata.X, **{name: adata.layers[name] for name in adata.layers if name}}
        matrices = {name: (m, adata.var) for name, m in layers.items() if m is not None}
        if adata.raw is not None:
            matrices["raw"] = adata.raw.X, adata.raw.var
        return cls("the AnnData", adata.obs, matrices, adata.uns)

    def choose(self, layer: str | None, scale: Scale = "auto") -> str:
        """The matrix asked for; else X or, if that is cells' normalised values, their counts."""
        if 0 in (len(self.obs), len(self.matrices)):
            raise InputError(f"{self.name} holds no values.")
        if layer is not None and layer not in self.matrices:
            raise InputError(
                f"{self.name} has no layer {layer!r}; it has {listing(self.matrices)}."
            )
        free = layer is None and scale in ("auto", "counts") and "genedial" not in self.uns
        if free and len(self.matrices) > 1 and (counts := self.counts()):
            some = self._first(counts)
            if is_sparse(some) or np.mean(some == 0) > 0.5:  # a bulk X may be corrected on purpose
                return counts
        first = next(iter(self.matrices))
        scaled = free and {"mean", "std"} <= set(self.matrices[first][1])  # by scanpy, gene by gene
        return layer or ("raw" if scaled and "raw" in self.matrices else first)

    def counts(self) -> str | None:
        """The matrix that holds counts: X, else one that is called so, else ``raw``, else any."""
        names = [name for name in self.matrices if not _PARTIAL.fullmatch(name)]
        names.sort(key=lambda name: (name != "X", not _COUNTS.fullmatch(name), name != "raw"))
        firsts = ((name, self._first(name)) for name in names)
        return next((name for name, first in firsts if are_counts(first) and first.max() > 1), None)

    def stays_sparse(self, layer: str) -> bool:
        """Whether a matrix is sparse counts."""
        return is_sparse(self.matrices[layer][0]) and are_counts(self._first(layer))

    def row_size(self, layer: str) -> float:
        """How many values a row takes in memory."""
        matrix = self.matrices[layer][0]
        return stored(matrix) / matrix.shape[0] if self.stays_sparse(layer) else matrix.shape[1]

    def read(self, layer: str, pieces: Sequence[np.ndarray], scale: Scale) -> Iterator[Raw]:
        """The rows of each piece, which are in ascending order. ``scale`` is what the user said."""
        check("values", max(map(len, pieces)) * self.row_size(layer), self.name)
        mark = self.uns.get("genedial", {})  # left by ``to_anndata``
        found: Scale = mark.get("scale", "auto") if layer == "X" else "auto"
        notes, factor = [], 1.0
        # scanpy's mark stays whichever layer is read, and when counts are put back in X.
        marked = scale == found == "auto" and "log1p" in self.uns
        if marked and not are_counts(first := self._first(layer)) and np.nanmax(dense(first)) < 25:
            found, factor = "log2", np.log2(self.uns["log1p"].get("base") or np.e)
            notes.append("scanpy's log1p was rescaled to base 2.")
        if layer != "X":
            notes.append(f"The values are those of the layer {layer!r}.")
        for rows, values in zip(pieces, pieces_of(self.matrices[layer][0], pieces), strict=True):
            values = values if factor == 1 else dense(values) * factor
            raw = self.raw(layer, values, self.obs.iloc[rows]).noting(*notes)
            yield replace(raw, scale=found, species=mark.get("species") or None)

    def raw(self, layer: str, values: Any, obs: pd.DataFrame) -> Raw:
        """Values of a matrix's genes, with their names and symbols."""
        var, obs = self.matrices[layer][1], obs.set_axis(obs.index.astype(str))
        raw = Raw(values, obs.index, var.index, obs, genes_in="columns")
        words = {t: as_strings(cells) for t, cells in var.items() if cells.dtype.kind == "O"}
        if "genedial" in self.uns:
            return replace(raw, symbols=words.get("symbol"))
        return with_symbols(raw, words)

    def _first(self, layer: str) -> Any:
        """A part of a matrix's first rows."""
        matrix = self.matrices[layer][0]
        return next(blocks(matrix, np.arange(min(200, matrix.shape[0]))))[2]
