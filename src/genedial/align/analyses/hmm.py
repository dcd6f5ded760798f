"""A hidden Markov alignment: the probability of each match."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri

from genedial.align.courses.pair import Pair
from genedial.align.pairwise import Alignment
from genedial.align.path.distances import squared_distances
from genedial.align.path.grid import default_price
from genedial.align.timing.interruptions import own_times, pieces
from genedial.align.timing.levels import on_one_level
from genedial.align.timing.scatter import RESOLUTION, Scatter, scatter
from genedial.errors import InputError
from genedial.parallel import Rng
from genedial.result import Result

_SPLITS = 4
_TEMPERATURES = 2.0 ** np.arange(0, 12)  # as multiples of the one for independent genes
# The log chance of a move in one series. With its square for a move in both, the three sum to 1.
_MOVE = np.log(np.sqrt(2) - 1)
_NEVER = -1e300


@dataclass(frozen=True, eq=False, repr=False)
class MatchProbabilities(Result):
    """``probability[i, j]`` that time i of a matches time j of b.

    A row sums to 1, less the chance that its time lies before or after all of b.
    """

    figure = "alignment_analyses:probabilities"

    pair: Pair
    time_a: np.ndarray
    time_b: np.ndarray
    probability: np.ndarray
    notes: tuple[str, ...]

    def describe(self) -> list[str]:
        sure, a = (self.probability.max(axis=1) >= 0.9).sum(), self.pair.a
        return [f"{sure} of {len(a)} times of {a.name} have one match at 90% or more."]

    @property
    def table(self) -> pd.DataFrame:
        """One row per cell of the grid: ``time_a time_b probability``."""
        cells = pd.MultiIndex.from_product([self.time_a, self.time_b], names=["time_a", "time_b"])
        return cells.to_frame(index=False).assign(probability=self.probability.ravel())

    def summary(self) -> dict[str, Any]:
        """The mean probability of each time's best match."""
        return {"best_match_probability": float(self.probability.max(axis=1).mean())}


def match_probabilities(alignment: Alignment, *, rng: Rng = 0) -> MatchProbabilities:
    """The posterior of a pair hidden Markov model over all the paths of simple warping.

    A path's log-likelihood falls with its score. It is tempered until the posterior from half of
    the genes best predicts the matches of the other half. Both halves share a sample's noise, so
    the posterior is then widened to the scatter of whole samples.

    Parameters
    ----------
    alignment
        The result of `align` for two series.
    rng
        The seed of the halves.

    Returns
    -------
    MatchProbabilities

    References
    ----------
    Proposed by Aach and Church (2001), Bioinformatics 17:495.

    Examples
    --------
    >>> a, b = (genedial.simulate(study=name).to_dataset() for name in "ab")
    >>> found = genedial.align(a, b, by="study", ends="cyclic")
    >>> genedial.align.match_probabilities(found).probability.argmax(axis=1).tolist()
    [0, 1, 2, 3, 4, 5]
    """
    pair, generator = alignment.pair.filled().thinned().for_timing(), np.random.default_rng(rng)
    if len(alignment.pair.weights) < 4:
        raise InputError("This analysis splits the genes in two, so it needs four or more.")
    pair, _ = on_one_level(pair)
    path = pair.warp()
    shift = float(np.median(path.time_b - path.time_a))
    fits = np.zeros(len(_TEMPERATURES))
    for _ in range(_SPLITS):
        half = generator.permutation(len(pair.weights)) % 2
        matches = _matches(pair, half, shift, _TEMPERATURES[:1])
        foretold = _matches(pair, 1 - half, shift, _TEMPERATURES)
        fits += (matches * np.log(foretold + 1e-9)).sum(axis=(1, 2))
    temperature = _TEMPERATURES[[fits.argmax()]]
    mapped = own_times(pair, path)
    piece = pieces(pair, pair.a.time, mapped, alignment.map.gaps + alignment.map.stalls)
    noise = scatter(pair, mapped, piece, False)
    matches = _matches(pair, np.ones(len(half)), shift, temperature)[0]
    probability = _widened(pair, matches, mapped, noise)
    objection = "The probabilities assume that the series correspond, which was not shown."
    notes = () if alignment.status == "ok" else (objection,)
    return MatchProbabilities(pair, pair.a.time, pair.b.time, probability, notes)


def _widened(pair: Pair, probability: np.ndarray, mapped: np.ndarray, noise: Scatter) -> np.ndarray:
    """Each row, blurred along b by the noise that genes share, or by what it lacks of all noise.

    A match that the map places near the middle between two samples is the less sure for it.
    """
    u, since = pair.b.time, pair.options.since
    apart, steps = since(u, u[:, None]), np.diff(u)
    before, after = np.append(steps[0], steps) / 2, np.append(steps, steps[-1]) / 2
    variance = (probability @ np.minimum(apart**2, pair.b.step**2) * probability).sum(axis=1) / 2
    shared = (noise.errors**2).sum(axis=0) / ndtri(0.975) ** 2 + (RESOLUTION * pair.b.step) ** 2
    blur = np.sqrt(np.maximum(noise.spread**2 - variance, shared))[:, None, None]
    within = np.nan_to_num(since(mapped[:, None], u)).clip(-0.9 * before, 0.9 * after)[..., None]
    moves = ndtr((apart + after - within) / blur) - ndtr((apart - before - within) / blur)
    moves /= moves.sum(axis=2, keepdims=True) + 1e-12
    return np.einsum("ij,ijk->ik", probability, moves)


def _matches(pair: Pair, genes: np.ndarray, shift: float, temperatures: np.ndarray) -> np.ndarray:
    """Temperatures × times of a × times of b. A time that a path matches twice is shared out."""
    rules, t, u = pair.options, pair.a.time, pair.b.time
    squared = squared_distances(pair.a.values, pair.b.values, pair.weights * genes)
    price, distance = rules.gap_cost or default_price(squared), np.sqrt(squared)
    # Gaussian noise on independent genes, as large as the closest matches show it to be.
    noise = max(np.median(distance.min(axis=1)), 1e-3 * distance.mean(), 1e-100)
    rates = max(genes.sum(), 1) / noise / (pair.a.step + pair.b.step) * 2 / temperatures
    n, m = distance.shape
    columns = np.arange(m)
    if rules.ends == "cyclic":  # three laps, so that the middle one does not feel the ends
        start = np.abs(rules.since(u, t[0] + shift)).argmin()
        laps, columns = np.divmod(start + np.arange(3 * m), m)
        laps -= round((u[start] - t[0] - shift) / rules.period)
        t, u = (t + rules.period * np.arange(3)[:, None]).ravel(), u[columns] + rules.period * laps
        distance = np.tile(distance, (3, 1))[:, columns]
    if rules.gaps:
        distance = np.minimum(distance, price)
    if rules.max_shift:
        beyond = np.abs(u - t[:, None]) > rules.max_shift * (1 + 1e-9)
        distance[beyond] = 100 * distance.max()
    visits = _visits(distance, t, u, rules.ends, price, rates)
    if rules.ends == "cyclic":
        visits = visits[:, n : 2 * n] @ (columns[:, None] == np.arange(m))
    return visits / np.maximum(visits.sum(axis=2, keepdims=True), 1)


def _visits(
    distance: np.ndarray, t: np.ndarray, u: np.ndarray, ends: str, price: float, rates: np.ndarray
) -> np.ndarray:
    """For each rate, the chance that the path passes through each point of the grid.

    A series that waits at its first or last sample for the other matches only where they part.
    """
    free = np.full(distance.shape, ends == "local")
    free[0], free[:, 0] = (ends in ("open", "local"),) * 2
    free[0, 0] = True

    def starts(t: np.ndarray, u: np.ndarray) -> np.ndarray:
        left_out = (t[:, None] - t[0] + u - u[0]) / 2
        return np.where(free, -np.multiply.outer(rates, price * left_out), _NEVER)

    back = -t[::-1], -u[::-1]
    forward = _forward(distance, t, u, starts(t, u), rates)
    backward = _forward(distance[::-1, ::-1], *back, starts(*back), rates)[:, ::-1, ::-1]
    total = np.logaddexp.reduce(forward + starts(*back)[:, ::-1, ::-1], axis=(1, 2), keepdims=True)
    visits = np.exp(forward + backward - total)
    if ends == "cyclic":
        return visits
    for turn, time in (((0, 1, 2), u), ((0, 2, 1), t)):
        before, after, chance = (x.transpose(turn) for x in (forward, backward, visits))
        d = distance[None].transpose(turn)[0]
        for edge, left in ((0, np.s_[:-1]), (-1, np.s_[1:])):
            cost = np.outer(rates, np.diff(time) * (d[edge, 1:] + d[edge, :-1]) / 4)
            waits = before[:, edge, :-1] + _MOVE - cost + after[:, edge, 1:] - total[:, 0]
            chance[:, edge, left] -= np.exp(waits)
    return np.maximum(visits, 0)


def _forward(
    distance: np.ndarray, t: np.ndarray, u: np.ndarray, starts: np.ndarray, rates: np.ndarray
) -> np.ndarray:
    """The log weight of all paths to each point: `simple_path` with sums in place of minima."""
    logs, rate, du = starts.copy(), rates[:, None] / 4, np.diff(u)
    for i, d in enumerate(distance):
        row = logs[:, i]
        if i:
            above, before, dt = logs[:, i - 1], distance[i - 1], t[i] - t[i - 1]
            both = above[:, :-1] + 2 * _MOVE - rate * (dt + du) * (before[:-1] + d[1:])
            row[:, 1:] = np.logaddexp(row[:, 1:], both)
            row[:] = np.logaddexp(row, above + _MOVE - rate * dt * (before + d))
        along = np.cumsum(_MOVE - rate * np.append(0, du * (d[:-1] + d[1:])), axis=1)
        row[:] = np.logaddexp.accumulate(row - along, axis=1) + along
    return logs
