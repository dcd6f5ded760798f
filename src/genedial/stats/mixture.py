"""The proportions of a mixture whose components are known."""

import numpy as np


def expected_members(
    likelihoods: np.ndarray,
    counts: np.ndarray | float = 1.0,
    *,
    rounds: int,
    prior: float = 0.1,
    start: np.ndarray | float = 1.0,
) -> np.ndarray:
    """How many observations each component has, by EM from shares like ``start``.

    ``likelihoods`` is observations × components, and a row stands for ``counts`` observations.
    Each component is given ``prior`` observations besides.
    """
    members = np.ones(likelihoods.shape[1]) * start
    for _ in range(rounds):
        members = members * (np.divide(counts, likelihoods @ members) @ likelihoods) + prior
    return members
