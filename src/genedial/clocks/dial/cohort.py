"""What an atlas's reading of each sample adds to a cohort's fit of the clock genes."""

from dataclasses import replace

import numpy as np
import pandas as pd

from genedial import circular
from genedial.clocks.draws import PhaseEstimate
from genedial.cycle.cohort import WIDEST_GAP, CohortFit, mean_phase, widest_gap


def checked(
    fit: CohortFit, alone: PhaseEstimate, period: float, *, vague: bool = False
) -> tuple[CohortFit, float]:
    """The fit, and how far to turn it, as a share of the cycle.

    The clock genes of a tissue may run early or late as a whole, which the tissue's other genes
    show. Where these put the samples in one part of the day, a ring that is in doubt is dropped;
    or, if they are ``vague``, kept with wide arcs.
    """
    by_tissue = pd.notna(alone.columns.get("tissue", np.full(len(fit.used), None)))
    phase = np.where(by_tissue, alone.phase / period, np.nan)[fit.used]
    told = ~np.isnan(phase)
    if fit.coverage == "bunched" or 2 * told.sum() < len(told):
        return fit, 0.0
    if fit.coverage == "round" and fit.margin and widest_gap(phase[told]) > WIDEST_GAP:
        return fit.in_doubt() if vague else replace(fit, coverage="bunched"), 0.0
    ahead = (phase - mean_phase(fit.posterior))[told]
    turn = circular.difference(circular.mean(ahead, 1.0), 0, 1.0)
    return fit, float(turn * circular.resultant(ahead, 1.0) ** 2)
