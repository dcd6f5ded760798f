"""The settings of an analysis, and whether a design can support them."""

from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np

from genedial.data.units import DAY_IN
from genedial.errors import InputError, listing
from genedial.rhythm.design import Design

Method = Literal["cosinor", "jtk", "population"]
_MOST_HARMONICS = 6


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The options of ``rhythms`` that every part of the analysis needs."""

    method: Method
    period: float
    time_unit: str
    harmonics: int
    moderate: bool
    fdr: float

    def __post_init__(self) -> None:
        if self.method not in get_args(Method):
            raise InputError(
                f"The method is one of {listing(get_args(Method))}, not {self.method!r}."
            )
        if self.harmonics not in range(1, _MOST_HARMONICS + 1):
            raise InputError(f"Fit 1 to {_MOST_HARMONICS} harmonics, not {self.harmonics}.")
        if not 0 < self.fdr < 1:
            raise InputError(f"The false discovery rate lies between 0 and 1, unlike {self.fdr:g}.")

    @property
    def shown(self) -> tuple[str, float, str, float]:
        """Those that a result keeps, in its order."""
        return self.method, self.period, self.time_unit, self.fdr

    @property
    def cycle(self) -> str:
        return f"a period of {self.period:g} {self.time_unit}"

    @property
    def rate(self) -> str:
        return f"at a false discovery rate of {100 * self.fdr:g}%"

    def check(self, design: Design, samples: str = "The samples") -> list[str]:
        """Refuse a design that cannot show a wave; return the caveats of one that can."""
        turns, needed = np.unique(design.turns(self.period)), 2 * self.harmonics + 1
        if (phases := len(turns)) < needed:
            raise InputError(
                f"{samples} fall at {phases} distinct time{'s' * (phases > 1)} in {self.cycle}; "
                f"{needed} are needed to fit {self.harmonics} harmonic{'s' * (self.harmonics > 1)}."
                " Check `period=` and `time_unit=`."
            )
        coverage = 1 - np.diff(turns, append=turns[0] + 1).max()  # all but the widest gap
        covered = f"{samples} cover {coverage:.0%} of {self.cycle}"
        if coverage < 0.25:
            raise InputError(
                f"{covered}, too little to tell a rhythm from a trend. "
                "Check `period=` and `time_unit=`."
            )
        subjects = design.subjects if design.between_subjects else 0
        if self.method == "population" and subjects < needed:
            raise InputError(
                f"Population cosinor needs {needed} or more subjects, each sampled repeatedly. "
                'Name them in the sheet\'s `subject` column, or use `method="cosinor"`.'
            )
        if self.method == "jtk" and subjects == 2:
            raise InputError(
                "With two subjects, JTK cannot tell their drifts from a rhythm; the cosinor can. "
                "If each sample is a different animal, leave `subject` out of the sheet."
            )
        return [f"{covered}, so a trend can pass for a rhythm."] if coverage < 0.499 else []


def day_in(unit: str) -> float:
    """The default period."""
    if unit not in DAY_IN:
        raise InputError(f"The length of a day in {unit} is unknown; give `period=`.")
    return DAY_IN[unit]
