"""Ambient RNA: what the other cells of a suspension leak into each droplet.

It carries their rhythm, which would lend a clock to a type of cell that has none.
"""

import numpy as np

from genedial.stats.groups import sums_by

_MARKERS = 200
_LOWEST = 0.05  # of the others' most abundant genes are taken to be silent in these cells
_MOST = 0.3  # above this share, the cells are just too like the others to tell


def ambient_counts(
    sums: np.ndarray, totals: np.ndarray, library: np.ndarray, kind: np.ndarray
) -> np.ndarray:
    """Pools × genes: the expected counts from the other pools of each one's library."""
    ambient = np.zeros_like(sums)
    all_sums, all_totals = sums_by(sums, library), sums_by(totals, library)
    for own in (kind == one for one in range(kind.max() + 1)):
        others = all_totals[library[own]] - totals[own]
        scale = np.where(others > 0, totals[own] / np.maximum(others, 1), 0)
        soup = np.maximum(all_sums[library[own]] - sums[own], 0) * scale[:, None]
        expected, seen = soup.sum(axis=0), sums[own][others > 0].sum(axis=0)
        markers = np.argsort(-expected)[:_MARKERS]
        if expected[markers].min() > 0 and len(markers) == _MARKERS:
            share = np.quantile(seen[markers] / expected[markers], _LOWEST)
            ambient[own] = soup * share * (share < _MOST)
    return ambient
