"""The one gate through which every input becomes a Dataset."""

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
) -> Dataset:
    """Check a DataFrame (samples × genes) or an AnnData and bring a copy to log2."""
    if isinstance(data, Dataset):
        return data
    values = data.to_numpy(np.float64)
    scale = detect(values) if scale == "auto" else scale
    table = sheet.complete(samples, data.index.astype(str), time_column=time_column, study=study)
    notes = (f"The values are on the {scale} scale.",)
    return Dataset(to_log2(values, scale), data.columns.astype(str), table, scale, species, notes)
