"""How a group differs from its controls. That is shown beside its call, and plays no part in it."""

import numpy as np
import pandas as pd

from genedial import circular
from genedial.health.finding import Finding
from genedial.health.panel import ClockGenes
from genedial.stats.harmonic import least_squares
from genedial.stats.resampling import p_value, resample

_LEAST_SUBJECTS = 4
_CCD_GENES = 12
_RESAMPLES = 399
_LARGE, _RESAMPLES_IF_LARGE = 2000, 99
_PHASE_BINS = 6
_BATCH_CELLS = 2**19
_PANELS = 999
_NEIGHBOURS = 100  # a stand-in is drawn from this many genes of the nearest mean expression
_LEAST_POOL = 10  # times the panel


def compare(
    everything: np.ndarray,
    panel: np.ndarray,
    found: Finding,
    controls: ClockGenes,
    table: pd.DataFrame,
    seed: int,
    jobs: int,
) -> dict[str, float]:
    """``table`` has every sample's amplitude, and its phase as a fraction of the cycle."""
    own = found.panel
    controls = controls.keep(np.isin(controls.genes, own.genes))
    rows, values = np.append(own.rows, controls.rows), np.vstack([own.values, controls.values])
    case = np.arange(len(rows)) < len(own)
    phase = np.append(own.phase, controls.phase)
    if np.isnan(phase).any():
        phase = table["phase"].to_numpy()[rows]
    measured = np.flatnonzero(np.isfinite(values).all(axis=0))
    strongest = measured[np.argsort(-own.cycle.shares()[measured])[:_CCD_GENES]]
    # What counts as independent is a subject within a side, unless a side has only a few.
    few = min(len(np.unique(side.subject)) for side in (own, controls)) < _LEAST_SUBJECTS
    unit = np.unique(np.append(2 * own.subject + 1, 2 * controls.subject), return_inverse=True)[1]
    unit = np.arange(len(rows)) if few else unit
    amplitude = np.append(found.samples["amplitude"], table["amplitude"].to_numpy()[controls.rows])
    ranks = pd.Series(-amplitude).rank().to_numpy()[case]
    return (
        {"auroc": (ranks.mean() - (len(own) + 1) / 2) / len(controls)}
        | correlation_distance(values[:, strongest], case, unit, phase, seed, jobs)
        | _random_panels(everything[rows], panel[rows], case, phase, seed)
    )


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
    bins = bins * (not repeated)

    def statistic(rng: np.random.Generator, count: int) -> np.ndarray:
        swapped = np.empty((count, len(first)), bool)
        shuffled = np.argsort(bins + rng.random(swapped.shape), axis=1)
        swapped[:, np.argsort(bins, kind="stable")] = case[first][shuffled]
        return _distances(order, swapped[:, unit])

    count = _RESAMPLES if len(values) <= _LARGE else _RESAMPLES_IF_LARGE
    batch = 1 + _BATCH_CELLS // values.size
    null = resample(statistic, count, rng=seed, jobs=jobs, batch=batch, label="Correlations")
    found = _distances(order, case[None])[0]
    p = float(p_value(found, null))
    return {"ccd": found, "ccd_expected": np.median(null), "ccd_p_value": p}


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


def _random_panels(
    everything: np.ndarray, panel: np.ndarray, case: np.ndarray, phase: np.ndarray, seed: int
) -> dict[str, float]:
    """The panel's effect, the median effect of random panels of like expression, and a p-value.

    A gene's effect is how far the cases lie from the healthy group's values for their phase,
    in that group's SDs. A panel's is the geometric mean over its genes.
    """
    own_level, own = _effects(panel, phase, case)
    level, effect = _effects(everything, phase, case)
    others = ~np.isin(level.round(9), own_level.round(9))
    if not len(own) or others.sum() < _LEAST_POOL * len(own):
        return {}
    order = np.argsort(level[others])
    level, effect = level[others][order], effect[others][order]
    width = min(_NEIGHBOURS, len(level) // 2)
    starts = np.clip(np.searchsorted(level, own_level) - width // 2, 0, len(level) - width)
    drawn = starts + np.random.default_rng(seed).integers(width, size=(_PANELS, len(own)))
    null = effect[drawn].mean(axis=1)
    return {
        "panel_effect": float(np.exp(own.mean())),
        "random_effect": float(np.exp(np.median(null))),
        "random_p_value": float(p_value(own.mean(), null)),
    }


def _effects(values: np.ndarray, phase: np.ndarray, case: np.ndarray) -> tuple:
    """The healthy level and the log effect of each gene that is complete and varies."""
    values = values[:, (np.ptp(values[~case], axis=0) > 0) & ~np.isnan(values).any(axis=0)]
    terms = np.column_stack([np.ones(len(values)), np.nan_to_num(circular.to_unit(phase, 1.0))])
    sizes, axes = np.linalg.eigh(terms[~case].T @ terms[~case])
    shown = terms @ axes[:, sizes > 0.05**2 * sizes[-1]]  # a few hours do not show a whole wave
    squares = (values - shown @ least_squares(shown[~case], values[~case])) ** 2
    variance = squares[~case].sum(axis=0) / ((~case).sum() - terms.shape[1])
    ratio = (squares[case].mean(axis=0) + 1e-12) / (variance + 1e-12)
    return values[~case].mean(axis=0), np.log(ratio) / 2
