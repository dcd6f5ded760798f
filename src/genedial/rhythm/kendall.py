"""The null distribution of Kendall's S against a reference with ties, summed over series.

The count of concordant pairs among n values in tied groups of sizes t has the generating function
[n]! / ∏[t]!, where [n]! = (1 − q)(1 − q²)…(1 − qⁿ) (Harding 1984). Series multiply. So any null
is ∏(1 − qᵏ)^power[k], and its vector of powers is all that needs to be known of it.
"""

from functools import lru_cache

import numpy as np
from scipy import special

MOST_EXACT_PAIRS = 2000


def factorial_powers(sizes: np.ndarray, longest: int) -> np.ndarray:
    """The powers for k = 1…``longest`` in ∏[size]!, for each column of ``sizes``."""
    columns = sizes.shape[1]
    cells = sizes.astype(int) + (longest + 1) * np.arange(columns)
    counts = np.bincount(cells.ravel(), minlength=columns * (longest + 1)).reshape(columns, -1)
    return counts[:, :0:-1].cumsum(axis=1)[:, ::-1]


def pairs(powers: np.ndarray) -> np.ndarray:
    """How many pairs the reference orders, which is the largest S."""
    return powers @ np.arange(1, powers.shape[-1] + 1)


def upper_tail(score: np.ndarray, powers: np.ndarray) -> np.ndarray:
    """P(S ≥ score), for scores that are not negative."""
    most = int(pairs(powers))
    if most > MOST_EXACT_PAIRS:
        return _saddlepoint(score, powers)
    cumulative = _exact(tuple(np.trim_zeros(powers, "b").tolist()))
    # Tied values can leave S between two values of the null; they get the mean of both.
    discordant = most - score.astype(int)
    return (cumulative[discordant // 2] + cumulative[(discordant + 1) // 2]) / 2


@lru_cache(maxsize=4096)
def _exact(powers: tuple[int, ...]) -> np.ndarray:
    """P(at most 0, 1, … discordant pairs), up to the middle of the distribution."""
    ks, power = np.arange(1, len(powers) + 1), np.array(powers, int)
    size = int(ks @ power) // 2 + 2
    mass = np.zeros(size)
    mass[0] = 1
    above, below = ks.repeat(np.maximum(power, 0)), ks.repeat(np.maximum(-power, 0))
    for up, down in zip(above.tolist(), below.tolist(), strict=True):
        mass[up:] = mass[up:] - mass[:-up]
        padded = np.concatenate([mass, np.zeros(-size % down)])
        mass = padded.reshape(-1, down).cumsum(axis=0).ravel()[:size] * (down / up)
    return mass.cumsum()


def _saddlepoint(score: np.ndarray, powers: np.ndarray) -> np.ndarray:
    """Barndorff-Nielsen's approximation, whose relative error stays small far into the tail."""
    ks = np.flatnonzero(powers) + 1
    power = powers[ks - 1]
    spread = np.sqrt(power @ ks**2 / 3)
    tilt = np.geomspace(0.05 / spread, 2, 160)
    x = np.outer(tilt, ks)
    rest = -np.expm1(-2 * x)
    generating = (x + np.log(rest / (2 * x))) @ power
    mean = (2 / rest - 1) @ (power * ks)
    variance = -(4 * (1 - rest) / rest**2) @ (power * ks**2)
    root = np.sqrt(2 * (tilt * mean - generating))
    z = root + np.log(np.sinh(tilt) * np.sqrt(variance) / root) / root
    # S moves in steps of 2, so the tail starts at score − 1.
    return special.ndtr(-np.interp(score - 1, np.r_[0, mean], np.r_[0, z]))
