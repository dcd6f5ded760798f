"""Where some samples lie on the cycle, and how that was found."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from genedial import circular
from genedial.clocks.draws import PhaseEstimate
from genedial.cycle.cohort import Coverage

_RAYLEIGH = 3.0  # n × resultant² at p = 0.05


@dataclass(frozen=True)
class Placement:
    """A first placement. Its arrays have a row for each sample in ``used``.

    Attributes
    ----------
    alone, genes_used
        Every sample's own reading, which stands where the cohort adds nothing.
    prior, posterior
        Probabilities on the grid.
    panel
        For each gene that the placement leans on, its columns in the data.
    log_likelihood
        On the grid, from all but the columns in a mask.
    alike
        Whether the samples are enough alike to share further rhythmic genes.
    scatter
        The SD of the truth about a sample's own phase, as a fraction of the cycle.
    margin
        What to add to each end of an arc.
    shift
        What to add to a phase on the grid to put it on ``time_reference``.
    time_reference
        What phase 0 means; None if the origin and direction are unknown.
    width
        The arc that holds nine in ten phases, as a share of the cycle.
    """

    coverage: Coverage
    p_value: float
    alone: PhaseEstimate
    genes_used: np.ndarray
    used: np.ndarray
    prior: np.ndarray
    posterior: np.ndarray
    panel: list[list[int]]
    log_likelihood: Callable[[np.ndarray], np.ndarray]
    alike: bool
    scatter: float
    margin: float
    shift: float
    time_reference: str | None
    width: float
    outcome: str
    notes: tuple[str, ...]


def common_shift(phase: np.ndarray, known: np.ndarray) -> tuple[float, float] | None:
    """How far known times are ahead of phases, and the resultant; None if they do not agree."""
    ahead = (known - phase)[~np.isnan(known - phase)]
    if (
        not len(ahead)
        or len(ahead) * (agreement := circular.resultant(ahead, 1.0)) ** 2 < _RAYLEIGH
    ):
        return None
    return float(circular.difference(circular.mean(ahead, 1.0), 0, 1.0)), agreement
