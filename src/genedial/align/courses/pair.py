"""Two series ready to be warped."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from genedial.align.courses.series import Series
from genedial.align.courses.signal import Variation, variation
from genedial.align.options import AlignSettings
from genedial.align.path.grid import Warp
from genedial.align.path.warping import find_path

_MOST_RESAMPLED_TIMES = 60
_OWN_TIMING = 0.1  # the share of its signal by which any gene departs from the common course
_NEGLIGIBLE = 0.01  # of the mean gene's part in the distances


@dataclass(frozen=True, eq=False)
class Pair:
    """Two series on the same genes, a weight per gene, and the rules that join them."""

    a: Series
    b: Series
    weights: np.ndarray
    options: AlignSettings

    def warp(self) -> Warp:
        """The cheapest path."""
        a, b = self.a, self.b
        return find_path(a.values, b.values, a.time, b.time, self.weights, self.options)

    def thinned(self, most: int = _MOST_RESAMPLED_TIMES) -> Self:
        """The pair with few enough times to be warped hundreds of times over."""
        return replace(self, a=self.a.thinned(most), b=self.b.thinned(most))

    def filled(self) -> Self:
        """The pair with no missing value. A gene counts less for each value that is made up."""
        weights = self.weights * self.measured**4
        return replace(self, a=self.a.filled(), b=self.b.filled(), weights=weights)

    @property
    def measured(self) -> np.ndarray:
        """Per gene, the share of times with a value, in the series that has fewer."""
        return 1 - np.maximum(*(np.isnan(s.values).mean(axis=0) for s in (self.a, self.b)))

    def with_genes(self, columns: np.ndarray) -> Self:
        """The genes at these positions."""
        a, b = self.a.with_genes(columns), self.b.with_genes(columns)
        return replace(self, a=a, b=b, weights=self.weights[columns])

    def b_at(self, times: np.ndarray) -> np.ndarray:
        """The values of b at these times, which may run round the loop of cyclic ends."""
        return self.b.at(times, self.options.loop)

    @cached_property
    def variations(self) -> tuple[Variation, Variation]:
        """Each series' signal and noise. The pair must be `filled`."""
        return variation(self.a, self.options.loop), variation(self.b, self.options.loop)

    def for_timing(self) -> Self:
        """The `filled` pair as the map sees it: weighed by signal, and matched between samples."""
        a, b = self.variations
        noise, signal = a.noise + b.noise, a.signal + b.signal
        clear = (a.reliability * b.reliability) ** 3 / (noise + _OWN_TIMING * signal)
        weights, spread = self.weights * (clear if clear.any() else 1), signal + noise
        weights *= (self.weights @ spread) / (weights @ spread)  # so a gap cost keeps its scale
        kept = np.flatnonzero(weights * spread >= _NEGLIGIBLE * np.mean(weights * spread))
        pair = replace(self, weights=weights).with_genes(kept)
        if self.options.loop:  # over a whole cycle, level and amplitude say nothing of timing
            size_a, size_b = weights @ a.signal, weights @ b.signal
            gain = np.sqrt(size_a / size_b) if size_a and size_b else 1.0
            pair = replace(pair, a=pair.a.centred(), b=pair.b.centred().scaled(gain))
        rules = replace(self.options, method="interpolative", midpoints=False, order_errors=False)
        return replace(pair, options=replace(rules, for_map=True))
