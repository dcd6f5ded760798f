"""The steps that every analysis of rhythms takes before it fits."""

from collections.abc import Sequence
from dataclasses import replace

from genedial.data import Dataset
from genedial.rhythm.design.normalisation import expressed, normalised
from genedial.rhythm.design.pooling import pooled
from genedial.rhythm.design.samples import Design, codes_of, design_of


def prepared(data: Dataset, covariates: Sequence[str] = (), groups: Sequence[str] = ()) -> Design:
    """The design of samples that all have a time, with their counts normalised and filtered.

    ``covariates`` and ``groups`` are columns as the sheet spells them; groups are fitted apart.
    """
    data, depth, said = normalised(data)
    shared = pooled(data, [*covariates, *groups], groups)
    design = design_of(data, data.time, covariates, groups=groups, depth=depth)
    design = replace(design, notes=(*shared, *design.notes, *said))
    if design.depth is None:
        return design
    group = codes_of(design.data.samples, *groups)
    return replace(design, expressed=expressed(design.values, design.depth, group))
