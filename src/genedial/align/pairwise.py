"""Align two time courses: the path, the map between their times, and the answer in words."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from genedial.align.courses.pair import Pair
from genedial.align.courses.selection import Groups, choose_genes
from genedial.align.courses.series import Series
from genedial.align.options import AlignSettings
from genedial.align.path.grid import Warp
from genedial.align.timing import sentences
from genedial.align.timing.correspondence import Correspondence, correspondence
from genedial.align.timing.timemap import TimeMap, time_map
from genedial.errors import InputError, listing
from genedial.result import Result

_FEWEST_GENES = 6  # fewer have too few permutations for a small p-value
_WEAK_CORRELATION = 0.2
_VAGUE = "they overlap too little, or genes and samples disagree too much, to fix it"
_ALLOWED_FOR = {
    "subjects": "how genes, samples and subjects differ",
    "replicates": "how genes and replicates differ",
    "samples": "how genes and samples differ; with no replicates, they hold for these series alone",
    "": "how genes differ. There are too few samples to allow for theirs",
}


@dataclass(frozen=True, eq=False, repr=False)
class Alignment(Result):
    """Two series, lined up.

    Attributes
    ----------
    pair
        The series as they were aligned: ``pair.a`` and ``pair.b``.
    path
        The cheapest path and its score.
    map
        Time in b for each time in a, with its band. Blank unless ``status`` is ``ok``.
    correspondence
        The tests of whether the series follow the same course; None if none were run.
    analyses
        The further analyses that were asked for, by their keyword in `align`.
    groups
        The groups of genes that the figures draw.
    """

    figure = "alignment:time_map"
    page = "align:page"

    pair: Pair
    path: Warp
    map: TimeMap
    correspondence: Correspondence | None
    status: str
    notes: tuple[str, ...]
    analyses: Mapping[str, Result] = field(default_factory=dict)
    groups: Groups | None = None

    @property
    def sentence(self) -> str:
        """The answer in words, or why there is none. Its ranges are 95% intervals."""
        if self.status == "ok":
            return sentences.describe(self.pair, self.map)
        a, b = self.pair.a, self.pair.b
        return f"No timing is given for {b.name} against {a.name}: {self.status}."

    @property
    def score(self) -> float:
        return self.path.score

    @property
    def normalised_score(self) -> float:
        """A typical gene's difference at a matched time, whatever the length or gene count."""
        return self.path.mean_distance / float(np.sqrt(self.pair.weights.sum()))

    @property
    def table(self) -> pd.DataFrame:
        """The path: ``time_a time_b time distance``."""
        return self.path.to_frame()

    def describe(self) -> list[str]:
        """The timing, and then what each further analysis found."""
        return [self.sentence, *(s for each in self.analyses.values() for s in each.describe())]

    def summary(self) -> dict[str, Any]:
        """The score, the shift and stretch with their intervals, and the tests."""
        facts: dict[str, Any] = {
            "a": self.pair.a.name,
            "b": self.pair.b.name,
            "score": self.score,
            "points": len(self.path),
            "normalised_score": self.normalised_score,
            "genes": len(self.pair.weights),
        }
        for name, estimate in (("stretch", self.map.stretch), ("shift", self.map.shift)):
            keys = (name, f"{name}_lower", f"{name}_upper")
            facts.update(zip(keys, map(float, estimate), strict=True))
        for name in ("correlation", "p_genes", "p_order"):
            facts[name] = getattr(self.correspondence, name, np.nan)
        for analysis in self.analyses.values():
            facts |= analysis.summary()
        return facts | {
            "stalls": [stall._asdict() for stall in self.map.stalls],
            "gaps": [gap._asdict() for gap in self.map.gaps],
            "time_unit": self.pair.options.time_unit,
            "status": self.status,
            "sentence": self.sentence,
        }


def align_two(courses: list[Series], options: AlignSettings) -> Alignment:
    """`align`, for series that are already gathered and with no further analysis."""
    if len(courses) != 2:
        raise InputError(
            f"Two series are needed, and there are {len(courses)}: "
            f"{listing(s.name for s in courses)}. Name two with `series=`, or the column that "
            "tells them apart with `by=`."
        )
    (a, b), weight = choose_genes(courses, options)
    pair = Pair(a, b, weight, options)
    path, tests, timing = pair.warp(), None, None
    if not options.resamples:
        status = "no resamples were asked for"
    elif len(weight) < _FEWEST_GENES:
        status = f"it takes {_FEWEST_GENES} genes or more to tell a match from chance"
    else:
        complete = pair.filled().thinned()
        tests = correspondence(complete, options.resamples, options.rng, options.jobs)
        timing = None if tests.objection else time_map(complete.for_timing(), a.time)
        status = "ok" if timing else tests.objection or _VAGUE
    nothing = np.full(len(a), np.nan)
    found = timing or TimeMap(a.time, nothing, nothing, nothing, reason=status)
    return Alignment(pair, path, found, tests, status, _notes(pair, tests, timing))


def _notes(pair: Pair, tests: Correspondence | None, timing: TimeMap | None) -> tuple[str, ...]:
    a, b, options = pair.a, pair.b, pair.options
    notes, given = [], [*a.notes, *b.notes]
    if options.ends == "cyclic":
        given.append(f"Times were folded at a period of {options.period:g}; `period=` sets it.")
    offset = np.nanmean(a.values, axis=0) - np.nanmean(b.values, axis=0)
    spread = np.nanvar(a.values, axis=0) + np.nanvar(b.values, axis=0)
    if not options.loop and pair.weights @ offset**2 > pair.weights @ spread:
        notes.append(
            "The genes' levels differ more between the series than over time, which can bend the "
            "path. If both cover the same stretch of the process, use `normalise='centre'`."
        )
    if tests and not timing and options.ends == "closed":
        notes.append("If one series is shifted far, try `ends='open'` or `ends='cyclic'`.")
    if tests and timing:
        if tests.correlation < _WEAK_CORRELATION:
            notes.append(
                f"Matched samples correlate at only {tests.correlation:.2f}: the timing rests on "
                "a small part of the variation."
            )
        if min(len(a), len(b)) < 5:
            notes.append("With under five times, the order of the samples is hardly tested.")
        given.append(f"Ranges are 95% intervals that allow for {_ALLOWED_FOR[timing.scatter_of]}.")
        if not options.time_unit:
            notes.append(
                "The sheet does not say what unit its times are in; `time_unit=` names it."
            )
    return tuple(dict.fromkeys([*notes, *given]))
