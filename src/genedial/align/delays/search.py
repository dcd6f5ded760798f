"""The paper's causality search: genes that follow another gene's course with a delay."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from scipy.ndimage import median_filter

from genedial import parallel
from genedial.align.courses.gathering import gather
from genedial.align.courses.selection import choose_genes, positions
from genedial.align.courses.series import Series
from genedial.align.delays.evidence import Hypothesis, delay_evidence, hypotheses
from genedial.align.options import LEVEL, AlignSettings
from genedial.data import Data
from genedial.errors import InputError, listing
from genedial.result import Result

MOST_PAIRS = 1_000_000_000
_FEWEST_TIMES, _MOST_TIMES = 8, 60
_BINS, _PER_UNIT, _LEAST = 8192, 64, -32  # of the evidence
_LEADERS, _FOLLOWERS, _PER_TASK = 24, 512, 2048  # held in the cache at once; followers in a task
_SPIKE = 7.5  # median absolute deviations, or five SDs
_NULL_PAIRS, _ROUNDS = 12_000_000, (3, 120)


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

    def describe(self) -> list[str]:
        return [
            f"In {self.series.name}, one gene follows another with a delay in "
            f"{self.discoveries:,} of {self.pairs:,} pairs, at a false-discovery rate of 5%."
        ]

    def summary(self) -> dict[str, Any]:
        """The counts, and the answer in words."""
        return {
            "pairs": self.pairs,
            "discoveries": self.discoveries,
            "sentence": self.describe()[0],
        }


def find_delays(
    data: Data,
    *,
    series: Sequence[str] | str | None = None,
    leaders: Sequence[str] | None = None,
    max_delay: float | None = None,
    top: int = 1000,
    rng: parallel.Rng = 0,
    jobs: int = -1,
    **options: Any,
) -> Delays:
    """In one series, find the genes that follow another gene's course with a delay.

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
    data, series, rng, jobs
        As for `align`, with one series.

    Returns
    -------
    Delays
        Its table is best first: ``leader follower delay distance p_value q_value``. ``distance``
        is the root mean square difference at that delay, in SDs.

    References
    ----------
    Proposed by Aach and Church (2001), Bioinformatics 17:495.

    Examples
    --------
    >>> data = genedial.simulate(subjects=1, times=range(0, 48, 2), genes=50).to_dataset()
    >>> len(genedial.align.find_delays(data, leaders=["Dbp"], top=3).table)
    3
    """
    courses, settings = gather([data], series=series, **options)
    course = _even_series(courses, settings)
    span = np.ptp(course.time)
    lags = int((span / 4 if max_delay is None else np.nan_to_num(max_delay)) / course.step + 1e-9)
    if not 1 <= lags <= len(course) // 2:
        raise InputError(f"The longest delay must be from {course.step:.4g} to {span / 2:.4g}.")
    z = course.standardised().values
    first = np.arange(z.shape[1]) if leaders is None else positions(leaders, course.genes)
    pairs = len(first) * (z.shape[1] - 1)
    if not 0 < pairs <= MOST_PAIRS or top < 1:
        raise InputError(
            f"The search takes 1 to {MOST_PAIRS:,} pairs of genes that vary, and lists 1 or more; "
            f"here there are {pairs:,}. `leaders=` and `variance_filter=` change that."
        )
    rounds = int(np.clip(_NULL_PAIRS / pairs, *_ROUNDS))
    z = z.astype(np.float32)
    tried = hypotheses(z, lags)
    leading = np.array([each.factor(z[:, first], leads=True).T for each in tried])
    columns = np.arange((1 + rounds) * z.shape[1])  # the real genes, then the rounds of null genes
    blocks = np.split(columns, range(_PER_TASK, len(columns), _PER_TASK))
    task = partial(_search, z, tried, leading, first, top)
    seeded = list(zip(blocks, parallel.seeds(rng, len(blocks)), strict=True))
    parts = parallel.run(task, seeded, jobs=jobs, label="Searching")
    seen, null = np.sum([counts for counts, _ in parts], axis=0)
    p, q = _p_and_q(seen, null)
    found = np.hstack([best for _, best in parts])
    found = found[:, np.lexsort(found)[:top]]
    (leader, follower), rank = found[:2].astype(int), _bin(-found[2])
    delay, distance = _steady_lag(z[:, leader], z[:, follower], lags)
    table = pd.DataFrame(
        {
            "leader": course.genes[leader],
            "follower": course.genes[follower],
            "delay": delay * course.step,
            "distance": distance,
            "p_value": p[rank],
            "q_value": q[rank],
        }
    )
    discoveries = int(seen[q <= LEVEL].sum())
    notes = [*course.notes, "A delay makes a gene a candidate regulator; it does not show a cause."]
    if discoveries > top:
        notes.append(f"Only the best {top:,} pairs are listed; `top=` lists more.")
    return Delays(course, table, pairs, discoveries, settings.time_unit, tuple(notes))


def _even_series(courses: list[Series], options: AlignSettings) -> Series:
    """The one series at even times, on the genes that vary and are mostly measured."""
    if len(courses) != 1:
        names = listing(course.name for course in courses)
        raise InputError(f"The delay search is within one series; name it with `series=`: {names}.")
    course = choose_genes(courses, options)[0][0].thinned(_MOST_TIMES)
    if len(course) < _FEWEST_TIMES:
        raise InputError(
            f"The delay search needs {_FEWEST_TIMES} times; {course.name} has {len(course)}."
        )
    values, notes = course.filled().values, course.notes
    # Any two genes with one odd sample each would pass for a leader and its follower.
    local = median_filter(values, (3, 1), mode="nearest")
    usual = np.median(np.abs(values - np.median(values, axis=0)), axis=0)
    spikes = np.abs(values - local) > _SPIKE * usual
    if count := spikes.any(axis=0).sum():
        notes += (f"Spikes of a single time were flattened in {count:,} of the genes.",)
    values = np.where(spikes, local, values)
    usable = (np.isnan(course.values).mean(axis=0) <= 0.25) & (values.std(axis=0) > 1e-12)
    if not usable.all():
        notes += (f"{(~usable).sum():,} genes are flat or over a quarter missing, and left out.",)
    course = replace(course, values=values).with_genes(np.flatnonzero(usable))
    count = int(np.clip(round(np.ptp(course.time) / course.step) + 1, _FEWEST_TIMES, _MOST_TIMES))
    time = np.linspace(course.time[0], course.time[-1], count)
    return replace(course.with_course(time, course.at(time)), notes=notes)


def _search(
    z: np.ndarray,
    tried: list[Hypothesis],
    leading: np.ndarray,
    leaders: np.ndarray,
    top: int,
    block: tuple[np.ndarray, int],
) -> tuple[np.ndarray, np.ndarray]:
    """For some followers: the real and the null pairs in each bin, and the best real pairs."""
    counts, best = np.zeros((2, _BINS), np.int64), [np.zeros((3, 0))]
    version, genes = np.divmod(block[0], z.shape[1])
    for is_null in np.unique(version > 0).tolist():
        own = genes[(version > 0) == is_null]
        courses = _surrogates(z, own, np.random.default_rng(block[1])) if is_null else z[:, own]
        counts[int(is_null), -1] -= np.isin(own, leaders).sum()  # a gene with itself is no pair
        following, least = np.array([each.factor(courses, leads=False) for each in tried]), -np.inf
        for i, j in product(range(0, len(own), _FOLLOWERS), range(0, len(leaders), _LEADERS)):
            rows, columns = leaders[j : j + _LEADERS], own[i : i + _FOLLOWERS]
            evidence = delay_evidence(
                leading[:, j : j + _LEADERS] @ following[..., i : i + _FOLLOWERS]
            )
            evidence[rows[:, None] == columns] = -np.inf
            counts[int(is_null)] += np.bincount(_bin(evidence).ravel(), minlength=_BINS)
            if not is_null:
                x, y = np.nonzero(evidence > least)
                best.append(np.array([rows[x], columns[y], -evidence[x, y]]))
                if sum(each.shape[1] for each in best) > 2 * top:
                    kept = np.hstack(best)
                    best = [kept[:, np.argpartition(kept[2], top)[:top]]]
                    least = -best[0][2].max()
    return counts, np.hstack(best)


def _surrogates(z: np.ndarray, genes: np.ndarray, generator: np.random.Generator) -> np.ndarray:
    """Unrelated genes as smooth as these: each principal component takes a random sign."""
    shapes = np.linalg.eigh(z @ z.T)[1]
    signs = generator.choice(np.array([-1, 1], z.dtype), (len(z), len(genes)))
    return shapes @ (shapes.T @ z[:, genes] * signs)


def _bin(evidence: np.ndarray) -> np.ndarray:
    """The strongest evidence is in bin 0."""
    scaled = _BINS + _LEAST * _PER_UNIT - evidence.astype(np.float32, copy=False) * _PER_UNIT
    return np.clip(scaled, 0, _BINS - 1).astype(np.intp)


def _p_and_q(seen: np.ndarray, null: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each bin, its p-value and its Benjamini–Hochberg q-value."""
    p = (1 + null.cumsum()) / (1 + null.sum())
    return p, np.minimum.accumulate((p * seen.sum() / np.maximum(seen.cumsum(), 1))[::-1])[::-1]


def _steady_lag(x: np.ndarray, y: np.ndarray, lags: int) -> tuple[np.ndarray, np.ndarray]:
    """The steady delay, in steps, that fits each pair of columns best, and its misfit."""
    misfits = np.array([(x[:-k] - y[k:]).std(axis=0) for k in range(1, lags + 1)], float)
    return 1 + misfits.argmin(axis=0), misfits.min(axis=0)
