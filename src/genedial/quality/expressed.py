"""The values on which samples are compared."""

import numpy as np

from genedial.data import Dataset
from genedial.genes import match
from genedial.genes.clock import ANIMAL_CLOCK, PLANT_CLOCK
from genedial.stats.groups import mean_present

_CLOCK_GENES = (*ANIMAL_CLOCK, "BHLHE40", "BHLHE41")
_SYMBOLS = [spell(gene) for gene in (*_CLOCK_GENES, "ARNTL") for spell in (str, str.capitalize)]
_SMALL_PANEL = 2000  # genes; whoever chose so few chose expressed ones
_POLLED_SAMPLES = 100
_POLLED_GENES = 500


def expressed(data: Dataset, rows: np.ndarray, most: int | None = None) -> np.ndarray:
    """These samples × the expressed genes that vary, each centred, with 0 for a missing value.

    They are sought among at ``most`` so many genes, evenly spaced.
    """
    values = data.values[:, :: -(-len(data.genes) // (most or len(data.genes)))].astype(np.float32)
    values = values if np.array_equal(rows, np.arange(len(values))) else values[rows]
    polled = np.ascontiguousarray(values[:: 1 + len(rows) // _POLLED_SAMPLES])
    level, usable = polled.mean(axis=0), np.fmax.reduce(polled) > np.fmin.reduce(polled)
    if np.isnan(level).any():
        level = mean_present(polled, 0).astype(np.float32)
        usable &= np.sum(~np.isnan(polled), axis=0) >= 0.7 * len(polled)
    if usable.sum() > _SMALL_PANEL * len(usable) / len(data.genes):
        usable &= level >= np.sort(level[usable])[int(0.4 * usable.sum())]
    values = np.ascontiguousarray(values[:, usable])
    values -= level[usable]
    values[np.isnan(values)] = 0
    if data.scale == "counts" and usable.sum() >= 100:  # one abundant gene moves every other's CPM
        values -= median(thinned(values, _POLLED_GENES).T)[:, None]
    return values


def clock_genes(data: Dataset) -> np.ndarray:
    """Samples × the clock genes of animals or of plants, likewise centred and filled."""
    # Matching reads every name, which takes longer than the whole screen; symbols need none.
    columns = np.flatnonzero(data.names.isin(_SYMBOLS)).tolist()
    if len(columns) < 3:
        wanted = PLANT_CLOCK if data.find_species() == "arabidopsis" else _CLOCK_GENES
        found = match(wanted, data.names, available_species=data.species)
        columns = [probes[0] for probes in found.columns if probes]
    values = data.values[:, columns]
    level = mean_present(values, 0)
    return np.nan_to_num(values - level).astype(np.float32)


def thinned(values: np.ndarray, most: int) -> np.ndarray:
    """At most so many columns, evenly spaced."""
    return np.ascontiguousarray(values[:, :: max(1, -(-values.shape[1] // most))])


def median(values: np.ndarray) -> np.ndarray:
    """Along the first axis. Sorting is several times quicker than ``np.median``."""
    ordered = np.sort(values, axis=0)
    return (ordered[len(values) // 2] + ordered[(len(values) - 1) // 2]) / 2
