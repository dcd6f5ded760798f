"""From a Dataset to the samples that are fitted: normalised, filtered and tied together."""

from genedial.rhythm.design.normalisation import prepared
from genedial.rhythm.design.samples import Design, complete, covariate_columns, design_of

__all__ = ["Design", "complete", "covariate_columns", "design_of", "prepared"]
