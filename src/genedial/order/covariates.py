"""The columns of the sheet that ordering allows for."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from genedial.cycle.cohort.samples import LEAST_SAMPLES
from genedial.data import Dataset
from genedial.errors import InputError, listing
from genedial.rhythm.design import covariate_columns

# Columns that are adjusted for unasked, and the least mean size of their groups. A condition may
# be an hour in disguise, so its groups must be large enough to show that.
_UNASKED = {"study": 4, "batch": 4, "tissue": 4, "genotype": 4, "condition": LEAST_SAMPLES}


def covariate_names(data: Dataset, asked: str | Sequence[str]) -> list[str]:
    """Those asked for, and the usual ones that split the samples into groups."""
    names = [asked] if isinstance(asked, str) else list(asked)
    for name in filter(data.sheet_has, _UNASKED):
        column = data.column(name)
        if column.notna().all() and 1 < column.nunique() <= len(data) / _UNASKED[name]:
            names.append(name)
    return list(dict.fromkeys(str(data.column(name).name) for name in names))


def design(data: Dataset, names: list[str]) -> tuple[np.ndarray, pd.DataFrame, list[str]]:
    """Samples × centred columns; the covariates that have a few large groups; and notes."""
    matrix, notes = covariate_columns(data, names)
    if len(data) - matrix.shape[1] < LEAST_SAMPLES:
        raise InputError(f"There are too few samples to adjust for {listing(names)}.")
    sheet = data.samples[names].reset_index(drop=True)
    grouped = [name for name in names if 1 < sheet[name].nunique() <= len(data) / LEAST_SAMPLES]
    return matrix, sheet[grouped], notes
