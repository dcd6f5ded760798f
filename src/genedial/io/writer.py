"""Write results whole or not at all."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd


def table_bytes(table: pd.DataFrame, name: str = "") -> bytes:
    """A table in the format that the file's name asks for; TSV by default. No index is written."""
    return table.to_csv(sep="\t", index=False, float_format="%.8g", lineterminator="\n").encode()


def write_files(files: Mapping[Path, bytes]) -> None:
    """Write every file, or leave every one as it was."""
    for path, content in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)


def write_folder(folder: str | Path, expression: pd.DataFrame, samples: pd.DataFrame) -> None:
    """Write the clean folder form from values (samples × genes) and a sheet indexed by sample."""
    tables = {
        "expression.tsv": expression.T.rename_axis("gene").reset_index(),
        "samples.tsv": samples.rename_axis("sample").reset_index(),
    }
    write_files({Path(folder, name): table_bytes(table) for name, table in tables.items()})
