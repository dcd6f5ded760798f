"""The covariates that ordering allows for, and whether their batches can be fitted together."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from genedial.cycle.cohort import WIDEST_GAP, fit_cohort, widest_gap
from genedial.cycle.cohort.samples import LEAST_SAMPLES
from genedial.cycle.curves import Cycle
from genedial.data import Dataset
from genedial.errors import listing
from genedial.parallel import Rng
from genedial.stats.groups import centred_by

_SURELY_BUNCHED = 0.05
_MOST_UNEQUAL = 1.8
# Columns that are adjusted for unasked, and the least mean size of their groups. A condition may
# be an hour in disguise, so its groups must be large enough to show that.
_UNASKED = {"study": 4, "batch": 4, "tissue": 4, "genotype": 4, "condition": LEAST_SAMPLES}


def covariate_names(data: Dataset, asked: str | Sequence[str]) -> list[str]:
    """Those asked for, and the usual ones that split the samples into groups."""
    names = [asked] if isinstance(asked, str) else list(asked)
    for name in filter(data.sheet_has, _UNASKED):
        column = data.column(name)
        if column.notna().all() and 1 < column.nunique() <= len(data) / _UNASKED[name]:
            names.append(name)
    return list(dict.fromkeys(str(data.column(name).name) for name in names))


class Batches(NamedTuple):
    """What the batches show.

    Attributes
    ----------
    values
        The values to fit together, in which batches of unequal amplitude are scaled alike.
    aside, stopped
        The samples that are blank there, since their batch shows only one hour, which taking out
        its mean would erase; and those of them whose batch was taken round the day all the same.
    go_round, alike
        Whether most other samples are in batches that go round; and their amplitudes were alike.
    """

    values: np.ndarray
    aside: np.ndarray
    stopped: np.ndarray
    go_round: bool
    alike: bool
    notes: list[str]


def fit_batches(
    cycle: Cycle, values: np.ndarray, known: np.ndarray, sheet: pd.DataFrame, rng: Rng
) -> Batches:
    """Fit each group by itself, of each column of ``sheet`` that has a few large groups."""
    aside, stopped, go_round = np.zeros((3, len(values)), bool)
    names, unequal = [], []
    for column in (
        name for name in sheet if 1 < sheet[name].nunique() <= len(sheet) / LEAST_SAMPLES
    ):
        batch, labels = pd.factorize(sheet[column])
        gains = np.full(len(labels), np.nan)
        for code, label in enumerate(labels):
            if not (fit := fit_cohort(cycle, values[batch == code], vague=True, rng=rng)):
                continue
            if fit.coverage == "bunched" and fit.spread.all_round < _SURELY_BUNCHED:
                aside[batch == code] = True
                stopped[batch == code] |= widest_gap(known[batch == code]) < WIDEST_GAP
                names.append(f"{column} {label}")
            else:
                go_round[batch == code] |= fit.coverage == "round"
                gains[code] = fit.spread.gain
        if np.fmax.reduce(gains) > _MOST_UNEQUAL * np.fmin.reduce(gains):
            scale = np.nan_to_num(np.nanmean(gains) / gains, nan=1)
            values = values + centred_by(values, batch) * (scale[batch, None] - 1)
            unequal.append(str(column))
    why = "Read alone, since they are of one part of the day or their clock has stopped"
    notes = [f"{why}: {listing(names)}."] if names else []
    if unequal:
        notes.append(f"The clock's amplitude differs by {listing(unequal)}, and was evened out.")
    values = np.where(aside[:, None], np.nan, values)
    most = 2 * go_round[~aside].sum() > (~aside).sum()
    return Batches(values, aside, stopped, most, not unequal, notes)
