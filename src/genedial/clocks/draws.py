"""What a model says of some draws, and why it may say nothing."""

from dataclasses import dataclass, field

import numpy as np

from genedial.cycle.draws import Draws

OK = "ok"
MOST_BUNCHED = 0.5  # two draws 8 or 16 hours apart


@dataclass(frozen=True)
class PhaseEstimate:
    """A model's answer for each row of some draws.

    Attributes
    ----------
    status
        ``OK``, or why the row has no phase. The phase of such a row is ignored.
    columns
        What else the method reports, such as ``lower`` and ``upper``, or ``theta``.
    notes
        What the method has to say of these draws.
    """

    phase: np.ndarray
    status: np.ndarray
    columns: dict[str, np.ndarray] = field(default_factory=dict)
    notes: tuple[str, ...] = ()

    def take(self, rows: np.ndarray) -> "PhaseEstimate":
        columns = {name: column[rows] for name, column in self.columns.items()}
        return PhaseEstimate(self.phase[rows], self.status[rows], columns, self.notes)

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


def spacing_statuses(draws: Draws, least: int, period: float, *, any_spacing: bool) -> np.ndarray:
    """Per row, why a method that needs ``least`` draws round the cycle cannot read it."""
    bunched = draws.bunching(period) > MOST_BUNCHED + 1e-9
    reasons = {
        "draw time unknown": np.isnan(draws.time),
        f"needs {least} or more timed draws": draws.sizes[draws.group] < least,
        "draws are bunched in one part of the day": bunched & (not any_spacing),
    }
    return statuses(len(draws), reasons)
