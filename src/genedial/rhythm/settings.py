"""The settings of an analysis."""

from dataclasses import dataclass
from typing import Literal, get_args

from genedial.errors import InputError, listing

_MOST_HARMONICS = 6
Method = Literal["cosinor", "jtk", "population"]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Settings:
    """The options of ``rhythms`` that every step needs, and that its result keeps."""

    method: Method
    period: float
    time_unit: str
    harmonics: int
    moderate: bool
    fdr: float

    def __post_init__(self) -> None:
        if self.method not in (methods := get_args(Method)):
            raise InputError(f"The method is one of {listing(methods)}, not {self.method!r}.")
        if self.harmonics not in range(1, _MOST_HARMONICS + 1):
            raise InputError(f"Fit 1 to {_MOST_HARMONICS} harmonics, not {self.harmonics}.")
        if not 0 < self.fdr < 1:
            raise InputError(f"The false discovery rate lies between 0 and 1, unlike {self.fdr:g}.")

    @property
    def cycle(self) -> str:
        return f"a period of {self.period:g} {self.time_unit}"

    @property
    def rate(self) -> str:
        return f"at a false discovery rate of {100 * self.fdr:g}%"
