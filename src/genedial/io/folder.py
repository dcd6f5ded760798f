"""Folders: the clean form that genedial writes, and those with a file for each sample."""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, get_args

import pandas as pd

from genedial.data import Scale
from genedial.errors import InputError, listing
from genedial.io.export import compressed, delimited
from genedial.io.formats import guess
from genedial.io.limits import check
from genedial.io.raw import Raw
from genedial.io.source import Source
from genedial.io.writer import write_files

FACTS = "dataset.json"
PER_SAMPLE = ("quant", "nanostring", "featurecounts", "htseq", "qpcr")
_TABLES = (".tsv", ".csv", ".txt", ".xlsx", ".parquet")
_PARTS = (*_TABLES, ".sf", ".rcc", ".out", ".tab", ".counts", ".count", ".htseq", ".featurecounts")


def write_folder(
    folder: str | Path,
    expression: pd.DataFrame,
    samples: pd.DataFrame,
    *,
    symbols: Sequence[str] | None = None,
    scale: Scale = "auto",
    species: str | None = None,
    housekeepers: Sequence[str] | None = None,
) -> None:
    """Write the clean folder form, whole or not at all, with every digit of the values.

    Parameters
    ----------
    expression
        Samples × genes. It goes to ``expression.tsv``, with genes in rows.
    samples
        The sheet, indexed by sample. It goes to ``samples.tsv``.
    symbols
        A gene's name for each column of ``expression``.
    scale, species, housekeepers
        What the values alone may not show. It goes to ``dataset.json``.
    """
    folder = Path(folder).expanduser()
    genes = pd.DataFrame({"gene": expression.columns})
    if symbols is not None:
        genes["symbol"] = list(symbols)
    table = pd.concat([genes, expression.T.reset_index(drop=True)], axis=1)
    content = delimited(table, "\t", "%r")
    packed = folder / "expression.tsv.gz"  # if it is there, a second table would contradict it
    files = {packed: compressed(content)} if packed.exists() else {packed.with_suffix(""): content}
    sheet = samples.rename_axis("sample").reset_index(allow_duplicates=True)
    files[folder / "samples.tsv"] = delimited(sheet.loc[:, ~sheet.columns.duplicated()], "\t", "%r")
    said = {"scale": scale, "species": species, "housekeepers": list(housekeepers or ())}
    facts = {key: value for key, value in said.items() if value and value != "auto"}
    if facts or (folder / FACTS).exists():
        files[folder / FACTS] = (json.dumps(facts, indent=2) + "\n").encode()
    write_files(files)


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
    return replace(raw, scale=scale, species=facts.get("species"), housekeepers=names)


def parts(folder: Path, format: str | None) -> list[Path]:
    """The files of single samples or plates, in the folder or one level down."""
    found: dict[str, list[Path]] = {}
    for path in sorted([*folder.glob("*"), *folder.glob("*/*")]):
        name = path.name.lower().removesuffix(".gz")
        hidden = name.startswith((".", "samples.")) or name == "quant.genes.sf"
        if path.is_file() and name.endswith(_PARTS) and not hidden:
            found.setdefault(guess(Source.at(path)), []).append(path)
    # A stray table of names and numbers looks like htseq's, so the firmer formats come first.
    format = format or next((kind for kind in PER_SAMPLE if kind in found), None)
    if format not in found:
        raise InputError(
            f"{folder} has no expression.tsv, and no files from salmon, kallisto, featureCounts, "
            "htseq-count, NanoString or qPCR."
        )
    return found[format]


def stack(raws: Sequence[Raw], folder: Path) -> Raw:
    """The samples of several files as one table. A sample may be spread over qPCR plates."""
    first = raws[0]
    check("values", sum(len(raw.values) for raw in raws) * first.values.shape[1], folder)
    if first.format not in ("qpcr", "nanostring"):
        _require_same_genes(raws, folder)
    values = pd.concat([raw.values for raw in raws], sort=False)
    sheets = [raw.samples for raw in raws if raw.samples is not None]
    sheet = pd.concat(sheets).groupby(level=0, sort=False).first() if sheets else None
    if first.format == "qpcr":
        values = values.groupby(level=0, sort=False).mean()
    named = [name for raw in raws for name in raw.housekeepers or ()]
    notes = dict.fromkeys(note for raw in raws for note in raw.notes)
    return replace(
        first,
        values=values,
        samples=None if sheet is None else sheet.reindex(values.index),
        housekeepers=list(dict.fromkeys(named)) or None,
        notes=(f"Read {len(raws):,} {first.format} files in {folder}.", *notes),
    )


def _require_same_genes(raws: Sequence[Raw], folder: Path) -> None:
    genes = raws[0].values.columns
    for raw in raws:
        own = raw.values.columns
        if not (own.equals(genes) or (own.is_unique and sorted(own) == sorted(genes))):
            raise InputError(
                f"In {folder}, {raw.values.index[0]} and {raws[0].values.index[0]} list different "
                "genes. Is a file cut short, or counted against another annotation?"
            )
