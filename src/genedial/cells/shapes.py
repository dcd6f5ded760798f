"""The ways in which a pool's cells may lie about their mean phase. Angles are in radians.

Most pools are one bunch, a wrapped normal. Without the other shapes, two groups of cells half a
day apart would be read as one strong bunch, at an hour between them.
"""

import numpy as np

from genedial.cycle.grid import GRID, STEPS

SPREADS = np.r_[0.125:4:0.25, 4.25:10:0.5] * (2 * np.pi / 24)  # circular SDs
_ORDERS = np.arange(STEPS // 2 + 1)
_OF_A_GROUP = 0.2  # the SD of each of two groups
_TURNS = 2 * np.pi * (GRID + np.arange(-3, 3)[:, None])


def _shapes() -> list[np.ndarray]:
    sd, place = SPREADS[:, None], np.arange(len(SPREADS))
    bunch, group = (np.exp(-((width * _ORDERS) ** 2) / 2) for width in (sd, _OF_A_GROUP))
    left = np.minimum(bunch[:, 1:2] / group[1], 1)  # the resultant of the two groups' centres
    apart = (place % 2 == 0) & (SPREADS > 2 * _OF_A_GROUP)
    families = [  # moments, which spreads, the prior, and whether it is two groups
        (bunch, place >= 0, 1, False),
        (group * np.cos(np.arccos(left) * _ORDERS), apart, 2 / 3, True),  # equal
        (group * np.where(_ORDERS % 2, left, 1), apart, 1 / 3, True),  # opposed
    ]
    prior = np.gradient(SPREADS) / (1 + SPREADS / 0.5)
    parts = [
        (place[used], chance * prior[used] / prior[used].sum(), used[used] & split, moments[used])
        for moments, used, chance, split in families
    ]
    return list(map(np.concatenate, zip(*parts, strict=True)))


# For each shape: its place in SPREADS; its chance among the bunches, or among the shapes of two
# groups, and which it is; and the mean cosines of 0, 1, 2, … times a cell's angle from the mean.
SPREAD_OF, CHANCE, SPLIT, MOMENTS = _shapes()


def mixed(centres: np.ndarray, chances: np.ndarray) -> np.ndarray:
    """Probabilities on the grid, from the chances of these centres × the shapes."""
    turned = chances @ MOMENTS * np.exp(-1j * centres[:, None] * _ORDERS)
    return np.fft.irfft(turned.sum(axis=0)).clip(0)


def wrapped_normal(sd: np.ndarray) -> np.ndarray:
    """For each SD, probabilities on the grid about phase 0."""
    density = np.exp(-np.minimum(_TURNS**2 / (2 * sd[:, None, None] ** 2), 50))
    return density.sum(axis=1) / density.sum(axis=(1, 2))[:, None]
