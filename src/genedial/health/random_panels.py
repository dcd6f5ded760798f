"""Whether the clock's genes differ between two groups more than other genes do."""

import numpy as np

from genedial import circular

_PANELS = 999
_NEIGHBOURS = 100  # a stand-in is drawn from this many genes of the nearest mean expression
_LEAST_POOL = 10  # times the panel


def against_random_panels(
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
        "random_p_value": (1 + (null >= own.mean()).sum()) / (1 + _PANELS),
    }


def _effects(
    values: np.ndarray, phase: np.ndarray, case: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The healthy level and the log effect of each gene that is complete and varies."""
    values = values[:, (np.ptp(values[~case], axis=0) > 0) & ~np.isnan(values).any(axis=0)]
    design = np.column_stack([np.ones(len(values)), np.nan_to_num(circular.to_unit(phase, 1.0))])
    fit = np.linalg.pinv(design[~case], rtol=0.05) @ values[~case]
    squares = (values - design @ fit) ** 2
    variance = squares[~case].sum(axis=0) / ((~case).sum() - design.shape[1])
    ratio = (squares[case].mean(axis=0) + 1e-12) / (variance + 1e-12)
    return values[~case].mean(axis=0), np.log(ratio) / 2
