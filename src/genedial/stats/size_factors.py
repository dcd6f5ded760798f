"""Library sizes that a change in a few abundant genes does not move."""

import numpy as np

FEWEST_GENES = 100
_MOST_VALUES = 2_000_000


def median_ratios(amounts: np.ndarray, least: float) -> np.ndarray | None:
    """Each sample's median ratio to the mean sample (Anders and Huber 2010); geometric mean 1.

    It is taken over genes that every sample has, with a mean of ten times ``least``. Where those
    are few, ``least`` will do, and then nine samples in ten. None if there are too few even so.
    """
    present, mean = (amounts > 0).mean(axis=0), np.fmax(amounts, 0).mean(axis=0)
    for floor, share, fewest in [(10, 1, 10), (1, 1, 1), (1, 0.9, 1)]:
        genes = np.flatnonzero((mean >= floor * least) & (present >= share))
        if len(genes) < fewest * FEWEST_GENES:
            continue
        some = amounts.take(genes[:: 1 + len(genes) * len(amounts) // _MOST_VALUES], axis=1)
        logs = np.log(np.where(some > 0, some, np.nan), dtype=float)
        if share == 1:
            middle = np.median(logs - logs.mean(axis=0), axis=1)
        else:
            ratios = np.where(some == 0, -np.inf, logs - np.nanmean(logs, axis=0))
            middle = np.ma.median(np.ma.masked_where(np.isnan(ratios), ratios), 1).filled(np.nan)
        return np.exp(middle - middle.mean()) if np.isfinite(middle).all() else None
    return None
