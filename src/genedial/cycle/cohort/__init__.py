"""The untimed samples of one study, read together.

``spread`` learns how their phases are spread, ``coherence`` tests that there is a cycle, ``refit``
moves the curves onto a cohort that goes round it, and ``fit`` decides which of these holds.
"""

from genedial.cycle.cohort.fit import (
    SIGNIFICANT,
    TOO_FEW,
    WIDEST_GAP,
    CohortFit,
    Coverage,
    fit_cohort,
    hour_priors,
)
from genedial.cycle.cohort.phases import are_vague, mean_phase, widened, widest_gap
from genedial.cycle.cohort.samples import LEAST_GENES, LEAST_SAMPLES

__all__ = [
    "LEAST_GENES",
    "LEAST_SAMPLES",
    "SIGNIFICANT",
    "TOO_FEW",
    "WIDEST_GAP",
    "CohortFit",
    "Coverage",
    "are_vague",
    "fit_cohort",
    "hour_priors",
    "mean_phase",
    "widened",
    "widest_gap",
]
