"""Tell which scale expression values are on, or ask where they could be on several."""

from functools import cached_property
from typing import get_args

import numpy as np

from genedial.data.matrix import tiles
from genedial.data.scale import Scale, zero_is_missing
from genedial.errors import InputError, listing

_MOST_CYCLES = 45  # where a qPCR run ends; no log2 value is higher either
_LOG_LIKE = 25  # log2 values seldom pass this, and a transcriptome's linear values always do
_MOST_READS = 1e10
_POLLED = 200_000  # cells


class Distribution:
    """What samples × genes look like. The quantiles come from evenly spaced samples."""

    def __init__(self, values: np.ndarray) -> None:
        self.values, self.genes = values, values.shape[1]
        self.lows, self.peaks = np.fmin.reduce(values, axis=1), np.fmax.reduce(values, axis=1)
        self.low, self.high = np.fmin.reduce(self.lows), np.fmax.reduce(self.peaks)
        self.span = f"{self.low:,.4g} to {self.high:,.7g}"

    @cached_property
    def some(self) -> np.ndarray:
        filled = np.flatnonzero(~np.isnan(self.peaks))
        return self.values[filled[:: 1 + len(filled) * self.genes // _POLLED]]

    @cached_property
    def polled(self) -> np.ndarray:
        ordered = np.sort(self.some, axis=None)
        return ordered[: ordered.searchsorted(np.nan)]

    @cached_property
    def whole(self) -> bool:
        parts = (self.values[tile] for tile in tiles(self.values))
        return not any((np.floor(part) < part).any() for part in parts)

    def quantile(self, share: float, *, above: float = -np.inf) -> float:
        kept = self.polled[self.polled.searchsorted(above, side="right") :]
        return kept[int(share * len(kept))] if len(kept) else np.nan


def resolve(seen: Distribution, stated: Scale) -> Scale:
    """The scale that the values are on: the stated one if they allow it, else the one found."""
    if stated not in get_args(Scale):
        raise InputError(f"The scale must be one of {listing(get_args(Scale))}; not {stated!r}.")
    if stated not in ("auto", "none") and (objection := _objection(seen, stated)):
        raise InputError(
            f"The scale cannot be {stated}: the values run from {seen.span}, {objection}. "
            "Give another `scale=`; none leaves them as they are."
        )
    if stated != "auto":
        return stated
    small = seen.high <= _MOST_CYCLES
    if ambiguity := _ambiguity_if_small(seen) if small else _ambiguity_if_large(seen):
        raise InputError(
            f"The values run from {seen.span}: {ambiguity}. Say which with `scale=` "
            "(log2, linear, counts or ct; none leaves them as they are)."
        )
    if small:
        return "log2"
    total = np.median(np.nansum(seen.some, axis=1))
    # Salmon's and RSEM's counts have fractions, but add up to more than TPM's million.
    estimated = total > 2e6 and seen.quantile(0.02) == 0
    # Mass spectrometers write whole numbers too, but far more than any sequencer reads.
    intensities = total > _MOST_READS or zero_is_missing(seen.values, "linear")
    return "counts" if (seen.whole or estimated) and not intensities else "linear"


def _ambiguity_if_small(seen: Distribution) -> str | None:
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


def _ambiguity_if_large(seen: Distribution) -> str | None:
    if seen.low < 0:
        return "they are too large for log2, but some are negative"
    if seen.quantile(0.05, above=0) > 10 and 18 < seen.quantile(0.5) <= seen.quantile(0.8) <= 40:
        return "they could be linear, or Ct with a large number for wells that failed"
    if seen.whole:
        return None
    if min(np.nanmedian(seen.peaks), seen.quantile(0.99, above=0)) <= 20:
        return "nearly all look like log2, but a few are too large for it"
    if seen.genes >= 200 and ((seen.peaks > 0) & (seen.peaks <= _LOG_LIKE)).any():
        return "some samples look linear and others look like log2"
    return None


def _objection(seen: Distribution, scale: Scale) -> str | None:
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
