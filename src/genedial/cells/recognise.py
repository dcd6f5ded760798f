"""Tell single cells from bulk samples, however either is stored."""

import numpy as np

from genedial.clocks.model import Model
from genedial.data import Dataset
from genedial.data.matrix import dense

_POLLED = 60
_MOST_UMIS = 50_000
_LEAST_DENSE = 30  # a table of fewer rows is bulk libraries, if shallow ones


def are_cells(data: Dataset, model: Model) -> bool:
    """Whether these are counts in which the typical row misses many genes that are expressed.

    A bulk library may be mostly zeros too, but it is deep, and it has the model's genes.
    """
    if data.counts is None or data.housekeepers or (not data.sparse and len(data) < _LEAST_DENSE):
        return False
    rows = np.arange(0, len(data), 1 + len(data) // _POLLED)
    zeros = _zeros(dense(data.whole.counts[rows]))
    if np.median(data.library_sizes[rows]) < _MOST_UMIS:
        return zeros > (0.2 if data.sparse else 0.5)
    return zeros > 0.5 and _miss_the_models_genes(data.whole.take(rows), model)


def are_normalised_cells(data: Dataset, model: Model) -> bool:
    """Whether these look like cells whose counts have been scaled or logged."""
    if data.counts is not None or len(data) < 100 or len(data.genes) < 500:
        return False
    rows = np.arange(0, len(data), 1 + len(data) // _POLLED)
    some = data.values[:: 1 + len(data) // _POLLED, :: 1 + len(data.genes) // 300]
    return _zeros(some) > 0.6 and _miss_the_models_genes(data.take(rows), model)


def _miss_the_models_genes(data: Dataset, model: Model) -> bool:
    values, _ = data.panel(model.genes, species=model.species, orthologues=True)
    values = values[:, ~np.isnan(values).all(axis=0)]
    return values.size > 0 and _zeros(values) > 0.5


def _zeros(values: np.ndarray) -> float:
    return float(np.median((values == 0).mean(axis=1)))
