"""Where some samples lie on the cycle, and how that was found."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from genedial import circular
from genedial.clocks.dial.cohort import blended
from genedial.clocks.draws import OK, PhaseEstimate
from genedial.cycle.cohort.fit import Coverage
from genedial.cycle.cohort.phases import arc_ends
from genedial.cycle.grid import blur
from genedial.cycle.posterior import arcs, radius

SHEET = "the sheet's times"
ODD = "unlike all other samples: left out of the cohort"
NO_ORIGIN = "The known times are too few, or agree too little with the order, to set its origin."
_LEVEL = 0.9
_RAYLEIGH = 3.0  # n × resultant² at p = 0.05


@dataclass(frozen=True, kw_only=True)
class Placement:
    """A first placement.

    Attributes
    ----------
    alone, genes_used
        Every sample's own reading, which stands where the cohort adds nothing.
    prior, posterior, covariates
        For the samples in ``used``: probabilities on the grid, and what was adjusted for.
    panel
        For each gene that the placement leans on, its columns in the data.
    log_likelihood
        On the grid, from all but the columns in a mask.
    time_reference, shift
        What phase 0 means, if that is known; and what to add to the grid to put it on that.
    scatter, margin
        The SD of the truth about a sample's own phase, and what to add to each end of an arc.
        They and ``shift`` are shares of the cycle.
    alike
        Whether the samples are enough alike to share further rhythmic genes.
    """

    p_value: float
    outcome: str
    notes: list[str]
    alone: PhaseEstimate
    genes_used: np.ndarray
    used: np.ndarray
    prior: np.ndarray
    posterior: np.ndarray
    covariates: np.ndarray
    panel: list[list[int]]
    log_likelihood: Callable[[np.ndarray], np.ndarray]
    time_reference: str | None
    shift: float = 0.0
    scatter: float
    margin: float | np.ndarray = 0.0
    alike: bool = True
    coverage: Coverage = "round"

    def table(self, time: np.ndarray, own_genes: int, period: float) -> pd.DataFrame:
        """That of ``predict``: the cohort's phases and arcs where it has any, else those alone."""
        alone, used = self.alone, self.used & (self.coverage != "bunched")
        phase = alone.phase / period
        half = circular.arc_length(alone.columns["lower"], alone.columns["upper"], period)
        half /= 2 * period
        if used.any():
            phase[used], mass = arcs(self.posterior @ blur(self.scatter))
            half[used] = radius(mass, _LEVEL)
        ends = arc_ends(phase + self.shift, half, period)
        found = PhaseEstimate(ends.pop("phase"), np.where(used, OK, alone.status), ends)
        if self.time_reference == SHEET:  # the samples' own readings are on the model's
            alone = replace(alone, phase=alone.phase + self.shift * period)
        found = blended(found, alone, self.margin, period)
        offset = circular.difference(found.phase, time if self.time_reference else np.nan, period)
        after = {"offset": offset, "genes_used": self.genes_used + own_genes * used}
        return found.to_frame({}, after | {"status": found.status, "draws": 1})


def common_shift(phase: np.ndarray, known: np.ndarray) -> tuple[float, float]:
    """How far known times are ahead of phases, and the resultant; zeros if they do not agree."""
    ahead = (known - phase)[~np.isnan(known - phase)]
    agreement = circular.resultant(ahead, 1.0) if len(ahead) else 0.0
    if len(ahead) * agreement**2 < _RAYLEIGH:
        return 0.0, 0.0
    return float(circular.difference(circular.mean(ahead, 1.0), 0, 1.0)), agreement
