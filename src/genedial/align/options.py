"""The choices that define an alignment. The command's options are these same fields."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, TypeAlias, get_args

import numpy as np
import pandas as pd

from genedial import circular
from genedial.errors import InputError, listing
from genedial.parallel import Rng

Method = Literal["simple", "interpolative"]
Ends = Literal["closed", "open", "cyclic", "local"]
Normalise = Literal["none", "centre", "standardise"]
Weights: TypeAlias = Mapping[str, float] | pd.Series | None
RESAMPLES = 200
THREADED_FROM = 4000  # genes; with fewer, a resample is spent in the interpreter, not in threads
LEVEL = 0.05  # of every test
_CHOICES = {"method": get_args(Method), "ends": get_args(Ends), "normalise": get_args(Normalise)}


@dataclass(frozen=True, kw_only=True)
class Rules:
    """Which paths through the grid are allowed, and what they cost."""

    method: Method = "simple"
    """Match samples to samples, or to points between the other series' samples."""
    ends: Ends = "closed"
    """`closed` pins both ends; `open` lets either series start or finish alone; `cyclic` joins
    each series into a loop; `local` finds the best matching stretch."""
    period: float = 24.0
    """The length of the loop, for cyclic ends."""
    gaps: bool = False
    """Leave out stretches that match nothing in the other series."""
    gap_cost: float | None = None
    """The distance charged for unmatched time. By default, halfway between a close match and a
    typical pair of samples."""
    max_shift: float | None = None
    """Never match two times that are further apart than this."""
    midpoints: bool = False
    """Add a point halfway between each two samples."""
    order_errors: bool = False
    """Let interpolated times run backwards inside a segment, as the paper's default does."""
    for_map = False  # see AlignSettings

    def __post_init__(self) -> None:
        for name, choices in _CHOICES.items():
            if (value := getattr(self, name, choices[0])) not in choices:
                raise InputError(f"{name} is one of {listing(choices)}, not {value!r}.")
        for name in ("period", "gap_cost", "max_shift"):
            value = getattr(self, name)
            if value is not None and not 0 < value < math.inf:
                raise InputError(f"{name.replace('_', ' ')} must be above 0, not {value:g}.")

    @property
    def loop(self) -> float | None:
        """The period, if the ends are cyclic."""
        return self.period if self.ends == "cyclic" else None

    def since(self, later: np.ndarray, earlier: np.ndarray | float) -> np.ndarray:
        """The difference of two times; the short way round, if the ends are cyclic."""
        return circular.difference(later, earlier, self.period) if self.loop else later - earlier


@dataclass(frozen=True, kw_only=True)
class AlignOptions(Rules):
    """The rules of the warp, and how samples become series."""

    time_unit: str = ""
    """What the sheet's times are in: minutes, days, µM. By default, what the sheet itself says.
    Only times that spell a unit of their own, such as `30 min`, are converted."""
    by: str | None = None
    """The sheet's column that tells the series apart. By default `series`, else `condition`."""
    halves: bool = False
    """Align the first half of one series with its second half."""
    bins: int | None = None
    """Average each series into this many groups of equal size; 0 never does. By default a
    series of over 250 times, such as cells along a pseudotime, gets 100."""
    complete: bool = False
    """Use only genes with no missing value."""
    variance_filter: float = 0.0
    """Keep genes whose variance is above this quantile in each series and in all together."""
    normalise: Normalise = "none"
    """Remove each gene's mean within each series, or its mean and its spread."""
    keep_suspects: bool = False
    """Name failed and outlying samples, but use them all the same."""
    resamples: int = RESAMPLES
    """How many resamples make the band; 0 gives the path and score alone."""

    def __post_init__(self) -> None:
        super().__post_init__()
        enough(self.resamples or RESAMPLES)
        if self.bins is not None and (self.bins < 0 or self.bins == 1):
            raise InputError(f"bins must be 2 or more, or 0 for none, not {self.bins}.")
        if not 0 <= self.variance_filter < 1:
            raise InputError("The variance filter is a quantile from 0 to 1, such as 0.5.")


@dataclass(frozen=True, kw_only=True)
class AlignSettings(AlignOptions):
    """With what the command takes apart. Paths ``for_map`` are denoised and lose their overhang."""

    weights: Weights = None
    rng: Rng = 0
    jobs: int = -1
    for_map: bool = False


def enough(resamples: int) -> int:
    """The count, if a test or a band can rest on it."""
    if resamples < 20:
        raise InputError(f"At least 20 resamples are needed, not {resamples}.")
    return resamples
