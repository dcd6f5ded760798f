"""Folders: the clean form, and those with a file for each sample."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, get_args

import numpy as np
import pandas as pd

from genedial.data import Scale
from genedial.errors import InputError, listing
from genedial.io.formats import guess
from genedial.io.layout.raw import Raw
from genedial.io.source.file import Source
from genedial.io.source.limits import check
from genedial.io.write.folder import FACTS

PER_SAMPLE = ("10x", "quant", "nanostring", "featurecounts", "htseq", "qpcr")
_TABLES = (".tsv", ".csv", ".txt", ".xlsx", ".parquet")
_PARTS = (*_TABLES, ".sf", ".rcc", ".out", ".tab", ".counts", ".count", ".htseq", ".featurecounts")
_PARTS += (".mtx", ".h5")
_GENERIC = re.compile(r"[._-]?((raw|filtered)_\w+_bc_)?matri(x|ces)(_h5)?(\.mtx|\.h5|$).*|^outs$")


def member(folder: Path, stem: str) -> Path | None:
    """The folder's table of this name, such as ``expression.tsv.gz``, if it has one."""
    names = {f"{stem}{kind}{packing}" for kind in _TABLES for packing in ("", ".gz")}
    found = sorted(path for path in folder.iterdir() if path.name.lower() in names)
    if len(found) > 1:
        raise InputError(f"{folder} has {listing(path.name for path in found)}; keep one.")
    return found[0] if found else None


def with_facts(raw: Raw, folder: Path) -> Raw:
    """``raw`` with what the folder's ``dataset.json`` says."""
    path = folder / FACTS
    if not path.exists():
        return raw
    try:
        facts: Any = json.loads(path.read_bytes())
        scale, housekeepers = facts.get("scale", "auto"), facts.get("housekeepers") or ()
        if scale not in get_args(Scale):
            raise ValueError(f"there is no scale {scale!r}")
        names = [str(name) for name in housekeepers] or None
    except (ValueError, AttributeError, TypeError) as error:
        raise InputError(f"Cannot read {path}: {error}.") from None
    raw = replace(raw, files=(*raw.files, path))
    return replace(raw, scale=scale, species=facts.get("species"), housekeepers=names)


def parts(folder: Path, format: str | None) -> list[Path]:
    """The files of single samples or plates, in the folder or one level down."""
    found: dict[str, list[Path]] = {}
    for path in sorted([*folder.glob("*"), *folder.glob("*/*"), *folder.glob("*/*/*.mtx*")]):
        name = path.name.lower().removesuffix(".gz")
        hidden = name.startswith((".", "samples.")) or name == "quant.genes.sf"
        if path.is_file() and name.endswith(_PARTS) and not hidden:
            found.setdefault(guess(Source.at(path)), []).append(path)
    # A stray table of names and numbers looks like htseq's, so the firmer formats come first.
    format = format or next((kind for kind in PER_SAMPLE if kind in found), None)
    if format not in found:
        raise InputError(
            f"{folder} has no expression.tsv, and no files from 10x, salmon, kallisto, RSEM, "
            "STAR, featureCounts, htseq-count, NanoString or qPCR."
        )
    return _one_per_library(found[format]) if format == "10x" else found[format]


def _one_per_library(paths: list[Path]) -> list[Path]:
    """Cell Ranger writes each matrix four times: raw and filtered, as text and as HDF5."""
    paths.sort(key=lambda path: "filtered" not in f"{path.parent.name}/{path.name}")
    return sorted({_library(path): path for path in reversed(paths)}.values())


def _library(path: Path) -> str:
    """The name before ``matrix.mtx`` and the like, or else the nearest folder's own name."""
    names = (_GENERIC.sub("", name) for name in reversed(path.absolute().parts))
    return next(filter(None, names))


def stack(raws: Sequence[Raw], folder: Path) -> Raw:
    """The samples of several files as one table. A sample may be spread over qPCR plates."""
    first = raws[0]
    if first.format not in ("qpcr", "nanostring"):
        _require_same_genes(raws)
    if first.format == "10x":
        return first if len(raws) == 1 else _libraries(raws, folder)
    check("values", sum(len(raw.names) for raw in raws) * len(first.genes), folder)
    values = pd.concat([raw.values for raw in raws], sort=False)
    sheets = [raw.samples for raw in raws if raw.samples is not None]
    sheet = pd.concat(sheets).groupby(level=0, sort=False).first() if sheets else None
    if first.format == "qpcr":
        values = values.groupby(level=0, sort=False).mean()
    named = [name for raw in raws for name in raw.housekeepers or ()]
    notes = dict.fromkeys(note for raw in raws for note in raw.notes)
    return replace(
        first,
        matrix=values.to_numpy(),
        names=values.index,
        genes=values.columns,
        samples=None if sheet is None else sheet.reindex(values.index),
        housekeepers=list(dict.fromkeys(named)) or None,
        files=tuple(path for raw in raws for path in raw.files),
        notes=(f"Read {len(raws):,} {first.format} files in {folder}.", *notes),
    )


def _libraries(raws: Sequence[Raw], folder: Path) -> Raw:
    """The cells of several libraries, which use the same barcodes and so go by both names."""
    from scipy.sparse import vstack

    first, libraries = raws[0], [_library(raw.files[0]) for raw in raws]
    check("values", sum(raw.matrix.nnz for raw in raws), folder)
    library = np.repeat(np.array(libraries, object), [len(raw.names) for raw in raws])
    names = pd.Index(library + "_" + np.concatenate([raw.names for raw in raws]))
    order = [
        slice(None) if r.genes.equals(first.genes) else r.genes.get_indexer(first.genes)
        for r in raws
    ]
    return replace(
        first,
        matrix=vstack([raw.matrix[:, at] for raw, at in zip(raws, order, strict=True)], "csr"),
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
