"""The series of a collection, each aligned with one query."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import pandas as pd

from genedial import parallel
from genedial.align.courses.gathering import gather
from genedial.align.courses.series import Series
from genedial.align.options import AlignSettings
from genedial.align.pairwise import Alignment, align_two
from genedial.data import Data
from genedial.errors import InputError, listing
from genedial.result import Result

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

    def describe(self) -> list[str]:
        best = self.alignments[0]
        count, query = len(self.alignments), best.pair.a.name
        if best.status != "ok":
            return [f"None of the {count} series was shown to correspond to {query}."]
        return [f"Of {count} series, {best.pair.b.name} is closest to {query}. {best.sentence}"]

    @property
    def table(self) -> pd.DataFrame:
        """One row per series, with its scores, tests, stretch and shift against the query."""
        table = pd.DataFrame([each.summary() for each in self.alignments], columns=_RANKED)
        return table.rename(columns={"b": "series"})

    def summary(self) -> dict[str, Any]:
        """The order, and the answer in words."""
        order = [each.pair.b.name for each in self.alignments]
        query = self.alignments[0].pair.a.name
        return {"query": query, "order": order, "sentence": self.describe()[0]}


def rank(*data: Data, query: str, series: Sequence[str] | None = None, **options: Any) -> Ranking:
    """Rank a collection of series by their normalised score against the one named ``query``.

    Series that correspond to the query come before those that do not, since a flat series is
    near to anything. Each pair uses the genes that it shares.

    Parameters
    ----------
    query
        The series that the others are set against.
    *data, series, **options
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
    found, settings = gather(data, series=series, **options)
    courses = {course.name: course for course in found}
    if query not in courses or len(courses) < 2:
        raise InputError(f"The query must be one of two or more series: {listing(courses)}.")
    ranking = against(courses.pop(query), list(courses.values()), settings)
    closest = sorted(ranking.alignments, key=lambda a: (a.status != "ok", a.normalised_score))
    return replace(ranking, alignments=tuple(closest))


def against(query: Series, others: list[Series], options: AlignSettings) -> Ranking:
    """In the order given. A note that holds for only some of the series names them."""
    task = partial(align_two, options=replace(options, rng=parallel.seeds(options.rng, 1)[0]))
    pairs = [[query, other] for other in others]
    alignments = parallel.run(task, pairs, jobs=options.jobs, label="Aligning")
    notes = []
    for note in dict.fromkeys(note for each in alignments for note in each.notes):
        names = [each.pair.b.name for each in alignments if note in each.notes]
        plain = len(names) == len(others) or any(f" {name} " in note for name in names)
        notes.append(note if plain else f"For {listing(names)}: {note}")
    return Ranking(tuple(alignments), tuple(notes))
