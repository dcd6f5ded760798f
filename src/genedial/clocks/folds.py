"""Folds that hold subjects out whole."""

import numpy as np
import pandas as pd

from genedial.data import Dataset
from genedial.parallel import Rng


def subject_codes(data: Dataset) -> np.ndarray:
    """An integer per sample for the unit that is held out, numbered in order of name.

    That is the subject. Where the sheet names several series but no subjects, it is the series,
    since its samples may well be one person's.
    """
    sheet = data.samples
    several = not data.sheet_has("subject") and sheet["series"].nunique() > 1
    column = "series" if several else "subject"
    return pd.factorize(sheet[column], sort=True)[0]


def deal(units: np.ndarray, count: int, rng: Rng) -> list[np.ndarray]:
    """Masks of the rows in each of up to ``count`` folds. No unit is split between folds."""
    names, unit = np.unique(units, return_inverse=True)
    fold = (np.random.default_rng(rng).permutation(len(names)) % count)[unit]
    return [fold == index for index in range(min(count, len(names)))]
