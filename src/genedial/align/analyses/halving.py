"""How much the path depends on which genes are used."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from genedial import circular
from genedial.align.courses.blocks import GeneBlocks
from genedial.align.courses.pair import Pair
from genedial.align.options import enough
from genedial.align.pairwise import Alignment
from genedial.align.timing.paths import Paths
from genedial.errors import InputError
from genedial.parallel import Rng
from genedial.result import Result
from genedial.stats.resampling import resample

_POINTS_PER_CELL = 4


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

    Parameters
    ----------
    alignment
        The result of `align` for two series.
    resamples
        How often the genes are halved.
    rng, jobs
        The seed, and how many threads; -1 is one per core.

    Returns
    -------
    Stability

    References
    ----------
    Aach and Church (2001), Bioinformatics 17:495, Table 4.

    Examples
    --------
    >>> a, b = (genedial.simulate(study=name).to_dataset() for name in "ab")
    >>> found = genedial.align(a, b, by="study", ends="cyclic")
    >>> len(genedial.align.stability(found, resamples=20).areas)
    20
    """
    pair = alignment.pair.filled().thinned()
    if len(pair.weights) < 4:
        raise InputError("This analysis splits the genes in two, so it needs four or more.")
    trials = partial(_areas, pair, GeneBlocks(pair, rng))
    return Stability(resample(trials, enough(resamples), rng=rng, jobs=jobs, label="Halving"))


def _areas(pair: Pair, blocks: GeneBlocks, rng: np.random.Generator, count: int) -> np.ndarray:
    half = rng.permuted(np.tile(np.arange(blocks.count) % 2.0, (count, 1)), axis=1)
    paths = Paths.of(blocks.warps(np.vstack([half, 1 - half])), None)
    laps = np.arange(-2, 3) if pair.options.loop else np.zeros(1)
    u = (pair.b.time + pair.options.period * laps[:, None]).ravel()
    x = np.interp(paths.t, pair.a.time, np.arange(len(pair.a)))
    y = np.interp(paths.u, u, np.arange(len(u)) + laps[0] * len(pair.b))
    # Along and across the grid's diagonal, a path is a function.
    cells = len(pair.a) + len(pair.b) - 2
    along = (np.arange(cells * _POINTS_PER_CELL) + 0.5) / _POINTS_PER_CELL
    apart = np.subtract(*np.split(Paths(x + y, y - x, paths.path, None).at(along), 2))
    if pair.options.loop:
        apart = circular.difference(apart, 0, len(pair.b))
    return np.abs(apart).mean(axis=1) * cells / 2
