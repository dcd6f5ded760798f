"""The clean folder form."""

import json
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from genedial.data import Scale
from genedial.io.write.files import write_files
from genedial.io.write.tables import compressed, delimited

FACTS = "dataset.json"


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
    content = delimited(table, "\t")
    packed = folder / "expression.tsv.gz"  # if it is there, a second table would contradict it
    files = {packed: compressed(content)} if packed.exists() else {packed.with_suffix(""): content}
    sheet = samples.rename_axis("sample").reset_index(allow_duplicates=True)
    files[folder / "samples.tsv"] = delimited(sheet.loc[:, ~sheet.columns.duplicated()], "\t")
    said = {"scale": scale, "species": species, "housekeepers": list(housekeepers or ())}
    facts = {key: value for key, value in said.items() if value and value != "auto"}
    if facts or (folder / FACTS).exists():
        files[folder / FACTS] = (json.dumps(facts, indent=2) + "\n").encode()
    write_files(files)
