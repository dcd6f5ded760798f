"""Fit each batch of a cohort by itself, to see whether they can be fitted together."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from genedial.cycle.cohort import fit_cohort
from genedial.cycle.curves import Cycle
from genedial.errors import listing
from genedial.parallel import Rng
from genedial.stats.groups import centred_by

_SURELY_BUNCHED = 0.05
_MOST_UNEQUAL = 1.8


@dataclass(frozen=True)
class Batches:
    """What the batches show.

    Attributes
    ----------
    values
        The values to fit together. A batch from one part of the day is blank, since taking out
        its mean would erase its hour, and batches of unequal amplitude are scaled alike.
    go_round
        Whether most of the remaining samples are in batches that go round the cycle.
    alike
        Whether their amplitudes were alike.
    """

    values: np.ndarray
    go_round: bool
    alike: bool
    notes: tuple[str, ...]


def fit_batches(cycle: Cycle, values: np.ndarray, sheet: pd.DataFrame, rng: Rng) -> Batches:
    """``sheet`` has a column for each way in which the samples fall into batches."""
    aside, go_round = np.zeros((2, len(values)), bool)
    names, unequal = [], []
    for column in sheet:
        batch, labels = pd.factorize(sheet[column])
        gains = np.full(len(labels), np.nan)
        for code, label in enumerate(labels):
            if not (fit := fit_cohort(cycle, values[batch == code], vague=True, rng=rng)):
                continue
            if fit.coverage == "bunched" and fit.spread.all_round < _SURELY_BUNCHED:
                aside[batch == code] = True
                names.append(f"{column} {label}")
            else:
                go_round[batch == code] |= fit.coverage == "round"
                gains[code] = fit.spread.gain_if_round
        if np.fmax.reduce(gains) > _MOST_UNEQUAL * np.fmin.reduce(gains):
            scale = np.nan_to_num(np.nanmean(gains) / gains, nan=1)
            values = values + centred_by(values, batch) * (scale[batch, None] - 1)
            unequal.append(str(column))
    notes = [f"Read alone, since they show no whole cycle: {listing(names)}."] if names else []
    if unequal:
        notes.append(f"The clock's amplitude differs by {listing(unequal)}, and was evened out.")
    values = np.where(aside[:, None], np.nan, values)
    return Batches(values, 2 * go_round[~aside].sum() > (~aside).sum(), not unequal, tuple(notes))
