"""The clock correlation distance (Shilts 2018) between two groups."""

from functools import partial

import numpy as np

from genedial import parallel

_CHUNKS, _PER_CHUNK = 4, 100
_PHASE_BINS = 6


def correlation_distance(
    values: np.ndarray, case: np.ndarray, unit: np.ndarray, phase: np.ndarray, seed: int, jobs: int
) -> dict[str, float]:
    """The distance between the groups' Spearman matrices, what chance gives, and a p-value.

    Samples from a narrow part of the day correlate differently however healthy they are. So the
    null swaps labels only between samples of like phase, or between whole subjects' time courses.
    """
    if values.shape[1] < 3:
        return {}
    first = np.unique(unit, return_index=True)[1]
    repeated = 2 * len(first) <= len(unit)
    bins = np.floor(np.nan_to_num(phase[first] % 1, nan=-1) * _PHASE_BINS + 0.5) % _PHASE_BINS
    order = np.argsort(values, axis=0, kind="stable")
    task = partial(_permute, order, case[first], unit, bins * (not repeated))
    null = np.concatenate(parallel.run(task, parallel.seeds(seed, _CHUNKS), jobs=jobs, label="CCD"))
    found = _distance(order, case)
    p_value = (1 + (null >= found - 1e-12).sum()) / (1 + len(null))
    return {"ccd": found, "ccd_expected": float(np.median(null)), "ccd_p_value": p_value}


def _distance(order: np.ndarray, case: np.ndarray) -> float:
    """``order`` sorts each gene once, so that ranks within any group are a running count."""
    matrices = []
    for side in (case, ~case):
        ranks = np.empty(order.shape)
        np.put_along_axis(ranks, order, side[order].cumsum(axis=0), axis=0)
        matrices.append(np.corrcoef(ranks[side].T))
    return float(np.linalg.norm(np.triu(matrices[0] - matrices[1], 1)))


def _permute(
    order: np.ndarray, label: np.ndarray, unit: np.ndarray, bins: np.ndarray, seed: int
) -> np.ndarray:
    rng, places = np.random.default_rng(seed), np.argsort(bins, kind="stable")
    distances, swapped = [], np.empty_like(label)
    for _ in range(_PER_CHUNK):
        swapped[places] = label[np.lexsort((rng.random(len(bins)), bins))]
        distances.append(_distance(order, swapped[unit]))
    return np.array(distances)
