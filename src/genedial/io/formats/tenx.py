"""10x Genomics: a Matrix Market file with its features and barcodes beside it, or one .h5."""

import re
from typing import Any

import numpy as np
import pandas as pd

from genedial.data import Raw
from genedial.errors import InputError
from genedial.io.layout.options import Options
from genedial.io.source.file import Source, library_errors
from genedial.io.source.limits import check

_TEXT = b"%%MatrixMarket"


def recognise(source: Source) -> bool:
    if not source.start.startswith(b"\x89HDF"):
        return source.start.startswith(_TEXT)
    with library_errors(source, "HDF5", "anndata"):
        import h5py

        with h5py.File(source.file(), "r") as file:
            return "obs" not in file and any(f"{group}/barcodes" in file for group in file)


def load(source: Source, options: Options) -> Raw:
    text = source.start.startswith(_TEXT)
    beside = [_beside(source, kind) for kind in ("barcodes", "features|genes") if text]
    counts, barcodes, features = _from_text(source, *beside) if text else _from_hdf5(source)
    if counts.shape != (len(barcodes), len(features)):
        raise InputError(
            f"{source} has {counts.shape[1]:,} features × {counts.shape[0]:,} cells, but "
            f"{len(features):,} features and {len(barcodes):,} barcodes are listed with it."
        )
    notes = []
    if 2 in features and 0 < (genes := features[2] == "Gene Expression").sum() < len(genes):
        notes.append(
            f"Left out {(~genes).sum():,} features that are not genes, such as antibodies."
        )
        counts, features = counts[:, genes.to_numpy()], features[genes]
    named = 1 in features and not features[1].equals(features[0])
    symbols = features[1].fillna("").tolist() if named else None
    files = tuple(part.path for part in beside)
    return Raw(
        counts, barcodes, features[0].tolist(), symbols=symbols, notes=(*notes,), files=files
    )


def _beside(source: Source, kind: str) -> Source:
    """The list that goes with a matrix. GEO's copies have the sample's name before theirs."""
    prefix = re.escape(re.sub("(matrix|counts)$", "", source.stem))
    form = re.compile(rf"{prefix}[._-]?({kind})\.(tsv|txt)(\.gz)?", re.IGNORECASE)
    for path in sorted(source.path.parent.iterdir()):
        if form.fullmatch(path.name):
            return Source.at(path)
    raise InputError(f"{source} needs its {kind.partition('|')[0]}.tsv beside it.")


def _from_text(source: Source, *beside: Source) -> tuple[Any, list[str], pd.DataFrame]:
    from scipy.io import mmread

    sizes = next((line for line in source.head if not line.startswith("%")), "")
    for size, what in zip(re.findall(r"\d+", sizes), ("rows", "lines", "values"), strict=False):
        check(what, int(size), source)
    with library_errors(source, "Matrix Market"):
        counts = mmread(source.file()).astype(np.float32).T.tocsr()
    barcodes, features = ([n.split("\t") for n in part.lines() if n.strip()] for part in beside)
    if counts.shape[::-1] == (len(barcodes), len(features)) != counts.shape:
        counts = counts.T.tocsr()  # scanpy writes cells in rows
    return counts, [row[0] for row in barcodes], pd.DataFrame(features)


def _from_hdf5(source: Source) -> tuple[Any, list[str], pd.DataFrame]:
    from scipy.sparse import csr_matrix

    with library_errors(source, "a 10x matrix", "anndata"):
        import h5py

        with h5py.File(source.file(), "r") as file:
            [group] = [file[name] for name in file if f"{name}/barcodes" in file]
            check("values", len(group["data"]), source)
            parts = group["data"].astype(np.float32)[:], group["indices"][:], group["indptr"][:]
            counts = csr_matrix(parts, shape=tuple(group["shape"][:][::-1]))
            counts.check_format()
            # Cell Ranger names these otherwise before its version 3.
            keys = ["features/id", "features/name", "features/feature_type", "genes", "gene_names"]
            features = pd.DataFrame([group[key].asstr()[:] for key in keys if key in group]).T
            return counts, group["barcodes"].asstr()[:].tolist(), features
