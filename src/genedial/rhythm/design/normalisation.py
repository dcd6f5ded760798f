"""The values to fit: comparable between samples, in the genes that have enough reads to test.

Dividing by the total, as CPM and TPM do, lends the rhythm of an abundant gene to all others.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from genedial.data import Dataset
from genedial.data.scale import AS_CPM
from genedial.errors import InputError
from genedial.rhythm.design.pooling import pooled
from genedial.rhythm.design.samples import Design, codes_of, design_of
from genedial.stats.groups import means_by
from genedial.stats.size_factors import FEWEST_GENES, median_ratios

FEWEST_READS = 10
TRACE = 0.05  # TPM; about one read
_WHOLE_TRANSCRIPTOME = 2000  # genes


def prepared(data: Dataset, covariates: Sequence[str], groups: Sequence[str]) -> Design:
    """``design_of``, with counts normalised and filtered. The ``groups`` will be fitted apart."""
    depth, said = None, list(data.notes)
    if shares := _is_shares(data):
        data, said = _from_shares(data, codes_of(data, *groups))
    elif data.counts is not None:
        data, depth, said = _from_counts(data)
    shared = pooled(data, [*covariates, *groups], groups)
    design = design_of(data, covariates, groups, depth)
    design = replace(design, shares=shares, notes=(*shared, *design.notes, *said))
    if design.depth is None:
        return design
    # A gene needs enough reads, at the median depth, in a third of some group's samples.
    enough = design.values >= np.log2(FEWEST_READS / np.nanmedian(design.depth))
    share = means_by(enough, codes_of(design.data, *groups)).max(axis=0)
    return replace(design, expressed=share >= 1 / 3)


def _from_counts(data: Dataset) -> tuple[Dataset, np.ndarray, list[str]]:
    """The log2 values to fit, the reads that a value of 0 stands for in each sample, and notes."""
    counts, sizes = _dense(data), np.where(data.library_sizes > 0, data.library_sizes, np.nan)
    if data.housekeepers:
        depth = np.nansum(counts + 1, axis=1) / np.nansum(np.exp2(data.values), axis=1)
        return data.with_values(data.values), depth, list(data.notes)
    read, whole = sizes > 0, _dense(data.whole)
    if not read.any():
        raise InputError("No sample has any reads.")
    # What the Dataset says of its own conversion to CPM does not hold for these values.
    notes = [n for n in data.notes if n != AS_CPM and not n.startswith("Library sizes")]
    if (ratios := median_ratios(whole if read.all() else whole[read], FEWEST_READS)) is not None:
        sizes[read] = ratios * np.exp(np.log(sizes[read]).mean())
        notes.append("Scale: counts, as log2 per million, by median ratios.")
    else:
        notes.append(
            "Scale: counts, as log2 per million of their totals. So a change in one abundant gene "
            "moves the rest; name steady ones with `genedial.read(data, housekeepers=)`."
        )
    values = np.add(counts, 0.5, dtype=float)
    values *= 1e6 / sizes[:, None]
    return data.with_values(np.log2(values, out=values)), sizes / 1e6, notes


def _is_shares(data: Dataset) -> bool:
    """Whether the values are log2(x + 1) of TPM or the like.

    Arrays have no zeros, and a 0 in a small panel may be the log of a relative amount of 1.
    """
    many = data.scale == "linear" and len(data.whole.genes) >= FEWEST_GENES
    return many and not data.housekeepers and np.nanmin(data.whole.values) == 0


def _from_shares(data: Dataset, group: np.ndarray) -> tuple[Dataset, list[str]]:
    """The log2 values to fit, and notes.

    Adding 1 flattens a scarce gene's wave, so a fall in level would pass for a loss of rhythm.
    Each group therefore gets an addition in proportion to its mean, and all are flattened alike.
    """
    amounts, whole, notes = np.exp2(data.values) - 1, data.whole.values, list(data.notes)
    ratios = median_ratios(np.exp2(whole) - 1, 5) if len(whole.T) >= _WHOLE_TRANSCRIPTOME else None
    if ratios is not None:
        amounts /= ratios[:, None]
        notes.append("Samples are then scaled by median ratios.")
    means = means_by(amounts, group) + TRACE
    added = np.nan_to_num(means / np.fmax.reduce(means), nan=1)
    return data.with_values(np.log2(amounts + added[group])), notes


def _dense(data: Dataset) -> np.ndarray:
    return data.counts.toarray() if data.sparse else data.counts
