"""`align`: the one call behind the command."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from genedial.align.analyses import groups as grouped
from genedial.align.analyses import halving, hmm, scores
from genedial.align.analyses.genes import gene_lags
from genedial.align.analyses.ward import compare_with_ward
from genedial.align.consensus import MultipleAlignment, align_many
from genedial.align.courses.gathering import gather
from genedial.align.courses.selection import Groups
from genedial.align.courses.series import Series
from genedial.align.delays.search import Delays, find_delays
from genedial.align.options import RESAMPLES, Weights
from genedial.align.pairwise import Alignment, align_two
from genedial.align.ranking import Ranking, rank
from genedial.data import Data
from genedial.errors import InputError
from genedial.parallel import Rng


def align(
    *data: Data,
    samples: pd.DataFrame | None = None,
    time_column: str | None = None,
    series: Sequence[str] | str | None = None,
    weights: Weights = None,
    resamples: int = RESAMPLES,
    per_gene: bool = False,
    tests: bool = False,
    stability: bool = False,
    probabilities: bool = False,
    superpositions: bool = False,
    groups: Groups | None = None,
    ward: bool = False,
    cycle: float | None = None,
    multiple: bool = False,
    query: str | None = None,
    delays: bool = False,
    rng: Rng = 0,
    jobs: int = -1,
    **options: Any,
) -> Alignment | MultipleAlignment | Ranking | Delays:
    """Line up time courses, and say how the second runs against the first.

    Parameters
    ----------
    *data
        One data set that holds the series, or one for each.
    samples, time_column
        The sample sheet, and its column of times, such as a pseudotime in ``obs``.
    series
        The series' names. ``NAME@FROM:TO`` is part of one. Replicates are averaged.
    weights
        Weights on genes' squared differences; a gene that is not listed has 1.
    resamples
        How many resamples make the band. 0 gives the path and score alone.
    per_gene, tests, stability, probabilities, superpositions, ward
        Add `gene_lags`, `significance`, `stability`, `match_probabilities`, `superpositions` (of
        ``groups``) or `compare_with_ward` (with ``cycle``) to the result's ``analyses``, under
        that keyword.
    multiple, query, delays
        Run `align_many`, `rank` or `find_delays` instead. Three series or more are ``multiple``.
    **options
        The fields of `AlignOptions`: ``method``, ``ends``, ``time_unit`` and the rest. Times stay
        in the sheet's own unit.
    groups, cycle
        Genes by group, which the figures draw too; and the period of b, if it cycles.
    rng, jobs
        The seed, and how many threads; -1 is one per core.

    Returns
    -------
    Alignment
        Or the result of the function that ran instead.

    References
    ----------
    Aach and Church (2001), Bioinformatics 17:495.

    Examples
    --------
    >>> a, b = (genedial.simulate(shift=h, study=f"s{h}").to_dataset() for h in (0, -3))
    >>> round(genedial.align(a, b, by="study", ends="cyclic").map.shift.value)
    3
    """
    random: dict[str, Any] = {"rng": rng, "jobs": jobs}
    further = {
        "per_gene": per_gene and (lambda found: gene_lags(found, jobs=jobs)),
        "tests": tests and (lambda found: scores.significance(found, **random)),
        "stability": stability and (lambda found: halving.stability(found, **random)),
        "ward": ward and (lambda found: compare_with_ward(found, cycle=cycle)),
        "probabilities": probabilities and (lambda found: hmm.match_probabilities(found, rng=rng)),
        "superpositions": superpositions
        and (lambda found: grouped.superpositions(found, groups, **random)),
    }
    asked = {name: analysis for name, analysis in further.items() if analysis}
    names = [series] if isinstance(series, str) else list(series if series is not None else ())
    if not delays and options.keys() & {"leaders", "max_delay", "top"}:
        raise InputError("`leaders=`, `max_delay=` and `top=` go with `delays=True`.")
    if delays and (multiple or query or weights is not None or len(data) > 1):
        raise InputError("`delays=True` searches one series of one input, with no `weights=`.")
    if query and multiple:
        raise InputError("`query=` ranks the series and `multiple=True` averages them; choose one.")
    multiple = multiple or max(len(names), len(data)) > 2
    if (multiple or query or delays) and (asked or options.get("halves")):
        raise InputError(f"`{next(iter(asked), 'halves')}=True` is for an alignment of two series.")

    options |= {"samples": samples, "time_column": time_column, "series": names, **random}
    if delays:
        return find_delays(*data, **options)
    options |= {"weights": weights, "resamples": resamples}
    if query:
        return rank(*data, query=query, **options)
    if multiple:
        return align_many(*data, **options)
    courses, settings = gather(data, **options)
    found = align_two(_halves(courses, settings.loop) if settings.halves else courses, settings)
    analyses = {name: analysis(found) for name, analysis in asked.items()}
    notes = dict.fromkeys(note for each in (found, *analyses.values()) for note in each.notes)
    return replace(found, analyses=analyses, groups=groups, notes=tuple(notes))


def _halves(courses: list[Series], period: float | None) -> list[Series]:
    if len(courses) != 1 or period:
        raise InputError("`halves=True` needs one series, named with `series=`, and no loop.")
    if len(whole := courses[0]) < 4:
        raise InputError(f"Halves need four times or more; {whole.name} has {len(whole)}.")
    early = np.arange(len(whole)) < len(whole) // 2
    halves = {"first": whole.take(early), "second": whole.take(~early)}
    return [replace(half, name=f"{whole.name} ({which} half)") for which, half in halves.items()]
