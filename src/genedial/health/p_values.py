"""A score's p-value among the scores of held-out healthy samples."""

import numpy as np

LEVEL = 0.05
_LEAST_FOR_RANKS = 19  # among fewer, no rank reaches the level


def p_values(scores: np.ndarray, healthy: np.ndarray, *, among_them: bool = False) -> np.ndarray:
    """The chance that a healthy sample scores as high.

    With ``among_them``, each score is itself one of ``healthy`` and is set against the others.
    """
    healthy = np.sort(healthy[~np.isnan(healthy)])
    others = len(healthy) - among_them
    if others >= _LEAST_FOR_RANKS:
        as_high = len(healthy) - np.searchsorted(healthy, scores) - among_them
        return np.where(np.isnan(scores), np.nan, (1 + as_high) / (1 + others))

    from scipy.special import stdtr

    # Too few to rank: Student's prediction for a new value, on the log scale where scores are even.
    logs, known = np.log(scores), np.log(healthy)
    mean = (known.sum() - among_them * logs) / others
    squares = (known**2).sum() - among_them * logs**2 - others * mean**2
    sd = np.sqrt(np.maximum(squares, 1e-12) / (others - 1) * (1 + 1 / others))
    return stdtr(others - 1, (mean - logs) / sd)
