"""Bring expression values to log2.

The scale is a fact about a whole file, but each sample is converted on its own, so that its
values do not depend on which other samples are there.
"""

from typing import Any, Literal

import numpy as np

from genedial.data.dataset import Dataset
from genedial.data.matrix import blocks, merged, runs, tiles
from genedial.errors import InputError, listing
from genedial.genes import match
from genedial.stats.groups import mean_present

Scale = Literal["auto", "log2", "linear", "counts", "ct", "none"]

AS_CPM = "Scale: counts, as log2(CPM + 1)."
_LOADING = (
    "Differences in RNA loading are not corrected; name reference genes with `housekeepers=`."
)
_FEW_GENES = "Library sizes come from only {:,} genes; name steady ones with `housekeepers=`."
_RAW_CT = 15  # ΔCt is smaller
_FAR_FROM_ZERO = {"linear": 1000, "log2": 4}
_WHOLE_TRANSCRIPTOME = 2000  # genes


def convert(values: np.ndarray, scale: Scale, *, by_library: bool = True) -> list[str]:
    """Bring values to log2 in place. Of the notes, the last states the scale and any others warn.

    ``by_library`` is whether counts are divided by their sample's total.
    """
    notes = []
    if zero_is_missing(values, scale):
        zeros = values == 0
        values[zeros] = np.nan
        notes.append(
            f"{zeros.sum():,} zeros count as missing: they lie far below the other values."
        )
    if scale == "counts":
        log_counts(values, library_sizes(values), by_library)
        if by_library and values.shape[1] < _WHOLE_TRANSCRIPTOME:
            notes.append(_FEW_GENES.format(values.shape[1]))
        return [*notes, AS_CPM if by_library else "Scale: counts, as log2(count + 1)."]
    if scale == "linear":
        return [*notes, *_from_linear(values)]
    if scale == "ct":
        raw = by_library and np.nanmedian(values) > _RAW_CT and values.shape[0] > 1
        return [*[_LOADING] * bool(raw), *_from_ct(values)]
    return [*notes, "Scale: log2." if scale == "log2" else "Scale: as given."]


def zero_is_missing(values: np.ndarray, scale: Scale) -> bool:
    """Whether zeros stand far below the other values, as where software writes 0 for not seen.

    True zeros have small values beside them or, in a shallow library, many of one read.
    """
    some = values[:: 1 + len(values) // 20]
    if scale not in _FAR_FROM_ZERO:
        return False
    least = np.min(some, axis=1, where=some > 0, initial=np.inf, keepdims=True)
    if scale == "log2" and np.median(least) < 1:
        return _holes_in_high_genes(some)
    positive, ones = np.count_nonzero(some > 0), np.count_nonzero(some == least) - len(some)
    if positive < 40 or ones >= 0.02 * positive:
        return False
    if np.median(least) > _FAR_FROM_ZERO[scale] and np.nanmin(some) >= 0:
        return bool((values == 0).any(axis=1, where=values.any(axis=0)).any())
    return scale == "log2" and _holes_in_high_genes(some)


def _holes_in_high_genes(logs: np.ndarray) -> bool:
    """Whether most samples have zeros in genes that are otherwise always abundant."""
    zeros = logs == 0
    high = (zeros | (logs > _FAR_FROM_ZERO["log2"])).all(axis=0) & (zeros.mean(axis=0) <= 0.25)
    return len(logs) >= 8 and high.sum() >= 50 and np.median(zeros[:, high].mean(axis=1)) > 0.005


def from_natural_log(values: np.ndarray) -> list[str]:
    """Bring logs to base 2 in place if another base gives every sample one total; and say so.

    That is the mark of Seurat's and scanpy's normalisation, and of log10(TPM + 1).
    """
    some = values[:: 1 + len(values) // 8]
    if len(some) < 3 or some.shape[1] < 20 or np.nanmin(some, initial=1) != 0:
        return []
    for name, base in (("natural", np.e), ("base 10", 10)):
        totals = np.nansum(base**some - 1, axis=1)
        if np.ptp(totals) < 1e-4 * totals.min() and np.ptp(some, axis=0).any():
            values *= np.log2(base)
            return [f"The values are {name} logs, and were rescaled to base 2."]
    return []


def relative(values: np.ndarray, keepers: list[str], data: Dataset) -> list[str]:
    """Take the housekeepers' mean from ``data``'s log2 ``values``, in place; and say so."""
    found = match(keepers, data.names, available_species=data.species)
    if found.missing:
        raise InputError(f"These housekeepers are not in the data: {listing(found.missing)}.")
    # The mean of only some of them would shift a sample, so one that lacks any gets no values.
    order, sizes = runs(found.columns)
    level = merged(values[:, order], sizes).mean(axis=1)
    values -= level[:, None]
    if (lost := np.isnan(level)).all():
        raise InputError(f"No sample has a value for every housekeeper: {listing(keepers)}.")
    blank = f"Left blank for lack of a housekeeper: {listing(data.samples.index[lost])}."
    return [
        *[blank] * bool(lost.any()),
        f"Values are relative to the housekeepers {listing(keepers)}.",
    ]


def library_sizes(counts: Any) -> np.ndarray:
    """Each sample's total of the dense or sparse counts that it has."""
    if not isinstance(counts, np.ndarray):
        return np.asarray(counts.sum(axis=1, dtype=np.float64)).ravel()
    total = counts.sum(axis=1)
    return counts.sum(axis=1, where=~np.isnan(counts)) if np.isnan(total).any() else total


def log_counts(counts: np.ndarray, sizes: np.ndarray, by_library: bool = True) -> None:
    """Bring counts to log2(CPM + 1), or to log2(count + 1), in place."""
    total = np.where(sizes > 0, sizes, np.nan)[:, None]  # an empty library measured nothing
    factor = (1e6 if by_library else total) / total
    for tile in tiles(counts):
        np.log2(counts[tile] * factor[tile[0]] + 1, out=counts[tile])


def _from_linear(values: np.ndarray) -> list[str]:
    """Adding 1 suits TPM but would flatten relative amounts, so it fades out in small samples."""
    small = negative = 0
    for rows in blocks(values):
        block = values[rows]
        negative += int(np.sum(block < 0))
        np.maximum(block, 0, out=block)
        mean = mean_present(block, 1)
        offset = np.clip(np.fmax(mean / 5, np.fmax.reduce(block, axis=1) / 500) - 1, 0, 1)
        small += int(np.sum((offset < 1) & (mean > 0)))
        least = np.min(block, axis=1, where=block > 0, initial=2)
        block += offset[:, None]
        np.log2(np.maximum(block, least[:, None] / 2), out=block)
    less = f"; less is added in {small:,} samples of small values" if small else ""
    warnings = [f"{negative:,} negative values count as zero."] if negative else []
    return [*warnings, f"Scale: linear, as log2(x + 1){less}."]


def _from_ct(values: np.ndarray) -> list[str]:
    # Instruments write 0, or their last cycle, for no signal. In ΔCt, which is small, 0 is real.
    least = np.min(values, axis=1, where=abs(values) > 0, initial=99, keepdims=True)
    lost = ((values == 0) & (least > 10)) | (np.isin(values, (40, 45, 50)) & (values % 1 > 0).any())
    written = listing(f"{value:g}" for value in np.unique(values[lost]))
    values[:] = np.where(lost, np.nan, 40 - values)
    warnings = [f"{lost.sum():,} Ct of {written} count as missing."] if lost.any() else []
    return [*warnings, "Scale: Ct, as 40 − Ct."]
