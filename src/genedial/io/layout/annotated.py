"""An AnnData, in memory or on disk: its rows as they are, or summed by group."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from genedial.data import Dataset, Scale
from genedial.data.annotated import log_base, record_of
from genedial.data.columns import find_column
from genedial.errors import InputError, listing
from genedial.io.layout.blocks import blocks, dense, dense_pieces
from genedial.io.layout.raw import Raw
from genedial.io.layout.symbols import with_symbols
from genedial.io.source.limits import check
from genedial.io.table.typed import as_strings


@dataclass(frozen=True)
class Annotated:
    """An AnnData: its ``obs``, and each of its matrices, by name, with its own ``var``."""

    name: object
    obs: pd.DataFrame
    matrices: Mapping[str, tuple[Any, pd.DataFrame]]
    uns: Mapping[str, Any]

    def choose(self, layer: str | None) -> str:
        """The matrix asked for, else X."""
        if layer is None and self.matrices:
            return next(iter(self.matrices))
        if layer is None or layer not in self.matrices:
            raise InputError(
                f"{self.name} has no layer {layer!r}; it has {listing(self.matrices)}."
            )
        return layer

    def read(self, layer: str, pieces: Sequence[np.ndarray], scale: Scale) -> Iterator[Raw]:
        """The rows of each piece, which are in ascending order. ``scale`` is what the user said."""
        matrix = self.matrices[layer][0]
        check("values", max(map(len, pieces)) * matrix.shape[1], self.name)
        marked = layer == "X" and scale == "auto"
        record = record_of(self) if marked else {}
        base = self._log_base() if marked and not record else None
        for rows, values in zip(pieces, dense_pieces(matrix, pieces), strict=True):
            if base:
                values *= np.log2(base)
            raw = self._raw(layer, values, self.obs.iloc[rows])
            if base:
                raw = replace(raw, scale="log2").noting("scanpy's log1p was rescaled to base 2.")
            species = record.get("species") or None
            yield replace(raw, scale=record.get("scale", raw.scale), species=species)

    def pseudobulk(self, by: str | Iterable[str], layer: str | None) -> Raw:
        """The counts of each group of cells, summed. A sparse matrix stays sparse."""
        from scipy.sparse import csc_array

        titles = [find_column(self.obs, title) for title in ([by] if isinstance(by, str) else by)]
        keys = self.obs[titles].apply(as_strings)
        rows = np.flatnonzero((keys != "").all(axis=1))
        if not (titles and len(rows)):
            raise InputError(f"No cell of {self.name} has a value for {listing(titles)}.")
        groups, names = pd.MultiIndex.from_frame(keys.iloc[rows]).factorize()
        layer = self._counts() if layer is None else self.choose(layer)
        matrix = self.matrices[layer][0]
        check("values", len(names) * matrix.shape[1], self.name)
        members = csc_array((np.ones(len(rows)), groups, np.arange(len(rows) + 1)))
        sums = np.zeros((len(names), matrix.shape[1]))
        for down, across, block in blocks(matrix, rows):
            present = np.unique(groups[down])
            part = members[:, down][present] @ block
            sums[present, across] += dense(part)
        grouped = self.obs.iloc[rows].groupby(groups)
        sheet = grouped.first().loc[:, (grouped.nunique(dropna=False) == 1).all()]
        sheet = sheet.assign(cells=np.bincount(groups)).set_axis(["_".join(n) for n in names])
        raw = replace(self._raw(layer, sums, sheet), scale="counts").noting(
            f"Summed the counts ({layer}) of {len(rows):,} cells into {len(names):,} samples by "
            f"{listing(titles)}; the smallest has {sheet['cells'].min():,} cells."
        )
        unplaced = len(self.obs) - len(rows)
        return raw.noting(f"Left out {unplaced:,} cells with a blank there.") if unplaced else raw

    def _counts(self) -> str:
        """The matrix that holds counts. A sum of logged or scaled values would mean nothing."""
        for layer in filter(self.matrices.__contains__, ("counts", "X", "raw")):
            values = self._sample(layer)
            if (values >= 0).all() and (values == np.floor(values)).all():
                return layer
        raise InputError(
            f"Pseudobulk sums counts, and {self.name} has none in X, raw or a layer `counts`. "
            f"If one of {listing(self.matrices)} holds unlogged values, name it with `layer=`."
        )

    def _log_base(self) -> float | None:
        """The base that X is logged to. The mark stays in uns when counts are put back in X."""
        if not (base := log_base(self)):
            return None
        values = self._sample("X")
        return base if (np.floor(values) < values).any() and np.nanmax(values) < 25 else None

    def _sample(self, layer: str) -> np.ndarray:
        """The first values of a matrix, less any zeros that it does not store."""
        matrix = self.matrices[layer][0]
        block = next(blocks(matrix, np.arange(min(1000, matrix.shape[0]))))[2]
        return block.data if hasattr(block, "toarray") else np.ravel(block)

    def _raw(self, layer: str, values: np.ndarray, obs: pd.DataFrame) -> Raw:
        var = self.matrices[layer][1]
        obs = obs.set_axis(obs.index.astype(str))
        raw = Raw(values, obs.index, var.index.astype(str), obs, genes_in="columns")
        words = [title for title in var if var[title].dtype.kind == "O"]
        return with_symbols(raw, [(title, as_strings(var[title]).tolist()) for title in words])


def pseudobulk(adata: Any, by: str | Iterable[str], *, layer: str | None = None) -> Dataset:
    """Sum single cells' counts by group, without making a sparse matrix dense.

    Parameters
    ----------
    adata
        An AnnData, which is not changed.
    by
        Columns of ``obs``. Cells that share their values make one sample. Its sheet has
        ``cells``, and every column of ``obs`` that is the same within each group.
    layer
        A layer, ``X`` or ``raw``. By default, the first of ``counts``, X and raw that holds counts.
    """
    matrices = {name: (adata.layers[name], adata.var) for name in adata.layers if name}
    if adata.X is not None:
        matrices["X"] = adata.X, adata.var
    if adata.raw is not None:
        matrices["raw"] = adata.raw.X, adata.raw.var
    return (
        Annotated("the AnnData", adata.obs, matrices, adata.uns).pseudobulk(by, layer).to_dataset()
    )
