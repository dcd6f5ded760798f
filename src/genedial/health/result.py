"""What ``check`` returns."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from genedial.clocks.model import Model
from genedial.data import Dataset
from genedial.health.finding import Finding
from genedial.health.tables import CONTROLS
from genedial.health.verdict import CALLS, DISRUPTED, UNDETERMINED
from genedial.result import Result

_MOST_DESCRIBED = 8


@dataclass(frozen=True, eq=False, repr=False)
class Check(Result):
    """Whether the clock ticks, in each group and in each sample.

    Attributes
    ----------
    table
        ``sample phase score p_value call status departure amplitude offset distance drivers
        control``, and a TimeTeller model's ``theta`` and ``max_loglik``.
    groups
        Each group's call, amplitude, offset and share of broken clocks, within each stratum.
    findings
        What the figures draw: one for each row of ``groups``, or None if it has too few samples.
    by
        The sheet's column of groups, if there is one.
    """

    figure = "health:ring"
    page = "check:page"

    table: pd.DataFrame
    groups: pd.DataFrame
    findings: tuple[Finding | None, ...]
    data: Dataset
    model: Model
    by: str | None
    notes: tuple[str, ...]

    @property
    def labels(self) -> list[str]:
        """A name for each row of ``groups``."""
        varying = [name for name in ("stratum", "study") if self.groups[name].nunique() > 1]
        return [
            ", ".join([str(row["group"]), *(str(row[n]) for n in varying if row[n] != "all")])
            for row in self.groups.to_dict("records")
        ]

    def summary(self) -> dict[str, Any]:
        calls = {call: int((self.table["call"] == call).sum()) for call in CALLS}
        return {"samples": len(self.table), **calls, "groups": self.groups.to_dict("records")}

    def describe(self) -> list[str]:
        """Disrupted groups come first, and then the rest that were set against controls."""
        rows = zip(self.labels, self.groups.to_dict("records"), strict=True)
        shown = sorted(
            rows, key=lambda pair: (pair[1]["call"] != DISRUPTED, pair[1]["reference"] != CONTROLS)
        )[:_MOST_DESCRIBED]
        counts = self.summary()
        calls = ", ".join(f"{counts[call]:,} {call}" for call in CALLS)
        more = len(self.groups) - len(shown)
        return [
            *(_sentence(*pair) for pair in shown),
            *[f"The table of groups has {more:,} more."] * bool(more),
            f"Of {counts['samples']:,} samples: {calls}.",
        ]


def _sentence(name: str, row: dict[Any, Any]) -> str:
    said = f"{'All samples' if name == 'all' else name}: {row['call']}"
    said += f" ({row['status']})." if row["call"] == UNDETERMINED else "."
    if np.isfinite(row["amplitude_ratio"]):
        whose = "controls'" if row["reference"] == CONTROLS else "model's"
        said += (
            f" The amplitude is {row['amplitude_ratio']:.0%} of the {whose} "
            f"({row['amplitude_lower']:.0%} to {row['amplitude_upper']:.0%})."
        )
    if row["offset_lower"] > 1 or row["offset_upper"] < -1:
        said += f" It runs {abs(row['offset']):.1f} h {'ahead' if row['offset'] > 0 else 'behind'}."
    if row["broken_lower"] > 0.02 and row["broken_upper"] < 0.98:
        said += (
            f" {row['broken']:.0%} of its clocks are broken "
            f"({row['broken_lower']:.0%} to {row['broken_upper']:.0%})."
        )
    return said
