"""Folders: the clean form, and those with a file for each sample."""

import json
import re
from dataclasses import replace
from pathlib import Path
from typing import Any, get_args

from genedial.data import Raw, Scale
from genedial.errors import InputError, listing
from genedial.io.assembly.stacking import library_of
from genedial.io.formats import guess
from genedial.io.source.file import Source
from genedial.io.write.folder import FACTS, TABLES

PER_SAMPLE = ("10x", "quant", "star", "nanostring", "featurecounts", "htseq", "qpcr")
_PART = re.compile(
    r".*\.(tsv|csv|txt|xlsx|parquet|sf|rcc|out|tab|counts?|htseq|featurecounts|mtx|h5|results"
    r"|fpkm_tracking)"
)


def member(folder: Path, stem: str) -> Path | None:
    """The folder's table of this name, such as ``expression.tsv.gz``, if it has one."""
    tables = (path for path in sorted(folder.iterdir()) if TABLES.fullmatch(path.name.lower()))
    found = [path for path in tables if path.name.lower().startswith(stem)]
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
        by_gene = path.with_name(path.name.replace("isoforms.", "genes."))
        hidden |= by_gene != path and by_gene.exists()
        if path.is_file() and _PART.fullmatch(name) and not hidden:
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
    return sorted({library_of(path): path for path in reversed(paths)}.values())
