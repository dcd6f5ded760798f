"""The samples of several files as one study."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from genedial.data import Raw
from genedial.errors import InputError, listing
from genedial.io.layout.wells import concordant
from genedial.io.source.file import Source
from genedial.io.source.limits import check

_GENERIC = re.compile(r"[._-]?((raw|filtered)_\w+_bc_)?matri(x|ces)(_h5)?(\.mtx|\.h5|$).*|^outs$")


def stack(raws: Sequence[Raw], folder: Path) -> Raw:
    """The samples of several files as one table. A sample may be spread over qPCR plates."""
    first = replace(raws[0], study=folder.resolve().name)
    if first.format not in ("qpcr", "nanostring"):
        _require_same_genes(raws)
    if first.format == "10x":
        return first if len(raws) == 1 else _libraries([first, *raws[1:]], folder)
    check("values", sum(len(raw.names) for raw in raws) * len(first.genes), folder)
    if first.format != "qpcr":
        raws = _told_apart(raws)
    values = pd.concat([raw.values for raw in raws], sort=False)
    sheets = [raw.samples for raw in raws if raw.samples is not None]
    sheet = pd.concat(sheets).groupby(level=0, sort=False).first() if sheets else None
    strays: tuple[str, ...] = ()
    if first.format == "qpcr":
        plates = np.repeat([raw.files[0].name for raw in raws], [len(raw.names) for raw in raws])
        values, strays = _across_plates(values, plates)
    named = [name for raw in raws for name in raw.housekeepers or ()]
    notes = dict.fromkeys(note for raw in raws for note in raw.notes)
    return first.holding(
        values,
        samples=None if sheet is None else sheet.reindex(values.index),
        housekeepers=list(dict.fromkeys(named)) or None,
        files=tuple(path for raw in raws for path in raw.files),
        notes=(*strays, f"Read {len(raws):,} {first.format} files in {folder}.", *notes),
    )


def _told_apart(raws: Sequence[Raw]) -> Sequence[Raw]:
    """Single samples that have one name, such as their BAM file's, go by their file or folder."""
    if any(len(raw.names) != 1 for raw in raws):
        return raws
    sources = [Source(raw.files[0]) for raw in raws]
    for names in (
        [raw.names[0] for raw in raws],
        [source.stem for source in sources],
        [source.path.parent.name for source in sources],
    ):
        if len(set(names)) == len(raws):
            return [raw.renamed([name]) for raw, name in zip(raws, names, strict=True)]
    return raws


def _across_plates(
    values: pd.DataFrame, plates: np.ndarray
) -> tuple[pd.DataFrame, tuple[str, ...]]:
    """The mean Ct of each sample over the plates that agree on it, and notes."""
    rows, columns = np.indices(values.shape).reshape(2, -1)
    wells = {"sample": values.index[rows], "gene": values.columns[columns], "well": plates[rows]}
    ct, notes = concordant(pd.DataFrame({**wells, "ct": values.to_numpy().ravel()}))
    kept = pd.DataFrame(ct.reshape(values.shape), values.index, values.columns)
    return kept.groupby(level=0, sort=False).mean(), notes


def _libraries(raws: Sequence[Raw], folder: Path) -> Raw:
    """The cells of several libraries, which use the same barcodes and so go by both names."""
    from scipy.sparse import vstack

    first, libraries = raws[0], [library_of(raw.files[0]) for raw in raws]
    check("values", sum(raw.matrix.nnz for raw in raws), folder)
    library = np.repeat(np.array(libraries, object), [len(raw.names) for raw in raws])
    names = pd.Index(library + "_" + np.concatenate([raw.names for raw in raws]))
    parts = [
        r.matrix if r.genes.equals(first.genes) else r.matrix[:, r.genes.get_indexer(first.genes)]
        for r in raws
    ]
    return replace(
        first,
        matrix=vstack(parts, "csr"),
        names=names,
        samples=pd.DataFrame({"library": library}, names),
        files=tuple(path for raw in raws for path in raw.files),
    ).noting(f"Read {len(raws):,} libraries in {folder}: {listing(libraries)}.")


def _require_same_genes(raws: Sequence[Raw]) -> None:
    genes = raws[0].genes
    for raw in raws:
        own = raw.genes
        if not (own.equals(genes) or (own.is_unique and sorted(own) == sorted(genes))):
            raise InputError(
                f"{raw.files[0]} and {raws[0].files[0]} list different "
                "genes. Is a file cut short, or counted against another annotation?"
            )


def library_of(path: Path) -> str:
    """The name before ``matrix.mtx`` and the like, or else the nearest folder's own name."""
    names = (_GENERIC.sub("", name) for name in reversed(path.absolute().parts))
    return next(filter(None, names))
