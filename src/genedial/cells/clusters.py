"""Types of cell that the sheet does not name, found only where they are as unlike as tissues.

Read together, their sum would be like no tissue, and their differences would pass for time.
"""

from typing import Any

import numpy as np

_POLLED, _GENES = 1200, 300
_LEAST_CELLS, _MOST_CLUSTERS = 15, 12
_LEAST_COUNTS = 30  # of a gene in the smaller group, if it were like the larger
_UNLIKE = 0.9  # the median log2 ratio of their abundant genes; zones of a liver reach 0.4
_ROUNDS = 4


def find_clusters(counts: Any) -> np.ndarray | None:
    """Split some of these cells in two, for as long as the halves are unlike. None if never.

    The answer has genes × clusters of log shares, among the genes that were used.
    """
    polled = counts[:: 1 + counts.shape[0] // _POLLED]
    genes = np.argsort(-polled.sum(axis=0), kind="stable")[:_GENES]
    waiting = [polled[:, genes].toarray().astype(np.float32)]
    done: list[np.ndarray] = []
    while waiting:
        cells = waiting.pop(0)
        if len(waiting) + len(done) + 2 <= _MOST_CLUSTERS and (halves := _split(cells)):
            waiting += halves
        else:
            done.append(cells)
    if len(done) == 1:
        return None
    logs = np.zeros((counts.shape[1], len(done)), np.float32)
    logs[genes] = np.column_stack([_log_shares(cells) for cells in done])
    return logs


def _split(cells: np.ndarray) -> list[np.ndarray]:
    """By the first principal component, and then by multinomial likelihood."""
    if len(cells) < 2 * _LEAST_CELLS:
        return []
    roots = np.sqrt(cells / (cells.sum(axis=1, keepdims=True) + 1))
    roots -= roots.mean(axis=0)
    component = roots @ roots[(roots * roots).sum(axis=1).argmax()]
    for _ in range(_ROUNDS):
        component = roots @ (component @ roots) / (np.abs(component).max() + 1e-12)
    side = component > 0
    for _ in range(_ROUNDS):
        ratio = _log_shares(cells[side]) - _log_shares(cells[~side])
        side = cells @ ratio > 0
    small, large = sorted([cells[side], cells[~side]], key=np.sum)
    clear = cells.sum(axis=0) * small.sum() / max(cells.sum(), 1) >= _LEAST_COUNTS
    if min(len(small), len(large)) < _LEAST_CELLS or np.count_nonzero(clear) < _GENES / 10:
        return []
    ratio = ratio[clear] / np.log(2)
    return [large, small] if np.median(np.abs(ratio - np.median(ratio))) > _UNLIKE else []


def _log_shares(cells: np.ndarray) -> np.ndarray:
    sums = cells.sum(axis=0) + 0.5
    return np.log(sums / sums.sum())
