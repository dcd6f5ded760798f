"""The clock correlation distance (Shilts 2018) between two groups."""

from functools import partial

import numpy as np

from genedial import circular
from genedial.stats.harmonic import least_squares
from genedial.stats.resampling import p_value, resample

_RESAMPLES = 399
_LARGE, _RESAMPLES_IF_LARGE = 2000, 99
_PHASE_BINS = 6
_BATCH_CELLS = 2**19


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
    # Mixed groups would also correlate through their difference in levels, so that is taken out.
    terms = np.column_stack([case, ~case, np.nan_to_num(circular.to_unit(phase, 1.0))])
    levels = terms[:, :2] @ least_squares(terms, values)[:2]
    order = np.argsort((values - levels).T, axis=1, kind="stable")
    statistic = partial(_permuted, order, case[first], unit, bins * (not repeated))
    count = _RESAMPLES if len(values) <= _LARGE else _RESAMPLES_IF_LARGE
    batch = 1 + _BATCH_CELLS // values.size
    null = resample(statistic, count, rng=seed, jobs=jobs, batch=batch, label="Correlations")
    found = _distances(order, case[None])[0]
    return {
        "ccd": found,
        "ccd_expected": float(np.median(null)),
        "ccd_p_value": float(p_value(found, null)),
    }


def _distances(order: np.ndarray, cases: np.ndarray) -> np.ndarray:
    """For each row of labels. ``order`` sorts each gene once, so ranks are a running count."""
    place = np.argsort(order, axis=1)
    counts = cases.T[order].cumsum(axis=1, dtype=np.float32)
    among_cases = counts[np.arange(len(order))[:, None], place].transpose(2, 0, 1)
    matrices = []
    for ranks, side in ((among_cases, cases), (place.astype(np.float32) + 1 - among_cases, ~cases)):
        size = side.sum(axis=1, dtype=np.float32)[:, None, None]
        centred = np.ascontiguousarray((ranks - (size + 1) / 2) * side[:, None])
        matrices.append(centred @ centred.swapaxes(1, 2) / (size * (size**2 - 1) / 12))
    return np.sqrt(((matrices[0] - matrices[1]) ** 2).sum(axis=(1, 2), dtype=float) / 2)


def _permuted(
    order: np.ndarray,
    label: np.ndarray,
    unit: np.ndarray,
    bins: np.ndarray,
    rng: np.random.Generator,
    count: int,
) -> np.ndarray:
    swapped = np.empty((count, len(label)), bool)
    shuffled = np.argsort(bins + rng.random(swapped.shape), axis=1)
    swapped[:, np.argsort(bins, kind="stable")] = label[shuffled]
    return _distances(order, swapped[:, unit])
