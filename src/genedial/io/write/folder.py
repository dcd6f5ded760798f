"""The clean folder form."""

import hashlib
import json
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import pandas as pd

from genedial.data import Scale
from genedial.errors import InputError
from genedial.io.write.files import write_files
from genedial.io.write.tables import compressed, delimited

FACTS = "dataset.json"
TABLES = re.compile(r"(expression|samples)\.(tsv|csv|txt|xlsx|parquet|rds)(\.gz)?")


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

    Tables that are there already are replaced only if this wrote them, and they are unedited.

    Parameters
    ----------
    folder
        Where to write.
    expression
        Samples × genes. It goes to ``expression.tsv``, with genes in rows.
    samples
        The sheet, indexed by sample. It goes to ``samples.tsv``.
    symbols
        A gene's name for each column of ``expression``.
    scale, species, housekeepers
        What the values alone may not show. It goes to ``dataset.json``.

    Examples
    --------
    >>> import tempfile
    >>> made = genedial.simulate(subjects=4)
    >>> genedial.io.write_folder(folder := tempfile.mkdtemp(), made.to_frame(), made.samples)
    >>> len(genedial.read(folder))
    24
    """
    facts = {"symbols": symbols, "scale": scale, "species": species, "housekeepers": housekeepers}
    write_files(folder_files(Path(folder).expanduser(), expression, samples, facts))


def folder_files(
    folder: Path, expression: pd.DataFrame, samples: pd.DataFrame, facts: dict[str, Any]
) -> dict[Path, bytes]:
    """What ``write_folder`` writes, given its keywords as ``facts``, if nothing would be lost."""
    genes = pd.DataFrame({"gene": expression.columns})
    if (symbols := facts.pop("symbols")) is not None:
        genes["symbol"] = list(symbols)
    table = pd.concat([genes, expression.T.reset_index(drop=True)], axis=1)
    content = delimited(table, "\t")
    packed = folder / "expression.tsv.gz"  # if it is there, a second table would contradict it
    files = {packed: compressed(content)} if packed.exists() else {packed.with_suffix(""): content}
    sheet = samples.rename_axis("sample").reset_index(allow_duplicates=True)
    files[folder / "samples.tsv"] = delimited(sheet.loc[:, ~sheet.columns.duplicated()], "\t")
    facts = {key: value for key, value in facts.items() if value and value != "auto"}
    made = _made(folder)
    for path in folder.iterdir() if folder.is_dir() else ():
        if TABLES.fullmatch(path.name.lower()):
            old = path.read_bytes()
            if path not in files or (old != files[path] and _digest(old) != made.get(path.name)):
                raise InputError(
                    f"{path} is your own or has been edited, and would be lost or contradicted. "
                    "Name a new folder, or move it away."
                )
    record = {**facts, "sha256": {path.name: _digest(content) for path, content in files.items()}}
    return {**files, folder / FACTS: (json.dumps(record, indent=2) + "\n").encode()}


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _made(folder: Path) -> dict[str, str]:
    """The digests of the tables that were last written here, which alone may be replaced."""
    if not (path := folder / FACTS).is_file():
        return {}
    with suppress(ValueError, AttributeError, TypeError):
        facts = json.loads(path.read_bytes())
        if facts.keys() <= {"scale", "species", "housekeepers", "sha256"}:
            return dict(facts.get("sha256", {}))
    raise InputError(f"{path} is another program's, and would be lost. Name a new folder.")
