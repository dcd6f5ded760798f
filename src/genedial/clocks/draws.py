"""A model's estimate for some draws, why there may be none, and its error."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from genedial import circular
from genedial.cycle.draws import Draws as Draws  # the manual imports it from here

OK = "ok"
STOPPED = "no running clock seen"  # the row keeps what phase its other genes give
MOST_BUNCHED = 0.5  # two draws 8 or 16 hours apart
POOR_ERROR = 0.2  # of the cycle; chance is 0.25


@dataclass(frozen=True)
class PhaseEstimate:
    """A model's answer for each row of some draws.

    Attributes
    ----------
    status
        ``OK``, ``STOPPED``, or why the row has no phase. The phase of such a row is ignored.
    columns
        What else the method reports, such as ``lower`` and ``upper``, or ``theta``.
    notes
        What bears on these draws.
    """

    phase: np.ndarray
    status: np.ndarray
    columns: dict[str, np.ndarray] = field(default_factory=dict)
    notes: tuple[str, ...] = ()

    @property
    def told(self) -> np.ndarray:
        """Which rows have a phase."""
        return (self.status == OK) | (self.status == STOPPED)

    def take(self, rows: np.ndarray) -> "PhaseEstimate":
        columns = {name: column[rows] for name, column in self.columns.items()}
        return PhaseEstimate(self.phase[rows], self.status[rows], columns, self.notes)

    def to_frame(self, before: dict, after: dict) -> pd.DataFrame:
        """A table, with these further columns on either side of ``phase lower upper``."""
        lower, upper = np.full((2, len(self.phase)), np.nan)
        own = {"phase": self.phase, "lower": lower, "upper": upper}
        return pd.DataFrame(
            before | own | after | {"status": self.status} | self.columns, copy=False
        )

    @staticmethod
    def join(parts: "list[PhaseEstimate]") -> "PhaseEstimate":
        """The rows of several estimates by one method, end to end."""
        return PhaseEstimate(
            np.concatenate([part.phase for part in parts]),
            np.concatenate([part.status for part in parts]),
            {name: np.concatenate([p.columns[name] for p in parts]) for name in parts[0].columns},
            tuple(dict.fromkeys(note for part in parts for note in part.notes)),
        )


def statuses(count: int, reasons: dict[str, np.ndarray]) -> np.ndarray:
    """Per row, the first reason whose mask holds, else ``OK``."""
    status = np.empty(count, object)
    status[:] = OK
    for reason, mask in reversed(reasons.items()):
        status[mask] = reason
    return status


def errors(phase: ArrayLike, truth: ArrayLike, period: float = circular.DAY) -> np.ndarray:
    """Absolute circular errors, with a blank phase counted as chance."""
    return np.nan_to_num(circular.distance(phase, truth, period), nan=period / 4)
