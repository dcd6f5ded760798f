"""The paper's causality search: genes that follow another gene's course with a delay."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from genedial import parallel
from genedial.align.courses.selection import choose_genes, positions
from genedial.align.courses.series import Series, gather, standardised
from genedial.align.options import LEVEL, AlignOptions
from genedial.compiled import kernel
from genedial.data import Data
from genedial.errors import InputError, listing
from genedial.result import Result

MOST_PAIRS = 1_000_000_000
_FEWEST_TIMES, _MOST_TIMES = 8, 60
_CHANGE = 0.5  # what a change of the delay by one step costs, in squared SDs
_MARGIN = 0.5  # a delayed match must cost under this share of the simultaneous one
_BINS, _PER_UNIT = 8192, 4096  # of the cost; the last bin is for pairs with no delayed match
_LEADERS, _LANES = 128, 256  # leaders per task, and followers held in the cache at once
_NULL_PAIRS, _ROUNDS = 16_000_000, (4, 200)


@dataclass(frozen=True, eq=False, repr=False)
class Delays(Result):
    """The best pairs of genes, with how many were tested and how many have q ≤ 0.05."""

    figure = "alignment_analyses:delayed_pair"
    page = "align:page"

    series: Series
    table: pd.DataFrame
    pairs: int
    discoveries: int
    time_unit: str
    notes: tuple[str, ...]

    @property
    def sentence(self) -> str:
        return (
            f"In {self.series.name}, one gene follows another with a delay in "
            f"{self.discoveries:,} of {self.pairs:,} pairs, at a false-discovery rate of 5%."
        )

    def describe(self) -> list[str]:
        return [self.sentence]

    def summary(self) -> dict[str, Any]:
        """The counts, and the answer in words."""
        return {"pairs": self.pairs, "discoveries": self.discoveries, "sentence": self.sentence}


def find_delays(
    data: Data,
    *,
    samples: pd.DataFrame | None = None,
    series: Sequence[str] | str | None = None,
    leaders: Sequence[str] | None = None,
    max_delay: float | None = None,
    top: int = 1000,
    rng: parallel.Rng = 0,
    jobs: int = -1,
    **options: Any,
) -> Delays:
    """Warp every gene against every other in one series, with the second always behind.

    Parameters
    ----------
    leaders
        The genes that may lead, such as transcription factors; by default all.
    max_delay
        In the sheet's unit; by default a quarter of the series.
    top
        How many of the best pairs to list. The q-values count all pairs.
    **options
        The fields of `AlignOptions` that choose samples and genes.

    References
    ----------
    Proposed by Aach and Church (2001), Bioinformatics 17:495.
    """
    settings = AlignOptions(**options)
    course = _even_series(gather([data], samples, series, settings), settings)
    span = np.ptp(course.time)
    lags = int((span / 4 if max_delay is None else np.nan_to_num(max_delay)) / course.step + 1e-9)
    if not 1 <= lags <= len(course) // 2:
        raise InputError(f"The longest delay must be from {course.step:.4g} to {span / 2:.4g}.")
    z = standardised(course.values)
    first = np.arange(z.shape[1]) if leaders is None else positions(leaders, course.genes)
    pairs = len(first) * (z.shape[1] - 1)
    if not 0 < pairs <= MOST_PAIRS or top < 1:
        raise InputError(
            f"The search takes 1 to {MOST_PAIRS:,} pairs of genes that vary, and lists 1 or more; "
            f"here there are {pairs:,}. `leaders=` and `variance_filter=` change that."
        )
    rounds = int(np.clip(_NULL_PAIRS / pairs, *_ROUNDS))
    versions = [z.astype(np.float32), *_surrogates(z, rounds, np.random.default_rng(rng))]
    blocks = np.split(first, range(_LEADERS, len(first), _LEADERS))
    task = partial(_search, np.stack(versions), lags, top)
    seen, null, best = zip(*parallel.run(task, blocks, jobs=jobs, label="Warping"), strict=True)
    p, q = _p_and_q(np.sum(seen, axis=0), np.sum(null, axis=0))
    found = np.hstack(best)
    leader, follower, cost = found[:, np.lexsort(found)[:top]]
    table = pd.DataFrame(
        {
            "leader": course.genes[leader],
            "follower": course.genes[follower],
            "delay": _steady_lag(z[:, leader], z[:, follower], lags) * course.step,
            "distance": np.sqrt((cost + 0.5) / _PER_UNIT),
            "p_value": p[cost],
            "q_value": q[cost],
        }
    )
    discoveries = int(np.sum(seen, axis=0)[q <= LEVEL].sum())
    notes = [*course.notes, "A delay makes a gene a candidate regulator; it does not show a cause."]
    if discoveries > top:
        notes.append(f"Only the best {top:,} pairs are listed; `top=` lists more.")
    return Delays(course, table, pairs, discoveries, settings.time_unit, tuple(notes))


def _even_series(courses: list[Series], options: AlignOptions) -> Series:
    """The one series at even times, on the genes that vary and are mostly measured."""
    if len(courses) != 1:
        names = listing(course.name for course in courses)
        raise InputError(f"The delay search is within one series; name it with `series=`: {names}.")
    course = choose_genes(courses, options)[0][0].thinned(_MOST_TIMES)
    if len(course) < _FEWEST_TIMES:
        raise InputError(
            f"The delay search needs {_FEWEST_TIMES} times; {course.name} has {len(course)}."
        )
    usable = (np.isnan(course.values).mean(axis=0) <= 0.25) & (np.nanstd(course.values, 0) > 1e-12)
    notes = course.notes
    if not usable.all():
        notes += (f"{(~usable).sum():,} genes are flat or over a quarter missing, and left out.",)
    course = course.with_genes(np.flatnonzero(usable))
    count = int(np.clip(round(np.ptp(course.time) / course.step) + 1, _FEWEST_TIMES, _MOST_TIMES))
    time = np.linspace(course.time[0], course.time[-1], count)
    return Series(course.name, time, course.at(time), course.genes, notes)


def _surrogates(z: np.ndarray, rounds: int, generator: np.random.Generator) -> list[np.ndarray]:
    """Unrelated genes as smooth as the real ones: each principal component takes a random sign."""
    shapes = np.linalg.eigh(z @ z.T)[1]
    loadings = shapes.T @ z
    signs = (generator.choice([-1.0, 1.0], z.shape) for _ in range(rounds))
    return [(shapes @ (loadings * sign)).astype(np.float32) for sign in signs]


def _search(
    versions: np.ndarray, lags: int, top: int, leaders: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For some leaders: counts of the real and the null costs, and the best real pairs."""
    x = np.ascontiguousarray(versions[0][:, leaders].T)
    costs = np.empty((len(leaders), versions.shape[2]), np.uint16)
    seen, null = np.zeros((2, _BINS), np.int64)
    for surrogate in versions[1:]:
        delay_costs(x, surrogate, leaders, lags, costs, null)
    delay_costs(x, versions[0], leaders, lags, costs, seen)
    worst = min(int(np.searchsorted(seen.cumsum(), top)), _BINS - 2)
    rows, followers = np.nonzero(costs <= worst)
    return seen, null, np.array([leaders[rows], followers, costs[rows, followers]])


def _p_and_q(seen: np.ndarray, null: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each bin of cost, its p-value and its Benjamini–Hochberg q-value."""
    p = (1 + null.cumsum()) / (1 + null.sum())
    return p, np.minimum.accumulate((p * seen.sum() / np.maximum(seen.cumsum(), 1))[::-1])[::-1]


def _steady_lag(x: np.ndarray, y: np.ndarray, lags: int) -> np.ndarray:
    """The constant delay, in steps, that fits each pair of columns best."""
    times = len(x) - lags
    misfits = [((x[:times] - y[k : k + times]) ** 2).sum(axis=0) for k in range(1, lags + 1)]
    return 1 + np.argmin(misfits, axis=0)


@kernel(fastmath={"nnan", "nsz", "contract"})
def delay_costs(
    x: np.ndarray, y: np.ndarray, own: np.ndarray, lags: int, costs: np.ndarray, counts: np.ndarray
) -> None:
    """Bin the mean cost of each leader (rows of ``x``) against each follower (columns of ``y``).

    The state is the delay, of 1 to ``lags`` steps, which may change by one at each time. The
    inner loops run over followers, so they vectorise. ``own`` is each leader's own column.
    """
    times, change = len(y) - lags, np.float32(_CHANGE)
    before = np.full((lags + 2, _LANES), 1e30, np.float32)  # the outer rows are walls
    after, together = before.copy(), np.empty(_LANES, np.float32)
    for start in range(0, y.shape[1], _LANES):
        width = min(_LANES, y.shape[1] - start)
        block = y[:, start : start + width].copy()
        for leader in range(len(x)):
            before[1:-1], together[:] = 0, 0
            for i in range(times):
                value = x[leader, i]
                for k in range(width):
                    together[k] += (value - block[i, k]) * (value - block[i, k])
                for lag in range(1, lags + 1):
                    less, same, more = before[lag - 1], before[lag], before[lag + 1]
                    out, later = after[lag], block[i + lag]
                    for k in range(width):
                        moved = (less[k] if less[k] < more[k] else more[k]) + change
                        miss = value - later[k]
                        out[k] = (same[k] if same[k] < moved else moved) + miss * miss
                before, after = after, before
            best = before[1]
            for lag in range(2, lags + 1):
                for k in range(width):
                    best[k] = best[k] if best[k] < before[lag, k] else before[lag, k]
            row, scale = costs[leader, start:], np.float32(_PER_UNIT / times)
            for k in range(width):
                cost = min(np.int32(best[k] * scale), _BINS - 1)
                row[k] = cost if best[k] < np.float32(_MARGIN) * together[k] else _BINS - 1
            for k in range(width):
                if start + k == own[leader]:
                    row[k] = _BINS - 1
                else:
                    counts[row[k]] += 1
