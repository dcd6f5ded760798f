"""The one gate through which every input becomes a Dataset."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from genedial.data import sheet
from genedial.data.dataset import Dataset
from genedial.data.scale import Scale, detect, to_log2

Data: TypeAlias = Dataset | pd.DataFrame | Any  # Any stands for AnnData, an optional dependency


def as_dataset(
    data: Data,
    *,
    samples: pd.DataFrame | None = None,
    scale: Scale = "auto",
    time_column: str | None = None,
    species: str | None = None,
    study: str = "study",
    housekeepers: Iterable[str] | None = None,
    symbols: Iterable[str | None] | None = None,
    notes: Iterable[str] = (),
) -> Dataset:
    """Check a DataFrame (samples × genes) or an AnnData and bring a copy to log2."""
    if isinstance(data, Dataset):
        return data
    values = data.to_numpy(np.float64)
    scale = detect(values) if scale == "auto" else scale
    table = sheet.complete(samples, data.index.astype(str), time_column=time_column, study=study)
    notes = (*notes, f"The values are on the {scale} scale.")
    genes = data.columns.astype(str)
    named = None if symbols is None else pd.Index(list(symbols), dtype=object)
    if named is not None:
        named = named.where(named.notna() & (named != ""), genes)
    dataset = Dataset(to_log2(values, scale), genes, table, scale, species, notes, named)
    if housekeepers is None:
        return dataset
    level = np.nanmean(dataset.panel(housekeepers)[0], axis=1, keepdims=True)
    return replace(dataset, values=dataset.values - level)
