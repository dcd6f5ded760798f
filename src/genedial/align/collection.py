"""Three or more series: their consensus, and their ranking against a query."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from genedial import parallel
from genedial.align.courses.gathering import gather
from genedial.align.courses.pair import Pair
from genedial.align.courses.selection import Weights, choose_genes
from genedial.align.courses.series import Series
from genedial.align.options import RESAMPLES, AlignOptions
from genedial.align.pairwise import Alignment, align_series
from genedial.align.timing.paths import Paths
from genedial.data import Data
from genedial.errors import InputError, listing
from genedial.result import Result

_ROUNDS = 10
_MOST_CANDIDATES = 20  # for the series that seeds the consensus
_RANKED = (
    *("b", "normalised_score", "score", "genes", "correlation", "p_genes", "p_order"),
    *("stretch", "stretch_lower", "stretch_upper", "shift", "shift_lower", "shift_upper", "status"),
)


@dataclass(frozen=True, eq=False, repr=False)
class Ranking(Result):
    """Each series of a collection aligned with the query, closest first."""

    figure = "alignment_analyses:ranks"
    page = "align:page"

    alignments: tuple[Alignment, ...]
    notes: tuple[str, ...]

    @property
    def sentence(self) -> str:
        best = self.alignments[0]
        count, query = len(self.alignments), best.pair.a.name
        if best.status != "ok":
            return f"None of the {count} series was shown to correspond to {query}."
        return f"Of {count} series, {best.pair.b.name} is closest to {query}. {best.sentence}"

    def describe(self) -> list[str]:
        return [self.sentence]

    @property
    def table(self) -> pd.DataFrame:
        """One row per series, with its scores, tests, stretch and shift against the query."""
        table = pd.DataFrame([each.summary() for each in self.alignments], columns=_RANKED)
        return table.rename(columns={"b": "series"})

    def summary(self) -> dict[str, Any]:
        """The order, and the answer in words."""
        order = [each.pair.b.name for each in self.alignments]
        return {"query": self.alignments[0].pair.a.name, "order": order, "sentence": self.sentence}


@dataclass(frozen=True, eq=False, repr=False)
class MultipleAlignment(Result):
    """Several series on one time axis.

    Attributes
    ----------
    consensus
        The mean course, at the mean of the matched times.
    members
        Each series' path against the consensus, as a.
    against_first
        Each later series aligned with the first. Timing is read from these, since a series
        always resembles a consensus that holds it.
    """

    figure = "alignment_analyses:paths"
    page = "align:page"

    consensus: Series
    members: tuple[Alignment, ...]
    against_first: Ranking
    notes: tuple[str, ...]

    @property
    def sentence(self) -> str:
        return " ".join(each.sentence for each in self.against_first.alignments)

    def describe(self) -> list[str]:
        return [self.sentence]

    @property
    def table(self) -> pd.DataFrame:
        """Every path: ``series time_a time_b time distance``, where a is the consensus."""
        paths = {each.pair.b.name: each.to_frame() for each in self.members}
        return pd.concat(paths, names=["series"]).reset_index(0).reset_index(drop=True)

    def summary(self) -> dict[str, Any]:
        """The total score and points, and each series' normalised score."""
        return {
            "score": sum(each.score for each in self.members),
            "points": sum(len(each.path) for each in self.members),
            "normalised_scores": {m.pair.b.name: m.normalised_score for m in self.members},
            "sentence": self.sentence,
        }


def rank(
    *data: Data,
    query: str,
    series: Sequence[str] | None = None,
    weights: Weights = None,
    resamples: int = RESAMPLES,
    rng: parallel.Rng = 0,
    jobs: int = -1,
    **options: Any,
) -> Ranking:
    """Rank a collection of series by their normalised score against the one named ``query``.

    Series that correspond to the query come before those that do not, since a flat series is
    near to anything. Each pair uses the genes that it shares.

    Parameters
    ----------
    query
        The series that the others are set against.
    *data, series, weights, resamples, rng, jobs, **options
        As for `align`. By default every series in the data is used.

    Returns
    -------
    Ranking

    Examples
    --------
    >>> sets = [genedial.simulate(study=name).to_dataset() for name in "abc"]
    >>> len(genedial.align.rank(*sets, by="study", query="a").table)
    2
    """
    if series and len(data) == 1:
        series = list(dict.fromkeys([query, *series]))
    found, settings = gather(data, series, **options)
    courses = {course.name: course for course in found}
    if query not in courses or len(courses) < 2:
        raise InputError(f"The query must be one of two or more series: {listing(courses)}.")
    first = courses.pop(query)
    ranking = _against(first, list(courses.values()), settings, weights, resamples, rng, jobs)
    closest = sorted(ranking.alignments, key=lambda a: (a.status != "ok", a.normalised_score))
    return replace(ranking, alignments=tuple(closest))


def align_many(
    *data: Data,
    series: Sequence[str] | None = None,
    weights: Weights = None,
    resamples: int = RESAMPLES,
    rng: parallel.Rng = 0,
    jobs: int = -1,
    **options: Any,
) -> MultipleAlignment:
    """Align several series with a consensus, built by warping and averaging in turn.

    Parameters
    ----------
    *data, series, weights, resamples, rng, jobs, **options
        As for `align`. By default every series in the data is used.

    Returns
    -------
    MultipleAlignment

    References
    ----------
    Proposed by Aach and Church (2001), Bioinformatics 17:495.

    Examples
    --------
    >>> sets = [genedial.simulate(study=name).to_dataset() for name in "abc"]
    >>> len(genedial.align.align_many(*sets, by="study").consensus)
    6
    """
    courses, settings = gather(data, series, **options)
    if len(courses) < 2:
        raise InputError(f"Several series are needed, and there is only {courses[0].name}.")
    courses, weight = choose_genes(courses, settings, weights)
    consensus = _consensus(courses, weight, settings)
    chosen = replace(settings, variance_filter=0.0, normalise="none")  # both are already done
    members = (align_series(consensus, each, chosen, weights, 0, rng, jobs) for each in courses)
    against_first = _against(courses[0], courses[1:], chosen, weights, resamples, rng, jobs)
    return MultipleAlignment(consensus, tuple(members), against_first, against_first.notes)


def _against(
    query: Series,
    others: list[Series],
    options: AlignOptions,
    weights: Weights,
    resamples: int,
    rng: parallel.Rng,
    jobs: int,
) -> Ranking:
    seed = parallel.seeds(rng, 1)[0]
    task = partial(
        align_series, query, options=options, weights=weights, resamples=resamples, rng=seed, jobs=1
    )
    alignments = parallel.run(task, others, jobs=jobs, label="Aligning")
    notes = []
    for note in dict.fromkeys(note for each in alignments for note in each.notes):
        names = [each.pair.b.name for each in alignments if note in each.notes]
        plain = len(names) == len(others) or any(f" {name} " in note for name in names)
        notes.append(note if plain else f"For {listing(names)}: {note}")
    return Ranking(tuple(alignments), tuple(notes))


def _consensus(courses: list[Series], weights: np.ndarray, options: AlignOptions) -> Series:
    """Start from the most central series; then average what is matched to each of its times."""

    def pairs(centre: Series) -> list[Pair]:
        return [Pair(centre, each, weights, options) for each in courses]

    candidates = courses[:: -(-len(courses) // _MOST_CANDIDATES)]
    centre = min(candidates, key=lambda c: sum(pair.warp().mean_distance for pair in pairs(c)))
    for _ in range(_ROUNDS):
        matched = [
            (pair, Paths.of([pair.warp()], options.loop).at(centre.time)[0])
            for pair in pairs(centre)
        ]
        values = sum(pair.b_at(times) for pair, times in matched) / len(courses)
        settled = np.allclose(values, centre.values)
        centre = replace(
            centre.with_course(centre.time, np.asarray(values)), name="consensus", notes=()
        )
        if settled:
            break
    time = np.mean([times for _, times in matched], axis=0)
    too_long = options.ends == "cyclic" and np.ptp(time) >= options.period
    if too_long or options.max_shift or (np.diff(time) <= 0).any():
        return centre  # the mean times would not be a valid axis under these rules
    return replace(centre, time=time)
