"""From samples to series: which samples form one, and their mean at each time."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from genedial.align.options import AlignOptions
from genedial.data import Data, Dataset, as_dataset
from genedial.errors import InputError, listing
from genedial.stats.groups import means_by

_MOST_TIMES, _DEFAULT_BINS = 250, 100
_WINDOW = re.compile(r"(.*)@\s*(-?\d*\.?\d+)?\s*:\s*(-?\d*\.?\d+)?")


@dataclass(frozen=True, eq=False)
class Series:
    """One course: ``values`` is times × genes, with NaN where missing."""

    name: str
    time: np.ndarray
    values: np.ndarray
    genes: pd.Index
    notes: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.time)

    @property
    def step(self) -> float:
        """The usual time between samples."""
        return float(np.median(np.diff(self.time)))

    def to_frame(self) -> pd.DataFrame:
        """The values, times × genes."""
        return pd.DataFrame(self.values.copy(), pd.Index(self.time, name="time"), self.genes)

    def with_genes(self, columns: np.ndarray) -> Self:
        """The genes at these positions."""
        return replace(self, values=self.values.take(columns, 1), genes=self.genes[columns])

    def thinned(self, most: int) -> Self:
        """The series averaged into at most this many times."""
        if len(self) <= most:
            return self
        time, values = _averaged(self.time, self.values, np.arange(len(self)), most)
        return replace(self, time=time, values=values)

    def filled(self) -> np.ndarray:
        """The values, with missing ones interpolated in time."""
        values = self.values.copy()
        for gene in np.flatnonzero(np.isnan(values).any(axis=0)):
            known = ~np.isnan(values[:, gene])
            values[:, gene] = np.interp(self.time, self.time[known], values[known, gene])
        return values

    def at(self, times: np.ndarray) -> np.ndarray:
        """The values, interpolated linearly at these times."""
        position = np.interp(times, self.time, np.arange(len(self)))
        left = np.minimum(position.astype(int), len(self) - 2)
        share, values = (position - left)[:, None], self.filled()
        return (1 - share) * values[left] + share * values[left + 1]


def standardised(values: np.ndarray) -> np.ndarray:
    """Each column with mean 0 and SD 1; a constant one is all 0."""
    centred = values - np.nanmean(values, axis=0)
    varies = np.nanmax(values, axis=0) > np.nanmin(values, axis=0)
    return centred / np.where(varies, np.nanstd(values, axis=0), np.inf)


def gather(
    data: Sequence[Data],
    samples: pd.DataFrame | None,
    names: Sequence[str] | str | None,
    options: AlignOptions,
) -> list[Series]:
    """The named series of one data set, or one series from each of several, on the same genes.

    With no names, one data set gives all its series. ``NAME@FROM:TO`` names part of one.
    """
    names = [names] if isinstance(names, str) else [str(name) for name in names or ()]
    sets = _on_same_genes(
        [as_dataset(part, samples=samples).timed_in(options.time_unit) for part in data]
    )
    if len(sets) == 1:
        found = _series_of(sets[0], names, options)
    else:
        if len(names) not in (0, 1, len(sets)):
            raise InputError(f"`series=` needs one name for each of the {len(sets)} inputs.")
        each = [names[k % len(names) :][:1] if names else [] for k in range(len(sets))]
        found = [_only_series(part, name, options) for part, name in zip(sets, each, strict=True)]
    if len({series.name for series in found}) < len(found):
        found = [replace(s, name=f"{s.name} ({k + 1})") for k, s in enumerate(found)]
    return found


def _on_same_genes(sets: list[Dataset]) -> list[Dataset]:
    first, *others = (part.merged() for part in sets)
    matched = [first]
    for part in others:
        values, found = part.panel(first.genes, species=first.find_species(), orthologues=True)
        if len(found.missing) == len(first.genes):
            raise InputError(
                f"The inputs share no genes: one has {listing(first.genes, 3)}; "
                f"another has {listing(part.genes, 3)}."
            )
        notes = (*part.notes, found.describe())
        matched.append(replace(part, values=values, genes=first.genes, notes=notes))
    return matched


def _only_series(data: Dataset, names: list[str], options: AlignOptions) -> Series:
    found = _series_of(data, names, options)
    if len(found) > 1:
        raise InputError(
            f"An input holds several series: {listing(s.name for s in found)}. Name one for each "
            "input with `series=`, or pool each input's samples with `by='study'`."
        )
    return found[0]


def _series_of(data: Dataset, names: list[str], options: AlignOptions) -> list[Series]:
    if np.isnan(data.time).all():
        raise InputError(
            "No sample has a time. Give a sample sheet with a `time` column, or name the column "
            "with `time_column=`."
        )
    labels = _labels(data, names, options.by)
    present = list(labels.dropna().unique())
    found = []
    for name in names or present:
        label, first, last = name, None, None
        if name not in present and (window := _WINDOW.fullmatch(name)):
            label, first, last = window.groups()
        if label and label not in present:
            raise InputError(f"There is no {labels.name} {label!r}; there are {listing(present)}.")
        rows = labels.isin([label] if label else present).to_numpy()
        outside = (data.time < float(first or "-inf")) | (data.time > float(last or "inf"))
        found.append(_course(name, data, np.flatnonzero(rows & ~outside), options))
    return found


def _labels(data: Dataset, names: list[str], by: str | None) -> pd.Series:
    """Each sample's series: from the first column that has the names and spans several times."""
    if by:
        return data.column(by).astype("string")
    columns = [name for name in ("series", "subject", "condition") if data.sheet_has(name)]
    candidates = [data.column(name).astype("string") for name in (*columns, "study")]
    if columns and columns[0] == "subject":  # the default series is a subject in a condition
        candidates.insert(0, data.column("series").astype("string"))
    wanted = {name.rpartition("@")[0] if _WINDOW.fullmatch(name) else name for name in names}
    times = data.samples["time"]
    courses = [c for c in candidates if times.groupby(c).nunique().max() > 1] or candidates
    return next((c for c in courses if wanted - {""} <= set(c.dropna())), courses[0])


def _course(name: str, data: Dataset, rows: np.ndarray, options: AlignOptions) -> Series:
    notes = list(data.notes)
    usable = np.isfinite(data.time[rows]) & ~np.isnan(np.fmax.reduce(data.values, axis=1)[rows])
    if not usable.all():
        left_out = listing(data.samples.index[rows[~usable]])
        notes.append(f"Left out of {name} for lack of a time or of values: {left_out}.")
    rows = rows[usable]
    time = data.time[rows]
    if options.ends == "cyclic" and len(rows):
        time = _folded(name, time, options.period)
    distinct = len(np.unique(time))
    if distinct < 2:
        raise InputError(f"A series needs at least two different times; {name} has {distinct}.")
    bins = options.bins
    if bins is None:
        bins = _DEFAULT_BINS if distinct > _MOST_TIMES else 0
    time, values = _averaged(time, data.values, rows, bins if 0 < bins < distinct else 0)
    if len(time) < 2:
        raise InputError(f"Nearly all samples of {name} fall in one bin; use more `bins=`.")
    if len(time) < len(rows):
        how = "bins; `bins=` changes that" if len(time) < distinct else "times"
        notes.append(f"The {len(rows):,} samples of {name} were averaged into {len(time)} {how}.")
    return Series(name, time, values, data.genes, tuple(notes))


def _folded(name: str, time: np.ndarray, period: float) -> np.ndarray:
    folded = np.round(time % period, 9) % period
    around = np.unique(folded)
    if len(around) > 1 and np.diff(around, append=around[0] + period).max() > 0.45 * period:
        raise InputError(
            f"Cyclic ends need samples all round a period of {period:g}, and {name} has none for "
            "about half of it. Give the period with `period=`, or use `ends='open'`."
        )
    return folded


def _averaged(
    time: np.ndarray, values: np.ndarray, rows: np.ndarray, bins: int
) -> tuple[np.ndarray, np.ndarray]:
    """The mean of ``values[rows]`` at each time or, with bins, in groups of equal size."""
    order = np.argsort(time, kind="stable")
    time, rows = time[order], rows[order]
    group = np.searchsorted(time, time)  # equal times stay together
    _, first, group = np.unique(group * bins // len(time) if bins else group, True, True)
    return means_by(time, group) if bins else time[first], means_by(values[rows], group)


def halves(series: Series) -> list[Series]:
    """The first and the second half of a series' times."""
    if len(series) < 4:
        raise InputError(f"Halves need four times or more; {series.name} has {len(series)}.")
    middle = len(series) // 2
    return [
        replace(series, name=f"{series.name} ({which} half)", time=time, values=values)
        for which, time, values in (
            ("first", series.time[:middle], series.values[:middle]),
            ("second", series.time[middle:], series.values[middle:]),
        )
    ]
