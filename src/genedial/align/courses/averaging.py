"""From a series' samples to its mean at each time."""

import numpy as np
import pandas as pd

from genedial.align.courses.series import Series
from genedial.align.options import AlignOptions
from genedial.data import Dataset
from genedial.errors import InputError, listing
from genedial.stats.groups import means_by

MOST_TIMES, _DEFAULT_BINS = 250, 100
_MOST_REPLICATES = 300  # of a series; more, such as cells, are pooled


def averaged(name: str, data: Dataset, rows: np.ndarray, options: AlignOptions) -> Series:
    """The series of these samples, averaged at each time or in bins of equal size."""
    notes = list(data.notes)
    usable = np.isfinite(data.time[rows])
    if not data.sparse:
        usable &= ~np.isnan(np.fmax.reduce(data.values, axis=1)[rows])
    if not usable.all():
        left_out = listing(data.samples.index[rows[~usable]])
        notes.append(f"Left out of {name} for lack of a time or of values: {left_out}.")
    rows = rows[usable]
    time = data.time[rows]
    time = np.round(time % options.period, 9) % options.period if options.loop else time
    distinct = len(around := np.unique(time))
    if distinct < 2:
        raise InputError(f"A series needs at least two different times; {name} has {distinct}.")
    if (loop := options.loop) and np.diff(around, append=around[0] + loop).max() > 0.45 * loop:
        raise InputError(
            f"Cyclic ends need samples all round a period of {loop:g}, and {name} has none for "
            "about half of it. Give the period with `period=`, or use `ends='open'`."
        )
    bins = _DEFAULT_BINS * (distinct > MOST_TIMES) if options.bins is None else options.bins
    binned = 0 < bins < distinct
    rows, time = rows[np.argsort(time, kind="stable")], np.sort(time)
    rank = np.searchsorted(time, time)  # equal times stay together
    _, first, group = np.unique(rank * bins // len(time) if binned else rank, True, True)
    if len(first) < 2:
        raise InputError(f"Nearly all samples of {name} fall in one bin; use more `bins=`.")
    if len(first) < len(rows):
        how = "bins; `bins=` changes that" if binned else "times"
        notes.append(f"The {len(rows):,} samples of {name} were averaged into {len(first)} {how}.")
    time = means_by(time, group) if binned else time[first]
    values, errors, row, subject = _means_and_errors(data, rows, group)
    replicated = len(row) > 0 and distinct < len(rows)
    return Series(name, time, values, data.genes, errors, row, subject, replicated, tuple(notes))


def _means_and_errors(data: Dataset, rows: np.ndarray, group: np.ndarray) -> tuple:
    """One time at a time, so that a matrix of cells is never copied or made dense as a whole."""
    unit, subject = _units(data, rows, group)
    means = np.empty((group[-1] + 1, len(data.genes)))
    parts = [(means[:0], group[:0], subject[:0])]
    for row, members in enumerate(np.split(np.arange(len(rows)), np.bincount(group).cumsum()[:-1])):
        block = data.take(rows[members]).values if data.sparse else data.values[rows[members]]
        if len(block) == 1:
            means[row] = block[0]
            continue
        means[row] = means_by(block, np.zeros(len(block), int))[0]
        _, first, code, size = np.unique(unit[members], True, True, True)
        if (count := len(size)) > 1:
            share = size[:, None] / len(block) * np.sqrt(count / (count - 1))
            errors = np.nan_to_num(means_by(block, code) - means[row]) * share
            parts.append((errors, np.full(count, row), subject[members[first]]))
    return means, *map(np.concatenate, zip(*parts, strict=True))


def _units(data: Dataset, rows: np.ndarray, group: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A code shared by the samples that are one replicate at their time, and their subjects."""
    most = max(_MOST_REPLICATES // (group[-1] + 1), 2)
    nobody = np.full(len(rows), "")
    if data.sheet_has("subject"):
        code, names = pd.factorize(data.samples["subject"].iloc[rows], use_na_sentinel=False)
        visits = len(np.unique(code * len(rows) + group))
        if visits >= 2 * len(names) > 2 and visits > group[-1] + 1:
            return code, np.array(names, str)[code]
        if visits > group[-1] + 1:  # measurements of one subject at one time count once
            return np.unique(group * len(rows) + code, return_inverse=True)[1] % most, nobody
    return np.arange(len(rows)) % most, nobody
