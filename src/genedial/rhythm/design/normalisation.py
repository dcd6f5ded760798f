"""Values that are comparable between samples, and the genes that have enough reads to test."""

import numpy as np

from genedial.data import Dataset
from genedial.errors import InputError
from genedial.stats.size_factors import median_ratios

FEWEST_READS = 10
_WHOLE_TRANSCRIPTOME = 2000  # genes


def normalised(data: Dataset) -> tuple[Dataset, np.ndarray | None, list[str]]:
    """The log2 values to fit, the reads that a value of 0 stands for in each sample, and notes.

    Dividing by the total, as CPM and TPM do, lends the rhythm of an abundant gene to all others.
    """
    if data.counts is not None:
        return _from_counts(data)
    if data.scale == "linear" and not data.housekeepers:
        return _from_shares(data)
    return data, None, []


def expressed(values: np.ndarray, depth: np.ndarray, group: np.ndarray) -> np.ndarray:
    """Which genes have enough reads, at the median depth, in a third of some group's samples."""
    enough = values >= np.log2(FEWEST_READS / np.nanmedian(depth))
    return np.any([enough[group == code].mean(axis=0) >= 1 / 3 for code in np.unique(group)], 0)


def _from_counts(data: Dataset) -> tuple[Dataset, np.ndarray, list[str]]:
    counts, sizes = _dense(data), np.where(data.library_sizes > 0, data.library_sizes, np.nan)
    if data.housekeepers:
        depth = np.nansum(counts + 1, axis=1) / np.nansum(np.exp2(data.values), axis=1)
        return data.with_values(data.values), depth, []
    how, read = "their totals", sizes > 0
    if not read.any():
        raise InputError("No sample has any reads.")
    whole = _dense(data.whole)
    if (ratios := median_ratios(whole if read.all() else whole[read], FEWEST_READS)) is not None:
        how, sizes[read] = "median ratios", ratios * np.exp(np.log(sizes[read]).mean())
    values = np.add(counts, 0.5, dtype=float)
    values *= 1e6 / sizes[:, None]
    note = f"The fits instead take log2(count + 0.5), with libraries scaled by {how}."
    return data.with_values(np.log2(values, out=values)), sizes / 1e6, [note]


def _from_shares(data: Dataset) -> tuple[Dataset, None, list[str]]:
    whole = data.whole.values
    if whole.shape[1] < _WHOLE_TRANSCRIPTOME or np.nanmin(whole) != 0:  # arrays have no zeros
        return data, None, []
    if (ratios := median_ratios(np.exp2(whole) - 1, 5)) is None:
        return data, None, []
    values = np.log2((np.exp2(data.values) - 1) / ratios[:, None] + 1)
    return data.with_values(values), None, ["For the fits, samples are scaled by median ratios."]


def _dense(data: Dataset) -> np.ndarray:
    return data.counts.toarray() if data.sparse else data.counts
