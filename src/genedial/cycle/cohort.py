"""Whether a study's untimed samples can show its platform, and the cycle that they then give."""

import numpy as np

from genedial import circular
from genedial.cycle.curves import Cycle
from genedial.cycle.em import adapt

_LEAST_COHORT = 8
_MOST_BUNCHED = 0.5


def fit_cohort(cycle: Cycle, values: np.ndarray, time: np.ndarray) -> tuple[Cycle | None, str]:
    """The cycle moved onto these samples, or None; and how that went, to follow "The study".

    The times of the draws serve only to refuse a cohort that was all taken at one hour.
    """
    if len(values) < _LEAST_COHORT:
        return None, f"was not used as a cohort: it has under {_LEAST_COHORT} usable samples"
    genes = np.flatnonzero(~np.isnan(values).all(axis=0))
    fit = adapt(cycle.keep(genes), values[:, genes], np.full(len(values), np.nan))
    known = time[~np.isnan(time)]
    by_clock = circular.resultant(known, 1.0) if 2 * len(known) > len(time) else 0
    if max(by_clock, fit.bunching) > _MOST_BUNCHED or not fit.cycles:
        return None, "was not used as a cohort: its samples do not go round the cycle"
    moved = cycle.updated(genes, fit.cycle)
    return moved, "was used as a cohort, so each sample's phase depends on the others"
