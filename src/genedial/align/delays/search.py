"""The paper's causality search: genes that follow another gene's course with a delay."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.ndimage import median_filter

from genedial import parallel
from genedial.align.courses.gathering import gather
from genedial.align.courses.selection import choose_genes, positions
from genedial.align.courses.series import Series
from genedial.align.delays.pairs import best_pairs
from genedial.align.options import AlignSettings
from genedial.data import Data
from genedial.errors import InputError, listing
from genedial.result import Result

MOST_PAIRS = 1_000_000_000
_FEWEST_TIMES, _MOST_TIMES = 8, 60
_SPIKE = 7.5  # median absolute deviations, or five SDs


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
    z = course.standardised().values.astype(np.float32)
    first = np.arange(z.shape[1]) if leaders is None else positions(leaders, course.genes)
    pairs = len(first) * (z.shape[1] - 1)
    if not 0 < pairs <= MOST_PAIRS or top < 1:
        raise InputError(
            f"The search takes 1 to {MOST_PAIRS:,} pairs of genes that vary, and lists 1 or more; "
            f"here there are {pairs:,}. `leaders=` and `variance_filter=` change that."
        )
    leader, follower, p, q, discoveries = best_pairs(z, lags, first, top, rng, jobs)
    x, y = z[:, leader], z[:, follower]
    misfits = np.array([(x[:-k] - y[k:]).std(axis=0) for k in range(1, lags + 1)], float)
    table = pd.DataFrame({"leader": course.genes[leader], "follower": course.genes[follower]})
    table["delay"] = (1 + misfits.argmin(axis=0)) * course.step
    table = table.assign(distance=misfits.min(axis=0), p_value=p, q_value=q)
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
