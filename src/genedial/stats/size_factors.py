"""Library sizes that a change in a few abundant genes does not move."""

import numpy as np

FEWEST_GENES = 100
_MOST_GENES = 4000


def median_ratios(amounts: np.ndarray, least: float) -> np.ndarray | None:
    """Each sample's median ratio to the mean sample (Anders and Huber 2010); geometric mean 1.

    It is taken over the genes whose mean is ``least`` or more and which every sample has or,
    where those are few, nine in ten. None if there are too few even so.
    """
    present = (amounts > 0).mean(axis=0)
    enough = np.fmax(amounts, 0).mean(axis=0) >= least
    for share in (1, 0.9):
        genes = np.flatnonzero(enough & (present >= share))
        if len(genes) >= FEWEST_GENES:
            some = amounts[:, genes[:: 1 + len(genes) // _MOST_GENES]].astype(float)
            logs = np.log(np.where(some > 0, some, np.nan))
            ratios = np.where(some == 0, -np.inf, logs - np.nanmean(logs, axis=0))
            middle = np.ma.median(np.ma.masked_where(np.isnan(ratios), ratios), axis=1)
            middle = np.ma.filled(middle, np.nan)
            return np.exp(middle - middle.mean()) if np.isfinite(middle).all() else None
    return None
