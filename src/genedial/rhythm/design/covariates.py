"""Columns of the sheet as terms of a regression."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from genedial.data import Dataset
from genedial.errors import InputError, listing

_MOST_CATEGORIES, _MOST_NUMBERED_CATEGORIES = 200, 12


def covariate_columns(data: Dataset, names: Sequence[str]) -> tuple[np.ndarray, list[str]]:
    """A column for each number, and one for each category but the first."""
    columns, notes = [np.empty((len(data), 0))], []
    for name in names:
        column = data.column(name)
        numbers = pd.to_numeric(column.astype(object), errors="coerce").to_numpy(float)
        codes, categories = pd.factorize(column)
        # Batches are often numbered 1, 2, 3, and categories are safe even if a slope was meant.
        few = len(categories) <= min(_MOST_NUMBERED_CATEGORIES, len(data) / 4)
        numeric = np.isfinite(numbers)
        if numeric.all() and not (few and np.all(numbers % 1 == 0)):
            columns.append(numbers[:, None])
            notes.append(f"Adjusted for {name} as a number.")
            continue
        if numeric.mean() > 0.5 and not few:
            odd = listing(column[~numeric].unique())
            raise InputError(f"{name} holds numbers, but also {odd}. Mend or blank those cells.")
        if len(categories) > _MOST_CATEGORIES:
            raise InputError(
                f"{name} has over {_MOST_CATEGORIES} categories, too many to adjust for."
            )
        columns.append(np.eye(len(categories))[codes, 1:])
        notes.append(f"Adjusted for {name} as {len(categories)} categories.")
    matrix = np.hstack(columns)
    matrix = matrix[:, np.ptp(matrix, axis=0) > 0]
    return (matrix - matrix.mean(axis=0)) / matrix.std(axis=0), notes
