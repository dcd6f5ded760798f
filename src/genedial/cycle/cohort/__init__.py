"""The untimed samples of one study, read together.

``spread`` learns how their phases are spread, ``coherence`` tests that there is a cycle, ``refit``
moves the curves onto a cohort that goes round it, and ``fit`` decides which of these holds.
"""

from genedial.cycle.cohort.fit import TOO_FEW, WIDEST_GAP, CohortFit, fit_cohort
from genedial.cycle.cohort.phases import mean_phase, widest_gap

__all__ = ["TOO_FEW", "WIDEST_GAP", "CohortFit", "fit_cohort", "mean_phase", "widest_gap"]
