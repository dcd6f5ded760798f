"""From inputs to series: which samples form each, in which unit, and on which genes."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from genedial import circular
from genedial.align.courses.averaging import MOST_TIMES, averaged
from genedial.align.courses.series import Series
from genedial.align.options import AlignSettings
from genedial.data import Data, Dataset
from genedial.errors import InputError, listing
from genedial.io import as_dataset
from genedial.quality import screen, screen_libraries

_WINDOW = re.compile(r"(.*)@\s*(-?\d*\.?\d+)?\s*:\s*(-?\d*\.?\d+)?")
_MOST_SCREENED = 2000  # samples; more are cells


def gather(
    data: Sequence[Data],
    *,
    series: Sequence[str] | str | None = None,
    samples: pd.DataFrame | None = None,
    time_column: str | None = None,
    **options: Any,
) -> tuple[list[Series], AlignSettings]:
    """The named series of one data set, or one series from each of several, on the same genes.

    With no names, one data set gives all its series. ``NAME@FROM:TO`` names part of one. The
    options come back with the unit of time filled in.
    """
    settings = AlignSettings(**options)
    names = [series] if isinstance(series, str) else [str(name) for name in series or ()]
    sets = [as_dataset(part, samples=samples, time_column=time_column) for part in data]
    if not sets:
        raise InputError("There are no data to align.")
    settings = replace(settings, time_unit=settings.time_unit or _unit(sets, settings))
    sets = [part.timed_in(settings.time_unit) for part in sets]
    if len(sets) > 1 and len(names) not in (0, 1, len(sets)):
        raise InputError(f"`series=` needs one name for each of the {len(sets)} inputs.")
    found: list[Series] = []
    for k, part in enumerate(sets):
        own = _series_of(part, names if len(sets) == 1 else names[k : k + 1] or names, settings)
        if len(sets) > 1 and len(own) > 1:
            raise InputError(
                f"An input holds several series: {listing(s.name for s in own)}. Name one for each "
                "input with `series=`, or pool each input's samples with `by='study'`."
            )
        found += [_on_genes(sets[0], found[0].genes, part, own[0])] if k else own
    if len({course.name for course in found}) < len(found):
        found = [replace(s, name=f"{s.name} ({k + 1})") for k, s in enumerate(found)]
    return found, settings


def _unit(sets: list[Dataset], options: AlignSettings) -> str:
    """The unit that the sheets show; empty if they show none."""
    units = {part.time_unit for part in sets} - {None}
    spelled = any(part.in_hours for part in sets)
    if len(units) == 1 and not (spelled and options.loop):  # a period is in hours unless told
        return str(units.pop())
    if spelled or options.loop == circular.DAY:
        return "hours"
    column = sets[0].time_column
    return "" if column.lower() in ("time", "timepoint") else f"units of {column}"


def _on_genes(first: Dataset, genes: pd.Index, data: Dataset, series: Series) -> Series:
    """The series of another input, on the genes of the first."""
    stacked = data.merged().with_values(np.vstack([series.values, series.errors]))
    rows, found = replace(stacked, scale="none").panel(
        genes, species=first.find_species(), orthologues=True
    )
    if len(found.missing) == len(genes):
        raise InputError(
            f"The inputs share no genes: one has {listing(genes, 3)}; "
            f"another has {listing(series.genes, 3)}."
        )
    values, errors = rows[: len(series)], np.nan_to_num(rows[len(series) :])
    notes = (*series.notes, found.describe())
    return replace(series, values=values, genes=genes, errors=errors, notes=notes)


def _series_of(data: Dataset, names: list[str], options: AlignSettings) -> list[Series]:
    if np.isnan(data.time).all():
        raise InputError(
            "No sample has a time. Give a sample sheet with a `time` column, or name the column "
            "with `time_column=`."
        )
    labels = _labels(data, names, options.by)
    present = list(labels.dropna().unique())
    chosen = []
    for name in names or present:
        label, first, last = name, None, None
        if name not in present and (window := _WINDOW.fullmatch(name)):
            label, first, last = window.groups()
        if label and label not in present:
            raise InputError(
                f"There is no {labels.name} {label!r}; there are {listing(present)}. `by=` names "
                "another column of the sheet."
            )
        rows = labels.isin([label] if label else present).to_numpy()
        outside = (data.time < float(first or "-inf")) | (data.time > float(last or "inf"))
        chosen.append(rows & ~outside)
    sound, notes = _screened(data, labels, np.any(chosen, axis=0), options)
    data = replace(data, notes=(*notes, *data.notes)).merged()
    return [
        averaged(name, data, np.flatnonzero(rows & sound), options)
        for name, rows in zip(names or present, chosen, strict=True)
    ]


def _screened(
    data: Dataset, labels: pd.Series, used: np.ndarray, options: AlignSettings
) -> tuple[np.ndarray, Sequence[str]]:
    """Which samples are fit to use, and what there is to say of the others."""
    sound, time, labels = used.copy(), data.time[used], labels[used]
    distinct = _distinct(labels, time)
    if data.sparse or not 1 < used.sum() <= _MOST_SCREENED or distinct.max() > MOST_TIMES:
        return sound, ()
    part = data if used.all() else data.take(used)
    replicated, notes = used.sum() >= 1.5 * distinct.sum(), []
    found = screen(
        part, groups=labels.to_numpy(object), period=options.loop if replicated else None
    )
    if not (replicated or options.loop):
        odd, found = found.status == "outlier", screen_libraries(part)
        if odd.any():
            notes.append(
                f"Unlike all other samples: {listing(part.samples.index[odd])}. With no replicates "
                "that may be a brief stage, so it is kept; `genedial.read(data, exclude=)` leaves "
                "a sample out."
            )
    found = replace(found, keep_suspects=options.keep_suspects)
    left = _distinct(labels, np.where(found.weights > 0, time, np.nan))
    if (lost := (left < 2) & (distinct >= 2)).any():  # kept, to be refused for what they are
        note = f"Nearly all of {listing(labels.unique()[lost])} looks failed; it is all kept."
        return sound, (note,)
    sound[used] = found.weights > 0
    return sound, (*found.notes, *notes)


def _labels(data: Dataset, names: list[str], by: str | None) -> pd.Series:
    """Each sample's series: from the first column that has the names and spans several times."""
    if by:
        return data.column(by).astype("string")
    columns = [name for name in ("series", "subject", "condition") if data.sheet_has(name)]
    # The default series is a subject in a condition.
    columns = ["series"] * (columns[:1] == ["subject"]) + [*columns, "study"]
    wanted = {n.rpartition("@")[0] if _WINDOW.fullmatch(n) else n for n in names} - {""}
    usual = [data.column(name).astype("string") for name in columns]
    spanning = [labels for labels in usual if _distinct(labels, data.time).max(initial=0) > 1]
    # Any other column may hold the names, such as "Light regime" for LD and LL.
    others = (data.samples[name].astype("string") for name in data.samples if wanted)
    holding = (labels for labels in chain(spanning, others) if wanted <= set(labels.dropna()))
    return next(holding, (spanning or usual)[0])


def _distinct(labels: pd.Series, time: np.ndarray) -> np.ndarray:
    """How many different times each label has, in order of appearance."""
    code, names = pd.factorize(labels)
    known = (code >= 0) & ~np.isnan(time)
    pairs = np.unique(code[known] + 1j * time[known])
    return np.bincount(pairs.real.astype(int), minlength=len(names))
