"""An AnnData, in memory or on disk: its rows as they are, or summed by group."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from genedial.data import Dataset, Scale
from genedial.data.annotated import log_base, rebase, record_of
from genedial.data.columns import as_list, find_column
from genedial.data.matrix import dense
from genedial.errors import InputError, listing
from genedial.io.layout.blocks import blocks, is_sparse, pieces_of, stored
from genedial.io.layout.raw import Raw
from genedial.io.layout.symbols import with_symbols
from genedial.io.source.limits import check
from genedial.io.table.typed import as_strings
from genedial.stats.groups import sums_by


@dataclass(frozen=True)
class Annotated:
    """An AnnData: its ``obs``, and each of its matrices, by name, with its own ``var``."""

    name: object
    obs: pd.DataFrame
    matrices: Mapping[str, tuple[Any, pd.DataFrame]]
    uns: Mapping[str, Any]

    def choose(self, layer: str | None, scale: Scale = "auto") -> str:
        """The matrix asked for; else X, or the sparse counts beside a normalised X."""
        if layer is None and self.matrices:
            first, free = next(iter(self.matrices)), scale in ("auto", "counts")
            beside = free and not record_of(self) and "counts" in self.matrices
            better = beside and self.stays_sparse("counts") and not self.stays_sparse(first)
            return "counts" if better else first
        if layer is None or layer not in self.matrices:
            raise InputError(
                f"{self.name} has no layer {layer!r}; it has {listing(self.matrices)}."
            )
        return layer

    def stays_sparse(self, layer: str) -> bool:
        """Whether a matrix is sparse counts."""
        return is_sparse(self.matrices[layer][0]) and self._holds_counts(layer)

    def row_size(self, layer: str) -> float:
        """How many values a row takes in memory."""
        matrix = self.matrices[layer][0]
        return stored(matrix) / matrix.shape[0] if self.stays_sparse(layer) else matrix.shape[1]

    def read(self, layer: str, pieces: Sequence[np.ndarray], scale: Scale) -> Iterator[Raw]:
        """The rows of each piece, which are in ascending order. ``scale`` is what the user said."""
        check("values", max(map(len, pieces)) * self.row_size(layer), self.name)
        record = record_of(self) if layer == "X" and scale == "auto" else {}
        marked = scale == "auto" and not record and log_base(self)
        logged = rebase(self._sample(layer).astype(float), self) if marked else ()
        sparse = self.stays_sparse(layer)
        for rows, values in zip(pieces, pieces_of(self.matrices[layer][0], pieces), strict=True):
            values = dense(values) if is_sparse(values) and not sparse else values
            if logged:
                values *= np.log2(log_base(self) or 2)
            raw = self._raw(layer, values, self.obs.iloc[rows]).noting(*logged)
            if layer == "counts":
                raw = raw.noting("The values are those of the layer 'counts'.")
            found = record.get("scale", "log2" if logged else "auto")
            yield replace(raw, scale=found, species=record.get("species") or None)

    def pseudobulk(self, by: str | Iterable[str], layer: str | None) -> Raw:
        """The counts of each group of cells, summed. A sparse matrix stays sparse."""
        titles = [find_column(self.obs, title) for title in as_list(by)]
        keys = self.obs[titles].apply(as_strings)
        rows = np.flatnonzero((keys != "").all(axis=1))
        if not (titles and len(rows)):
            raise InputError(f"No cell of {self.name} has a value for {listing(titles)}.")
        groups = keys.iloc[rows].groupby(titles, sort=False).ngroup().to_numpy()
        names = keys.to_numpy()[rows[np.unique(groups, return_index=True)[1]]]
        layer = self._counts() if layer is None else self.choose(layer)
        matrix = self.matrices[layer][0]
        check("values", len(names) * matrix.shape[1], self.name)
        sums = np.zeros((len(names), matrix.shape[1]))
        for down, across, block in blocks(matrix, rows):
            present, member = np.unique(groups[down], return_inverse=True)
            sums[present, across] += _summed(block, member)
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
            if self._holds_counts(layer):
                return layer
        raise InputError(
            f"Pseudobulk sums counts, and {self.name} has none in X, raw or a layer `counts`. "
            f"If one of {listing(self.matrices)} holds unlogged values, name it with `layer=`."
        )

    def _holds_counts(self, layer: str) -> bool:
        values = self._sample(layer)
        return bool((np.abs(np.floor(values)) == values).all())

    def _sample(self, layer: str) -> np.ndarray:
        """The first values of a matrix, less any zeros that it does not store."""
        matrix = self.matrices[layer][0]
        block = next(blocks(matrix, np.arange(min(200, matrix.shape[0]))))[2]
        return block.data if is_sparse(block) else np.ravel(block)

    def _raw(self, layer: str, values: Any, obs: pd.DataFrame) -> Raw:
        var = self.matrices[layer][1]
        obs = obs.set_axis(obs.index.astype(str))
        raw = Raw(values, obs.index, var.index.astype(str), obs, genes_in="columns")
        words = [title for title in var if var[title].dtype.kind == "O"]
        return with_symbols(raw, [(title, as_strings(var[title]).tolist()) for title in words])


def _summed(block: Any, group: np.ndarray) -> np.ndarray:
    """The sum of each group's rows of a dense or sparse block."""
    if not is_sparse(block):
        return sums_by(np.asarray(block, float), group)
    from scipy.sparse import coo_array

    block = block.tocsr()
    rows = np.repeat(group.astype(block.indices.dtype), np.diff(block.indptr))
    shape = (group.max() + 1, block.shape[1])
    # Making it dense adds up the entries that share a place.
    return coo_array((block.data.astype(float), (rows, block.indices)), shape).toarray()


def summed_cells(raw: Raw, by: str | Iterable[str]) -> Raw:
    """The counts of any file of cells, summed by columns of its sheet."""
    obs, var = raw.outline().own_sheet, pd.DataFrame(index=raw.genes)
    sums = Annotated(raw.study, obs, {"X": (raw.matrix, var)}, {}).pseudobulk(by, None)
    raw = replace(raw, matrix=sums.matrix, names=sums.names, samples=sums.samples)
    return replace(raw, scale="counts", time_column=None).noting(*sums.notes)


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

    Returns
    -------
    Dataset

    Examples
    --------
    >>> cells = genedial.simulate(subjects=4, counts=True).to_dataset().to_anndata()
    >>> len(genedial.io.pseudobulk(cells, "subject"))
    4
    """
    matrices = {name: (adata.layers[name], adata.var) for name in adata.layers if name}
    if adata.X is not None:
        matrices["X"] = adata.X, adata.var
    if adata.raw is not None:
        matrices["raw"] = adata.raw.X, adata.raw.var
    return (
        Annotated("the AnnData", adata.obs, matrices, adata.uns).pseudobulk(by, layer).to_dataset()
    )
