"""Sum single cells' counts by group."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from genedial.data import Raw
from genedial.data.columns import as_list, as_text, find_column
from genedial.errors import InputError, listing
from genedial.io.layout.annotated import Annotated
from genedial.io.layout.blocks import blocks, is_sparse
from genedial.io.source.limits import check
from genedial.stats.groups import combined, sums_by


def summed(cells: Annotated, by: str | Iterable[str], layer: str | None) -> Raw:
    """The counts of each group of cells, summed. A sparse matrix is never made dense."""
    obs = cells.obs
    titles = [find_column(obs, title) for title in as_list(by)]
    keys = [_labels(obs[title]) for title in titles]
    if not (titles and len(rows := np.flatnonzero(np.all([key != "" for key in keys], axis=0)))):
        raise InputError(f"No cell of {cells.name} has a value for {listing(titles)}.")
    if not (layer := cells.choose(layer) if layer else cells.counts()):
        raise InputError(
            f"Pseudobulk sums counts, and {cells.name} has none. If one of "
            f"{listing(cells.matrices)} holds unlogged values, name it with `layer=`."
        )
    group = combined(*(key[rows] for key in keys))
    first, sizes = rows[np.unique(group, return_index=True)[1]], np.bincount(group)
    matrix = cells.matrices[layer][0]
    check("values", len(first) * matrix.shape[1], cells.name)
    sums = np.zeros((len(first), matrix.shape[1]))
    for down, across, block in blocks(matrix, rows):
        present, member = np.unique(group[down], return_inverse=True)
        sums[present, across] += _sums(block, member)
    kinds = (pd.factorize(column)[0] for _, column in obs.items())
    sheet = obs.iloc[first, [(kind[first][group] == kind[rows]).all() for kind in kinds]]
    names = ["_".join(parts) for parts in zip(*(key[first] for key in keys), strict=True)]
    raw = cells.raw(layer, sums, sheet.assign(cells=sizes).set_axis(names)).noting(
        f"Summed the counts ({layer}) of {len(rows):,} cells into {len(names):,} samples by "
        f"{listing(titles)}; the smallest has {sizes.min():,} cells."
    )
    if unplaced := len(obs) - len(rows):
        raw = raw.noting(f"Left out {unplaced:,} cells with a blank there.")
    return replace(raw, scale="counts")


def summed_cells(raw: Raw, by: str | Iterable[str]) -> Raw:
    """The counts of any file of cells, summed by columns of its sheet."""
    matrices = {"X": (raw.matrix, pd.DataFrame(index=raw.genes))}
    sums = summed(Annotated(raw.study, raw.sheet().own_sheet, matrices, {}), by, None)
    raw = replace(raw, matrix=sums.matrix, names=sums.names, samples=sums.samples)
    return replace(raw, scale="counts", time_column=None, origin=None).noting(*sums.notes)


def _labels(column: pd.Series) -> np.ndarray:
    kinds, distinct = pd.factorize(column)
    return np.array([*(text or "" for text in as_text(distinct)), ""], object)[kinds]


def _sums(block: Any, group: np.ndarray) -> np.ndarray:
    """The sum of each group's rows of a dense or sparse block."""
    if not is_sparse(block):
        return sums_by(np.asarray(block, float), group)
    from scipy.sparse import csr_array

    # With each group's rows run together as one, making them dense adds up what shares a place.
    block = block.tocsr()[np.argsort(group, kind="stable")]
    ends = block.indptr[np.append(0, np.bincount(group).cumsum())]
    shape = (len(ends) - 1, block.shape[1])
    return csr_array((block.data.astype(float), block.indices, ends), shape).toarray()
