"""The steps that every analysis of rhythms takes before it fits."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from genedial.data import Dataset
from genedial.genes import symbols_of
from genedial.rhythm.design.normalisation import expressed, from_counts, from_shares, is_shares
from genedial.rhythm.design.pooling import pooled
from genedial.rhythm.design.samples import Design, codes_of, design_of

_POLLED_GENES = 200


def prepared(data: Dataset, covariates: Sequence[str] = (), groups: Sequence[str] = ()) -> Design:
    """The design of samples that all have a time, with their counts normalised and filtered.

    ``covariates`` and ``groups`` are columns as the sheet spells them; groups are fitted apart.
    """
    data, depth, said = _with_symbols(data), None, list(data.notes)
    if shares := is_shares(data):
        data, said = from_shares(data, codes_of(data.samples, *groups))
    elif data.counts is not None:
        data, depth, said = from_counts(data)
    shared = pooled(data, [*covariates, *groups], groups)
    design = design_of(data, data.time, covariates, groups=groups, depth=depth)
    design = replace(design, shares=shares, notes=(*shared, *design.notes, *said))
    if design.depth is None:
        return design
    group = codes_of(design.data.samples, *groups)
    return replace(design, expressed=expressed(design.values, design.depth, group))


def _with_symbols(data: Dataset) -> Dataset:
    """Name the genes that came as identifiers, unless those are only a few strays."""
    if data.symbols is not None:
        return data
    polled = data.genes[:: 1 + len(data.genes) // _POLLED_GENES]
    if np.mean(symbols_of(polled, species=data.species) != polled) < 0.1:
        return data
    return replace(data, symbols=symbols_of(data.genes, species=data.species))
