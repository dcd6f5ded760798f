"""How alike a gene's daily course is from one series to the next."""

import numpy as np

from genedial.rhythm.design import Design
from genedial.rhythm.fit.cosinor import batches
from genedial.stats.groups import sums_by

FEWEST_SERIES = 3
_MOST_BINS = 12


def synchronicity(design: Design, period: float) -> np.ndarray:
    """The share of variance in the first singular component of each gene's series × times matrix.

    Rows are centred, and an empty cell counts as its row's mean. The share is 1 where all series
    have one shape. It is NaN with under three series that were each sampled at three times.
    """
    share = np.full(design.values.shape[1], np.nan)
    column, bins = _bins(design, period)
    cell, cells = design.series * bins + column, len(design.names) * bins
    full = (np.bincount(cell, minlength=cells).reshape(-1, bins) > 0).sum(axis=1) >= 3
    if full.sum() < FEWEST_SERIES:
        return share
    for genes, values, seen in batches(design.values, 1):
        sums, counts = (
            sums_by(part, cell, cells).reshape(len(full), bins, -1)[full] for part in (values, seen)
        )
        means, held = np.divide(sums, np.maximum(counts, 1), out=sums), counts > 0
        means -= means.sum(axis=1, keepdims=True) / np.maximum(held.sum(axis=1, keepdims=True), 1)
        means *= held
        varies = means.any(axis=1).sum(axis=0) >= FEWEST_SERIES
        rows = means.transpose(2, 0, 1)[varies]
        share[genes[varies]] = _first_share(rows.mT @ rows)
    return share


def _first_share(gram: np.ndarray) -> np.ndarray:
    """Each matrix's largest eigenvalue over their sum. A high power finds most far more quickly."""
    total = np.einsum("gii->g", gram)
    power = gram = gram / np.where(total > 1e-20, total, np.nan)[:, None, None]
    for _ in range(8):
        power = power @ power
    power /= np.einsum("gii->g", power)[:, None, None]
    share = np.einsum("gij,gij->g", power, gram)
    close = np.einsum("gij,gij->g", power, power) < 1 - 1e-9  # to the second eigenvalue
    share[close] = np.linalg.eigvalsh(gram[close])[:, -1]
    return share


def _bins(design: Design, period: float) -> tuple[np.ndarray, int]:
    """A column for each sample: its own time, or the nearest of an even grid fitted to them."""
    turns = design.turns(period)
    grid, column = np.unique(turns, return_inverse=True)
    visited = np.unique(design.series * len(grid) + column) // len(grid)
    usual = int(np.median(np.bincount(visited)))
    if len(grid) <= min(2 * usual, _MOST_BINS):
        return column, len(grid)
    bins = min(usual, _MOST_BINS)
    position = turns * bins
    offset = np.angle(np.exp(2j * np.pi * position).sum()) / (2 * np.pi)
    return np.round(position - offset).astype(int) % bins, bins
