"""A hidden Markov alignment: the probability of each match."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from genedial.align.distances import squared_distances
from genedial.align.pair import Pair
from genedial.align.pairwise import Alignment
from genedial.align.warping import Warp
from genedial.parallel import Rng

_SPLITS = 8
_TEMPERATURES = 2.0 ** np.arange(0, 14)  # as multiples of the one for independent genes
_WORST_LOG_LIKELIHOOD = -60.0  # so that one wild sample cannot rule a path out


@dataclass(frozen=True, eq=False)
class MatchProbabilities:
    """``probability[i, j]`` that time i of a matches time j of b. Each row sums to 1."""

    time_a: np.ndarray
    time_b: np.ndarray
    probability: np.ndarray
    temperature: float
    notes: tuple[str, ...]

    def to_frame(self) -> pd.DataFrame:
        """One row per cell of the grid: ``time_a time_b probability``."""
        a, b = np.meshgrid(self.time_a, self.time_b, indexing="ij")
        return pd.DataFrame(
            {"time_a": a.ravel(), "time_b": b.ravel(), "probability": self.probability.ravel()}
        )

    def summary(self) -> dict[str, Any]:
        """The mean probability of each time's best match."""
        return {"best_match_probability": float(self.probability.max(axis=1).mean())}


def match_probabilities(alignment: Alignment, *, rng: Rng = 0) -> MatchProbabilities:
    """The posterior of a hidden Markov model whose state, at each time of a, is a time of b.

    The state starts near the path's start and never goes back. A sample is emitted with Gaussian
    noise about its state's values. The likelihood is tempered until the posterior from half of
    the genes best predicts the matches of the other half.

    References
    ----------
    Proposed by Aach and Church (2001), Bioinformatics 17:495.
    """
    pair = alignment.pair.thinned(100)
    stretch = alignment.map.stretch.value
    if np.isnan(stretch):
        stretch = np.ptp(pair.b.time) / np.ptp(pair.a.time)
    posterior = partial(_posterior, _start(pair, alignment.path), _transitions(pair, stretch))
    generator = np.random.default_rng(rng)
    fits, rows = np.zeros(len(_TEMPERATURES)), np.arange(len(pair.a))
    for _ in range(_SPLITS):
        taught, held_out = map(_log_likelihoods, pair.random_halves(generator))
        matches = posterior(held_out).argmax(axis=1)
        for k, temperature in enumerate(_TEMPERATURES):
            fits[k] += np.log(posterior(taught / temperature)[rows, matches] + 1e-9).sum()
    temperature = float(_TEMPERATURES[fits.argmax()])
    probability = posterior(_log_likelihoods(pair) / temperature)
    sure = (probability.max(axis=1) >= 0.9).sum()
    notes = [f"{sure} of {len(pair.a)} times of {pair.a.name} have one match at 90% or more."]
    if alignment.status != "ok":
        notes.append("The probabilities assume that the series correspond, which was not shown.")
    return MatchProbabilities(pair.a.time, pair.b.time, probability, temperature, tuple(notes))


def _log_likelihoods(pair: Pair) -> np.ndarray:
    squared = squared_distances(pair.a.values, pair.b.values, pair.weights)
    nearest = squared.min(axis=1, keepdims=True)
    variance = max(np.median(nearest), 1e-9 * squared.mean(), 1e-300) / len(pair.weights)
    result = (nearest - squared) / (2 * variance)
    if pair.options.max_shift and pair.options.ends != "cyclic":
        result[np.abs(pair.b.time - pair.a.time[:, None]) > pair.options.max_shift] = -np.inf
    return result


def _start(pair: Pair, path: Warp) -> np.ndarray:
    """The prior of the first state, which keeps a rhythm from slipping by a whole cycle."""
    if pair.options.ends == "cyclic":
        return np.ones(len(pair.b))
    return np.exp(-np.abs(pair.b.time - path.time_b[0]) / (np.ptp(pair.b.time) / 20))


def _transitions(pair: Pair, stretch: float) -> np.ndarray:
    """For each step of a, the chance of each advance in b: highest at the overall pace."""
    advance = pair.b.time - pair.b.time[:, None]
    if pair.options.ends == "cyclic":
        advance %= pair.options.period
    expected = stretch * np.diff(pair.a.time)[:, None, None]
    surprise = np.abs(advance - expected) / np.maximum(expected, pair.b.step)
    chance = np.exp(np.maximum(-surprise, _WORST_LOG_LIKELIHOOD)) * (advance >= 0)
    return chance / chance.sum(axis=2, keepdims=True)


def _posterior(start: np.ndarray, moves: np.ndarray, log_likelihoods: np.ndarray) -> np.ndarray:
    """The forward–backward algorithm, rescaled at each step."""
    emitted = np.exp(np.maximum(log_likelihoods, _WORST_LOG_LIKELIHOOD))
    forward, backward = emitted.copy(), np.ones_like(emitted)
    forward[0] *= start
    for i, move in enumerate(moves):
        forward[i + 1] *= forward[i] @ move / forward[i].sum()
    for i in reversed(range(len(moves))):
        backward[i] = moves[i] @ (emitted[i + 1] * backward[i + 1])
        backward[i] /= backward[i].max()
    joint = forward * backward + 1e-300
    return joint / joint.sum(axis=1, keepdims=True)
