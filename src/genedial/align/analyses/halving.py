"""How much the path depends on which genes are used."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from genedial.align.courses.pair import Pair, repeat
from genedial.align.pairwise import Alignment
from genedial.align.path.warping import Warp
from genedial.parallel import Rng
from genedial.result import Result

_POINTS_PER_CELL = 8


@dataclass(frozen=True, eq=False, repr=False)
class Stability(Result):
    """The area, in cells of the grid, between the paths of each pair of random halves."""

    figure = "alignment_analyses:areas"

    areas: np.ndarray
    notes: tuple[str, ...] = ()

    @property
    def table(self) -> pd.DataFrame:
        return pd.DataFrame({"area": self.areas})

    def describe(self) -> list[str]:
        area = f"{self.areas.mean():.3g} ± {self.areas.std(ddof=1):.2g}"
        return [f"The paths of random halves of the genes enclose {area} cells of the grid."]

    def summary(self) -> dict[str, Any]:
        """The areas' mean and SD."""
        return {"area_mean": float(self.areas.mean()), "area_sd": float(self.areas.std(ddof=1))}


def stability(
    alignment: Alignment, *, resamples: int = 250, rng: Rng = 0, jobs: int = -1
) -> Stability:
    """Align random halves of the genes apart, and measure the area between their paths.

    References
    ----------
    Aach and Church (2001), Bioinformatics 17:495, Table 4.
    """
    trial = partial(_trial, alignment.pair.thinned())
    return Stability(repeat(trial, resamples, rng, jobs, "Halving the genes"))


def _trial(pair: Pair, generator: np.random.Generator) -> float:
    first, second = (_turned(pair, half.warp()) for half in pair.random_halves(generator))
    cells = len(pair.a) + len(pair.b) - 2
    along = (np.arange(cells * _POINTS_PER_CELL) + 0.5) / _POINTS_PER_CELL
    apart = np.interp(along, *first) - np.interp(along, *second)
    if pair.options.ends == "cyclic":
        apart = (apart + len(pair.b) / 2) % len(pair.b) - len(pair.b) / 2
    return float(np.abs(apart).mean() * cells / 2)


def _turned(pair: Pair, path: Warp) -> tuple[np.ndarray, np.ndarray]:
    """The path along and across the grid's diagonal, where it is a function."""
    x = np.interp(path.time_a, pair.a.time, np.arange(len(pair.a)))
    laps = np.arange(-2, 3) if pair.options.ends == "cyclic" else np.zeros(1)
    u = (pair.b.time + pair.options.period * laps[:, None]).ravel()
    y = np.interp(path.time_b, u, np.arange(len(u)) + laps[0] * len(pair.b))
    return np.maximum.accumulate(x + y), y - x
