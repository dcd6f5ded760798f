"""The choices that define an alignment. The command's options are these same fields."""

import math
from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np

from genedial import circular
from genedial.errors import InputError, listing

Method = Literal["simple", "interpolative"]
Ends = Literal["closed", "open", "cyclic", "local"]
Normalise = Literal["none", "centre", "standardise"]
RESAMPLES = 200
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

    def __post_init__(self) -> None:
        self._check_choices("method", "ends")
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

    def _check_choices(self, *names: str) -> None:
        for name in names:
            if (value := getattr(self, name)) not in _CHOICES[name]:
                raise InputError(f"{name} is one of {listing(_CHOICES[name])}, not {value!r}.")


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

    def __post_init__(self) -> None:
        super().__post_init__()
        self._check_choices("normalise")
        if self.bins is not None and (self.bins < 0 or self.bins == 1):
            raise InputError(f"bins must be 2 or more, or 0 for none, not {self.bins}.")
        if not 0 <= self.variance_filter < 1:
            raise InputError("The variance filter is a quantile from 0 to 1, such as 0.5.")
