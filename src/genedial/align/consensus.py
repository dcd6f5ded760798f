"""Three or more series on one time axis: that of their consensus."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from genedial.align.courses.gathering import gather
from genedial.align.courses.pair import Pair
from genedial.align.courses.selection import choose_genes
from genedial.align.courses.series import Series
from genedial.align.options import AlignSettings
from genedial.align.pairwise import Alignment, align_two
from genedial.align.ranking import Ranking, against
from genedial.align.timing.paths import Paths
from genedial.data import Data
from genedial.errors import InputError
from genedial.result import Result

_ROUNDS = 10
_MOST_CANDIDATES = 20  # for the series that seeds the consensus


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

    def describe(self) -> list[str]:
        return [" ".join(each.sentence for each in self.against_first.alignments)]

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
            "sentence": self.describe()[0],
        }


def align_many(*data: Data, **options: Any) -> MultipleAlignment:
    """Align several series with a consensus, built by warping and averaging in turn.

    Parameters
    ----------
    *data, **options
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
    courses, settings = gather(data, **options)
    if len(courses) < 2:
        raise InputError(f"Several series are needed, and there is only {courses[0].name}.")
    courses, weight = choose_genes(courses, settings)
    consensus = _consensus(courses, weight, settings)
    chosen = replace(settings, variance_filter=0.0, normalise="none")  # both are already done
    members = (align_two([consensus, each], replace(chosen, resamples=0)) for each in courses)
    against_first = against(courses[0], courses[1:], chosen)
    return MultipleAlignment(consensus, tuple(members), against_first, against_first.notes)


def _consensus(courses: list[Series], weights: np.ndarray, options: AlignSettings) -> Series:
    """Start from the most central series; then average what is matched to each of its times."""

    def pairs(centre: Series) -> list[Pair]:
        return [Pair(centre, each, weights, options) for each in courses]

    candidates = courses[:: -(-len(courses) // _MOST_CANDIDATES)]
    centre = min(candidates, key=lambda c: sum(pair.warp().mean_distance for pair in pairs(c)))
    for _ in range(_ROUNDS):
        both = pairs(centre)
        matched = Paths.of([pair.warp() for pair in both], options.loop).at(centre.time)
        values = np.mean([pair.b_at(u) for pair, u in zip(both, matched, strict=True)], axis=0)
        settled = np.allclose(values, centre.values)
        centre = replace(centre.with_course(centre.time, values), name="consensus", notes=())
        if settled:
            break
    time = matched.mean(axis=0)
    too_long = options.ends == "cyclic" and np.ptp(time) >= options.period
    if too_long or options.max_shift or (np.diff(time) <= 0).any():
        return centre  # the mean times would not be a valid axis under these rules
    return replace(centre, time=time)
