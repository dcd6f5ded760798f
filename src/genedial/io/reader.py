"""The one reader behind every command."""

from pathlib import Path

import pandas as pd

from genedial.data import Dataset, Scale, as_dataset


def read_table(path: str | Path) -> pd.DataFrame:
    """A sample sheet or a clinical table, every cell as text; blank cells are missing."""
    return pd.read_csv(path, sep="\t", dtype=str, keep_default_na=False, na_values=[""])


def read(
    path: str | Path,
    *,
    samples: str | Path | None = None,
    scale: Scale = "auto",
    time_column: str | None = None,
    species: str | None = None,
) -> Dataset:
    """Read an expression file, or a folder with ``expression.tsv[.gz]`` and ``samples.tsv``."""
    path = Path(path)
    study = path.name
    if path.is_dir():
        samples = samples or path / "samples.tsv"
        path = next(path.glob("expression.tsv*"))
    return as_dataset(
        pd.read_csv(path, sep="\t", index_col=0, keep_default_na=False, na_values=["", "NA"]).T,
        samples=None if samples is None else read_table(samples),
        scale=scale,
        time_column=time_column,
        species=species,
        study=study,
    )
