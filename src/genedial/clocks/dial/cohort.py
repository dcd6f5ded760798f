"""What an atlas's reading of each sample adds to a cohort's fit of the clock genes."""

import numpy as np
import pandas as pd

from genedial import circular
from genedial.clocks.draws import PhaseEstimate
from genedial.cycle.cohort import WIDEST_GAP, CohortFit, mean_phase, widest_gap
from genedial.cycle.cohort.phases import arc_ends

_AGREE = 0.95  # the resultant of differences with an SD of 1.2 h


def checked(
    fit: CohortFit, alone: PhaseEstimate, period: float, *, vague: bool = False
) -> tuple[CohortFit, float]:
    """The fit, and how far to turn it, as a share of the cycle.

    The clock genes of a tissue may run early or late as a whole, which the tissue's other genes
    show. Where these put the samples in one part of the day, a ring that is not certain is doubted.
    """
    phase = _by_tissue(alone)[fit.used] / period
    told = ~np.isnan(phase)
    if fit.coverage == "bunched" or 2 * told.sum() < len(told):
        return fit, 0.0
    if fit.coverage == "round" and fit.margin and widest_gap(phase) > WIDEST_GAP:
        return fit.doubted(vague), 0.0
    ahead = (phase - mean_phase(fit.posterior))[told]
    turn = circular.difference(circular.mean(ahead, 1.0), 0, 1.0)
    return fit, float(turn * circular.resultant(ahead, 1.0) ** 2)


def blended(
    found: PhaseEstimate, alone: PhaseEstimate, margin: float | np.ndarray, period: float
) -> PhaseEstimate:
    """A cohort's reading, with a margin on its arcs and the further columns of ``alone``.

    Where the tissue's other genes agree with it closely they are as good, and count for half.
    """
    ahead = circular.difference(_by_tissue(alone), found.phase, period)
    told, phase = ~np.isnan(ahead), found.phase
    if 2 * told.sum() > len(told) and circular.resultant(ahead[told], period) > _AGREE:
        phase = phase + np.nan_to_num(ahead) / 2
    half = circular.arc_length(found.columns["lower"], found.columns["upper"], period) / 2
    columns = alone.columns | arc_ends(phase / period, half / period + margin, period)
    return PhaseEstimate(columns.pop("phase"), found.status, columns, alone.notes)


def _by_tissue(alone: PhaseEstimate) -> np.ndarray:
    """The phases that an atlas read from the genes of a tissue that it could name."""
    return np.where(pd.notna(alone.columns.get("tissue", np.nan)), alone.phase, np.nan)
