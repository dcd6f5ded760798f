"""Recognise the scale of expression values and convert them to log2.

The scale is a fact about a whole file, but each sample is converted on its own, so that its
values do not depend on which other samples are there.
"""

from typing import Literal, get_args

import numpy as np
import pandas as pd

from genedial.data.matrix import blocks, tiles
from genedial.errors import InputError, listing
from genedial.genes import gene_share

Scale = Literal["auto", "log2", "linear", "counts", "ct", "none"]

AS_CPM = "Scale: counts, as log2(CPM + 1)."
DELTA_CT = (
    'That falls as expression rises, and read as log2 it is 12 hours wrong. Give `scale="ct"` for '
    'ΔCt or ΔΔCt, `scale="log2"` for their negatives or other logs, or `scale="linear"` for '
    "2^−ΔΔCt."
)

_LOADING = (
    "Differences in RNA loading are not corrected; name reference genes with `housekeepers=`."
)
_FEW_GENES = "Library sizes come from only {:,} genes; name steady ones with `housekeepers=`."
_RAW_CT = 15  # ΔCt is smaller
_MOST_CYCLES = 45  # where a qPCR run ends; no log2 value is higher either
_LOG_LIKE = 25  # log2 values seldom pass this, and a transcriptome's linear values always do
_MOST_READS = 1e10
_FAR_FROM_ZERO = {"linear": 1000, "log2": 4}
_PLATE = 96  # genes
_ABUNDANT = "actb|gapdh|b2m|rplp0|ppia|rpl13a|eef1a1|(rn)?18s"
_POLLED = 200_000  # cells
_WHOLE_TRANSCRIPTOME = 2000  # genes


class _Profile:
    """What the values look like. The quantiles come from evenly spaced samples."""

    def __init__(self, values: np.ndarray) -> None:
        peaks = np.fmax.reduce(values, axis=1)
        filled = np.flatnonzero(~np.isnan(peaks))
        some = values[filled[:: 1 + len(filled) * values.shape[1] // _POLLED]]
        self.genes, self.peaks = values.shape[1], peaks[filled]
        self.low, self.high = np.nanmin(values), self.peaks.max()
        self.span = f"{self.low:,.4g} to {self.high:,.7g}"
        self.polled = np.sort(some[~np.isnan(some)])
        self.total = np.median(np.nansum(some, axis=1))
        self.whole = not any((np.floor(values[t]) < values[t]).any() for t in tiles(values))

    def quantile(self, share: float, *, above: float = -np.inf) -> float:
        kept = self.polled[self.polled.searchsorted(above, side="right") :]
        return kept[int(share * len(kept))] if len(kept) else np.nan


def resolve(values: np.ndarray, stated: Scale) -> Scale:
    """The scale that the values are on: the stated one if they allow it, else the one found."""
    if stated not in get_args(Scale):
        raise InputError(f"The scale must be one of {listing(get_args(Scale))}; not {stated!r}.")
    if stated == "auto":
        return detect(values)
    if stated != "none" and (objection := _objection(seen := _Profile(values), stated)):
        raise InputError(
            f"The scale cannot be {stated}: the values run from {seen.span}, {objection}. "
            "Give another `scale=`; none leaves them as they are."
        )
    return stated


def detect(values: np.ndarray) -> Scale:
    """The scale that samples × genes are on, or an error where they could be on several."""
    seen = _Profile(values)
    if (
        ambiguity := _ambiguity_if_small(seen)
        if seen.high <= _MOST_CYCLES
        else _ambiguity_if_large(seen)
    ):
        raise InputError(
            f"The values run from {seen.span}: {ambiguity}. Say which with `scale=` "
            "(log2, linear, counts or ct; none leaves them as they are)."
        )
    if seen.high <= _MOST_CYCLES:
        return "log2"
    # Salmon's and RSEM's counts have fractions, but add up to more than TPM's million.
    estimated = seen.total > 2e6 and seen.quantile(0.02) == 0
    # Mass spectrometers write whole numbers too, but far more than any sequencer reads.
    intensities = seen.total > _MOST_READS or _zero_is_missing(values, "linear")
    return "counts" if (seen.whole or estimated) and not intensities else "linear"


def _zero_is_missing(values: np.ndarray, scale: Scale) -> bool:
    """Whether zeros stand far below all other values, as where software writes 0 for not seen.

    True zeros have small values beside them or, in a shallow library, many of one read.
    """
    some = values[:: 1 + len(values) // 20]
    if scale not in _FAR_FROM_ZERO or np.nanmin(some, initial=1) < 0:
        return False
    least = np.min(some, axis=1, where=some > 0, initial=np.inf, keepdims=True)
    positive = np.count_nonzero(some > 0)
    ones = np.count_nonzero(some == least) - len(some)
    far = positive >= 200 and np.median(least) > _FAR_FROM_ZERO[scale] and ones < 0.02 * positive
    return bool(far and (values == 0).any(axis=1, where=values.any(axis=0)).any())


def _ambiguity_if_small(seen: _Profile) -> str | None:
    median = seen.quantile(0.5)
    if seen.low >= 0 and seen.high <= 1:
        return "all are between 0 and 1, so they could be shares, relative amounts or log2"
    if median > 18:
        return "they could be Ct or log2, and Ct read as log2 is 12 hours wrong"
    if seen.whole and seen.low == 0 and len(seen.polled) >= 200:
        return "they are small whole numbers, so they could be counts or rounded log2"
    if seen.low >= 0 and seen.high > 30:
        return "they could be linear or log2"
    if seen.low > 0 and median < 2 and seen.high > 3 * median:
        return "they could be fold changes, which are linear, or log2"
    return "they are too far below zero for log2" if seen.low < -_MOST_CYCLES else None


def _ambiguity_if_large(seen: _Profile) -> str | None:
    if seen.low < 0:
        return "they are too large for log2, but some are negative"
    if seen.quantile(0.05, above=0) > 10 and 18 < seen.quantile(0.5) <= seen.quantile(0.8) <= 40:
        return "they could be linear, or Ct with a large number for wells that failed"
    if seen.whole:
        return None
    if min(np.median(seen.peaks), seen.quantile(0.99, above=0)) <= 20:
        return "nearly all look like log2, but a few are too large for it"
    if seen.genes >= 200 and ((seen.peaks > 0) & (seen.peaks <= _LOG_LIKE)).any():
        return "some samples look linear and others look like log2"
    return None


def _objection(seen: _Profile, scale: Scale) -> str | None:
    if scale in ("log2", "ct"):
        return "which is too wide" if max(seen.high, -seen.low) > 60 else None
    # Intensities less their background may dip below zero; logs and counts have no such excuse.
    if seen.low < 0 and (scale == "counts" or seen.high <= _MOST_CYCLES or seen.quantile(0.5) < 0):
        return "and some are negative"
    if seen.whole or seen.high > _LOG_LIKE:
        return None
    if scale == "counts" or (seen.genes >= 500 and seen.quantile(0.5, above=0) > 2):
        return "so they look logged already"
    return None


def convert(values: np.ndarray, scale: Scale, *, by_library: bool = True) -> list[str]:
    """Bring values to log2 in place. Of the notes, the last states the scale and any others warn.

    ``by_library`` is whether counts are divided by their sample's total.
    """
    notes = []
    if _zero_is_missing(values, scale):
        zeros = values == 0
        values[zeros] = np.nan
        notes.append(f"{zeros.sum():,} zeros count as missing: no other value is near zero.")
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


def library_sizes(counts: np.ndarray) -> np.ndarray:
    """Each sample's total of the counts that it has."""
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
        mean = np.nansum(block, axis=1) / np.maximum(np.sum(~np.isnan(block), axis=1), 1)
        offset = np.clip(np.fmax(mean / 5, np.fmax.reduce(block, axis=1) / 500) - 1, 0, 1)
        small += int(np.sum((offset < 1) & (mean > 0)))
        least = np.min(block, axis=1, where=block > 0, initial=2)
        block += offset[:, None]
        np.log2(np.maximum(block, least[:, None] / 2), out=block)
    less = f"; less is added in {small:,} samples of small values" if small else ""
    warnings = [f"{negative:,} negative values count as zero."] if negative else []
    return [*warnings, f"Scale: linear, as log2(x + 1){less}."]


def _from_ct(values: np.ndarray) -> list[str]:
    # Some instruments write 0 for no signal. In ΔCt, which is small, 0 is a real value.
    least = np.min(values, axis=1, where=abs(values) > 0, initial=99, keepdims=True)
    zeros = (values == 0) & (least > 10)
    values[:] = np.where(zeros, np.nan, 40 - values)
    warnings = [f"{zeros.sum():,} zeros count as missing."] if zeros.any() else []
    return [*warnings, "Scale: Ct, as 40 − Ct."]


def could_be_delta_ct(values: np.ndarray, genes: pd.Index) -> bool:
    """Whether values that look like log2 are a panel that qPCR could have measured.

    One that also bears a mark of ΔCt or ΔΔCt is refused.
    """
    if not 2 <= len(genes) <= _PLATE or len(values) < 4 or gene_share(genes) < 0.5:
        return False
    table = pd.DataFrame(values)
    level, spread, low = table.mean(), table.std(), table.min()
    keepers = genes.str.fullmatch(_ABUNDANT, case=False)
    if (keepers & (level == level.min())).any() and level.median() > level.min() + 2:
        raise InputError(
            f"{genes[level.argmin()]}, an abundant gene, is lowest, as in ΔCt. {DELTA_CT}"
        )
    ratios = ((low <= 0) & (table.max() >= 0)).mean() > 0.8 and (low < 0).mean() > 0.3
    scaled = spread.max() <= 2 * spread.min() or abs(spread.max() - 1) <= 0.1
    if ratios and not (scaled and (level.abs() <= spread / 2).mean() > 0.8):  # not z-scores
        raise InputError(f"The genes all lie around zero, as in ΔΔCt. {DELTA_CT}")
    return True
