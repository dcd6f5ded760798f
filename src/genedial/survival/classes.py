"""Classes of the score: cut-offs that are given or searched for, and the tests between them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import combinations

import numpy as np

from genedial import parallel
from genedial.errors import InputError
from genedial.stats.resampling import p_value, resample
from genedial.survival.cohort import Patients
from genedial.survival.curves import kaplan_meier, log_rank

SMALLEST_SHARE = 0.1  # of the patients, on either side of a searched cut-off
_CACHED = 2**15  # values that are shuffled at once


@dataclass(frozen=True, eq=False)
class Classes:
    """A split of the patients by score. A score equal to a cut-off is in the lower class.

    Attributes
    ----------
    codes
        Each patient's class, as a place in ``names``.
    corrected_p_value
        If the last cut-off was searched for, the p-value of the first class against the second,
        corrected for that search.
    """

    names: tuple[str, ...]
    cutoffs: tuple[float, ...]
    codes: np.ndarray
    corrected_p_value: float | None = None

    @property
    def labels(self) -> list[str]:
        """The names with their ranges."""
        edges = [f"{cutoff:.4g}" for cutoff in self.cutoffs]
        if not edges:
            return list(self.names)
        ranges = [f"≤ {edges[0]}", *[" to ".join(edges)] * (len(edges) - 1), f"> {edges[-1]}"]
        return [f"{name} ({span})" for name, span in zip(self.names, ranges, strict=True)]


def classify(
    cohort: Patients, cutoff: Sequence[object], *, permutations: int, rng: parallel.Rng, jobs: int
) -> Classes:
    """Split at one or two cut-offs into good, poor and worst; with none, at the median."""
    score, corrected = cohort.score, None
    if not cutoff:
        if np.ptp(score) == 0:
            return Classes(("all",), (), np.zeros(len(score), int))
        middle = _median(score)
        return Classes(("low", "high"), (middle,), (score > middle).astype(int))
    searched = str(cutoff[-1]).lower() == "search"
    edges = [_edge(given, score) for given in (cutoff[:-1] if searched else cutoff)]
    if len(cutoff) > 2 or (len(edges) == 2 and edges[0] >= edges[1]):
        raise InputError("`cutoff=` takes one value, or two in rising order.")
    if searched:
        _codes(score, edges)
        found, corrected = _search(cohort, edges, permutations, rng, jobs)
        edges.append(found)
    names = ("good", "poor", "worst")[: len(edges) + 1]
    return Classes(names, tuple(edges), _codes(score, edges), corrected)


def _median(score: np.ndarray) -> float:
    """The median or, if that is also the highest score, the next one down."""
    middle = np.median(score)
    return float(middle if middle < score.max() else score[score < middle].max(initial=-np.inf))


def _edge(given: object, score: np.ndarray) -> float:
    if str(given).lower() == "median":
        return _median(score)
    try:
        return float(str(given))
    except ValueError:
        raise InputError(
            f"A cut-off is a number, median or (as the last one) search; not {given!r}."
        ) from None


def _codes(score: np.ndarray, edges: list[float]) -> np.ndarray:
    codes = np.searchsorted(edges, score)
    if not np.bincount(codes, minlength=len(edges) + 1).all():
        raise InputError(
            f"Cutting at {' and '.join(f'{edge:g}' for edge in edges)} leaves a class empty: the "
            f"scores run from {score.min():.4g} to {score.max():.4g}."
        )
    return codes


def _search(
    cohort: Patients, fixed: list[float], permutations: int, rng: parallel.Rng, jobs: int
) -> tuple[float, float]:
    """The cut-off that best parts good from poor, and its p-value with the search repeated.

    This is the maximally selected log-rank statistic (Hothorn and Lausen 2003).
    """
    if permutations < 19:
        raise InputError("`permutations=` must be at least 19 for a p-value to reach 0.05.")
    order = np.argsort(cohort.score, kind="stable")
    score, time, event = cohort.score[order], cohort.time[order], cohort.event[order]
    curve = kaplan_meier(time, event)
    expected = np.cumsum(curve.events / curve.at_risk)[curve.time.searchsorted(time)]
    excess = (event - expected).astype(np.float32)
    good = int(np.sum(score <= fixed[0])) if fixed else 0
    least = max(SMALLEST_SHARE * len(score), 2)
    cuts = np.flatnonzero(np.diff(score) > 0) + 1
    cuts = cuts[(cuts - good >= least) & (len(score) - cuts >= least)]
    if not cuts.size:
        raise InputError("No cut-off leaves a tenth of the patients on each side; give one.")
    observed = _separation(excess, good, cuts)
    shuffles = partial(_shuffled_maxima, excess, good, cuts)
    null = resample(shuffles, permutations, rng=rng, jobs=jobs, label="Permuting")
    return float(score[cuts[observed.argmax()] - 1]), float(p_value(observed.max() - 1e-9, null))


def _separation(excess: np.ndarray, good: int, cuts: np.ndarray) -> np.ndarray:
    """For each cut, the standardised gap between two classes' mean excess of events."""
    running = excess.cumsum(axis=-1, dtype=float)
    # Poor runs from the fixed cut-off to this one or, with none fixed, from this one to the end.
    fixed = good or excess.shape[-1]
    gap = running.take(cuts, axis=-1)
    gap -= running[..., fixed - 1, None] * (cuts / fixed)
    gap *= 1 / np.sqrt(cuts * np.abs(cuts - fixed) / fixed)
    return np.abs(gap, out=gap)


def _shuffled_maxima(
    excess: np.ndarray, good: int, cuts: np.ndarray, random: np.random.Generator, count: int
) -> np.ndarray:
    """The best separation in each of ``count`` shuffles.

    Each value rides in the low half of a random 64-bit key: NumPy sorts faster than it shuffles.
    """
    batch = 1 + _CACHED // len(excess)
    maxima = []
    for done in range(0, count, batch):
        keys = random.bit_generator.random_raw((min(batch, count - done), len(excess)))
        keys <<= 32
        keys |= excess.view(np.uint32)
        keys.sort(axis=1)
        shuffled = keys.astype(np.uint32).view(np.float32)
        maxima.append(_separation(shuffled, good, cuts).max(axis=1))
    return np.concatenate(maxima)


def log_rank_tests(cohort: Patients, classes: Classes, group: str, rows: np.ndarray) -> list[dict]:
    """The log-rank tests between the classes among ``rows``, one of the cohort's groups.

    Of the tests that rest on a searched cut-off, only the one searched on has a p-value.
    """
    names, codes = classes.names, classes.codes
    pairs = [
        (f"{names[b]} vs {names[a]}", np.isin(codes, (a, b)), codes == b)
        for a, b in combinations(range(len(names)), 2)
    ]
    if len(names) == 3:
        pairs += [("poor and worst vs good", rows, codes > 0), ("all classes", rows, codes)]
    tests = []
    for place, (comparison, among, side) in enumerate(pairs):
        if not (kept := rows & among).any():
            continue
        chi_square, df, p = log_rank(cohort.time[kept], cohort.event[kept], side[kept].astype(int))
        test = {"group": group, "comparison": comparison, "chi_square": chi_square, "df": df}
        test["p_value"] = p
        if classes.corrected_p_value is not None:
            test["uncorrected_p_value"] = p
            if comparison != "poor and worst vs good":
                test["p_value"] = classes.corrected_p_value if place == 0 and rows.all() else np.nan
        tests.append(test)
    return tests
