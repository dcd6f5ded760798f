"""What a plan returns."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from genedial.result import Result

_WORTH_IT = 1.05


@dataclass(frozen=True, eq=False, repr=False)
class Plan(Result):
    """The result of ``plan``.

    Attributes
    ----------
    table
        A row for each number of ``samples`` and each ``design``.
    times
        By samples and design, the time of each sample of a group.
    power_by_peak
        By samples and design, the power for a gene that peaks at hour 0, 1, … 23.
    source, aim
        In words, where the rhythms and noise come from, and what is to be found.
    """

    figure: ClassVar[str] = "plan:overview"
    page: ClassVar[str] = "plan:page"

    table: pd.DataFrame
    times: Mapping[tuple[int, str], np.ndarray]
    power_by_peak: Mapping[tuple[int, str], np.ndarray]
    source: str
    aim: str
    genes: int
    amplitude: float
    fdr: float
    whole_day: bool
    notes: tuple[str, ...]

    def describe(self) -> list[str]:
        """What each number of samples should find, and which times to choose."""
        lines = [
            f"A plan to find {self.aim} among {self.genes:,} genes, from {self.source}, at a false "
            f"discovery rate of {100 * self.fdr:g}%. Power is for an amplitude of "
            f"{self.amplitude:g}, which is half the range."
        ]
        for samples, rows in self.table.groupby("samples"):
            best, aimed = (rows[rows["design"] == name].iloc[0] for name in ("best", "targeted"))
            line = (
                f"{samples:,} samples ({best['times']}): about {_about(best['genes_found'])}"
                f", and a power of {best['power']:.0%}"
            )
            if not self.whole_day:
                line += f" ({best['power_worst_peak']:.0%} at the worst peak)"
            if aimed["genes_found"] > _WORTH_IT * best["genes_found"] + 0.5:
                line += (
                    f". Targeted times may find {_about(aimed['genes_found'])}, but leave a power "
                    f"of {aimed['power_worst_peak']:.0%} at the worst peak"
                )
            lines.append(line + ".")
        if self.whole_day:
            lines.append(
                "Equal replicates at three or more equally spaced times have the same power; more "
                "times also show a rhythm's shape."
            )
        return lines

    def summary(self) -> dict[str, Any]:
        """The assumptions, and the rows of the table."""
        names = ("source", "aim", "genes", "amplitude", "fdr")
        designs = self.table.to_dict("records")
        return {name: getattr(self, name) for name in names} | {"designs": designs}


def _about(count: float) -> str:
    rounded = round(float(f"{count:.2g}"))
    return f"{rounded:,} gene{'s' * (rounded != 1)}"
