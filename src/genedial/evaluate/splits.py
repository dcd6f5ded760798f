"""Which samples train and which are tested, with no subject on both sides."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from genedial.cycle.draws import subject_codes
from genedial.data import Dataset, combine
from genedial.errors import InputError, listing
from genedial.parallel import Rng
from genedial.stats.holdout import grouped_folds

_FOLDS = 5


class Split(NamedTuple):
    train: np.ndarray
    test: np.ndarray


def make_splits(
    data: Dataset, hold_out: str | None, folds: int | None, rng: Rng
) -> tuple[list[Split], list[str]]:
    """Five folds of subjects, or each value of a column in turn; and notes on what was done."""
    if folds is not None and folds < 2:
        raise InputError(f"`folds=` must be 2 or more, not {folds}.")
    subject = subject_codes(data)
    name = hold_out or "subject"
    unit = pd.factorize(data.column(name), sort=True)[0] if hold_out else subject
    if unit.min() < 0:
        raise InputError(f"Some samples have a blank {name}, so they cannot be held out by it.")
    if unit.max() < 1:
        raise InputError(
            f"All samples share one {name}, so none can be held out. If each sample is a different "
            "animal, remove the sheet's subject column; or test on another study with `test=`."
        )
    tests = grouped_folds(unit, folds or (unit.max() + 1 if hold_out else _FOLDS), rng)
    splits = [Split(~np.isin(subject, subject[test]), test) for test in tests]
    notes = [f"Held out by {name}: {unit.max() + 1:,} in {len(tests):,} folds."]
    if not data.sheet_has("subject"):
        notes.append("The sheet names no subjects. If one gave several series, errors are too low.")
    shared = [(~split.test & ~split.train).sum() / (~split.test).sum() for split in splits]
    if max(shared) > 0.5 and name.casefold() == "study":
        notes.append("The studies reuse subject names, which were taken as different subjects.")
        return [Split(~test, test) for test in tests], notes
    if max(shared) == 1:
        raise InputError(
            f"Holding out a {name} leaves no other subjects to train on. Hold out by subject; "
            "errors are then compared between conditions."
        )
    if max(shared):
        notes.append(f"A subject with a held-out {name} was left out of that fold's training too.")
    return splits, notes


def with_test_set(train: Dataset, test: Dataset) -> tuple[Dataset, list[Split], list[str]]:
    """Both sets as one, the split between them, and a note on what was done."""
    both = combine([train, test]).merged()
    held = np.arange(len(both)) >= len(train)
    who = pd.MultiIndex.from_frame(both.samples[["study", "subject"]])
    if len(shared := who[held].intersection(who[~held])):
        names = listing(shared.get_level_values("subject"))
        raise InputError(f"The training and test data share subjects of one study: {names}.")
    return both, [Split(~held, held)], ["Trained once, and tested on separate data."]
