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


def upper_tail(score: np.ndarray, nulls: np.ndarray, null: np.ndarray) -> np.ndarray:
    """P(S ≥ score) for scores that are not negative, each under the row ``null`` of ``nulls``."""
    most, tail = pairs(nulls), np.empty(len(score))
    large = most > MOST_EXACT_PAIRS
    if large.any():
        rows = large[null]
        tail[rows] = _saddlepoint(score[rows], nulls[large], large.cumsum()[null[rows]] - 1)
    order, starts = np.argsort(null, kind="stable"), np.r_[0, np.bincount(null).cumsum()]
    for index in np.flatnonzero(~large):
        rows = order[starts[index] : starts[index + 1]]
        cumulative = _exact(tuple(nulls[index].tolist()))
        # Tied values can leave S between two values of the null; they get the mean of both.
        discordant = most[index] - score[rows].astype(int)
        tail[rows] = (cumulative[discordant // 2] + cumulative[(discordant + 1) // 2]) / 2
    return tail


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


def _saddlepoint(score: np.ndarray, nulls: np.ndarray, null: np.ndarray) -> np.ndarray:
    """Barndorff-Nielsen's approximation, whose relative error stays small far into the tail."""
    ks, powers, most = np.arange(1, nulls.shape[1] + 1)[:, None], nulls.astype(float), pairs(nulls)
    tilt = np.geomspace(0.05 / np.sqrt(np.max(powers @ ks**2) / 3), 2, 160)
    x = ks * tilt
    rest = -np.expm1(-2 * x)
    generating = powers @ (x + np.log(rest / (2 * x)))
    mean = powers @ (ks * (2 / rest - 1))
    variance = powers @ (-4 * ks**2 * (1 - rest) / rest**2)
    root = np.sqrt(np.maximum(2 * (tilt * mean - generating), 1e-12))
    # Near the centre the correction is nothing but rounding error.
    z = root + np.where(root > 0.03, np.log(np.sinh(tilt) * np.sqrt(variance) / root) / root, 0)

    # Each null's curve of z is laid over [0, 1], so that one interpolation serves them all.
    shares = np.pad(mean / most[:, None], [(0, 0), (1, 1)], constant_values=(0, 1))
    shares += 2 * np.arange(len(nulls))[:, None]
    z = np.column_stack([np.zeros(len(z)), z, z[:, -1]])
    wanted = np.maximum(score - 1, 0) / most[null] + 2 * null  # S moves in steps of 2
    return special.ndtr(-np.interp(wanted, shares.ravel(), z.ravel()))
