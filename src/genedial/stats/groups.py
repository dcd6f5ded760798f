"""Sums and means of rows by group. A group is an integer code 0, 1, … for each row."""

from typing import Any

import numpy as np
import pandas as pd

_WIDE = 256


def combined(first: Any, *others: Any) -> np.ndarray:
    """A group for each combination of labels, numbered as they first appear. Blank is a label."""
    group = pd.factorize(first)[0]
    for labels in others:
        own, kinds = pd.factorize(labels)
        group = pd.factorize(group * (len(kinds) + 1) + own)[0]
    return group if others else pd.factorize(group)[0]


def mean_present(values: np.ndarray, axis: int) -> np.ndarray:
    """The mean of the values that are not NaN; 0 where there are none."""
    return np.nansum(values, axis=axis) / np.maximum(np.sum(~np.isnan(values), axis=axis), 1)


def sums_by(rows: np.ndarray, group: np.ndarray, groups: int = 0) -> np.ndarray:
    """The sum of each group's rows, for at least ``groups`` codes; 0 for one that no row has."""
    sizes = np.bincount(group, minlength=groups)
    sums = np.zeros((len(sizes), *rows.shape[1:]), np.result_type(rows, np.int64))
    if (np.diff(group) < 0).any():
        rows = rows[np.argsort(group, kind="stable")]
    if len(rows) and sizes.min() == sizes.max():
        return rows.reshape(len(sizes), -1, *rows.shape[1:]).sum(axis=1, dtype=sums.dtype)
    starts = np.cumsum(sizes) - sizes
    if rows[:1].size >= _WIDE:  # reduceat is slow across wide rows
        for code, (start, size) in enumerate(zip(starts, sizes, strict=True)):
            sums[code] = rows[start : start + size].sum(axis=0)
    else:
        sums[sizes > 0] = np.add.reduceat(rows, starts[sizes > 0], dtype=sums.dtype)
    return sums


def means_by(rows: np.ndarray, group: np.ndarray) -> np.ndarray:
    """The mean of each group's rows, over the values present; NaN where there are none."""
    missing = np.isnan(rows)
    if missing.any():
        rows, counts = np.where(missing, 0, rows), sums_by(~missing, group)
    else:
        counts = np.bincount(group).reshape(-1, *[1] * (rows.ndim - 1))
    return sums_by(rows, group) / np.where(counts > 0, counts, np.nan)


def centred_by(rows: np.ndarray, group: np.ndarray) -> np.ndarray:
    """Each row less the mean of its group."""
    return rows - means_by(rows, group)[group]
