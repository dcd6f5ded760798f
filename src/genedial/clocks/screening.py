"""Which genes and samples a method can learn from."""

from dataclasses import replace

import numpy as np

from genedial.clocks.draws import MOST_BUNCHED
from genedial.clocks.training_set import LEAST_SAMPLES, Training
from genedial.errors import InputError
from genedial.stats.fdr import q_values
from genedial.stats.harmonic import Waves

LEAST_GENES = 3

_MOST_MISSING = 0.05
_FALSE_DISCOVERY = 0.05
_GLANCE = 32  # genes that show nearly every sound sample to vary


def is_flat(values: np.ndarray) -> np.ndarray:
    """Which rows have one value for every gene, as a failed assay does."""
    same = ~_varies(values[:, :_GLANCE])
    rest = values[same]
    same[same] = ~_varies(rest) & ((~np.isnan(rest)).sum(axis=1) > 2)  # two may tie by chance
    return same


def _varies(values: np.ndarray) -> np.ndarray:
    return np.fmax.reduce(values, axis=1) > np.fmin.reduce(values, axis=1)


def well_measured(training: Training) -> Training:
    """Training data with no gaps and no constant gene.

    A gene may be missing in one sample or 5% of them, and there it gets its mean. A sample must
    have most of those genes.
    """
    training = _without_failed(training)
    if (missing := np.isnan(training.data.values)).any():
        training = _without_gaps(training, missing)
    values = training.data.values
    return _only(training, (values != values[0]).any(axis=0))


def _without_gaps(training: Training, missing: np.ndarray) -> Training:
    genes = missing.sum(axis=0) <= max(1, _MOST_MISSING * len(missing))
    training = _only(training, genes)
    if lost := (~genes).sum():
        training = training.noting(
            f"Genes left out for missing over 5% of training values: {lost:,}."
        )
    sparse = missing.sum(axis=1, where=genes) * 2 >= genes.sum()
    training = _without(training, sparse, "lacking most genes")
    if (gaps := np.isnan(training.data.values)).any():
        filled = np.where(gaps, np.nanmean(training.data.values, axis=0), training.data.values)
        note = f"Missing training values replaced by the gene's mean: {gaps.sum():,}."
        training = replace(training, data=training.data.with_values(filled)).noting(note)
    return training


def round_the_day(training: Training) -> Training:
    """The samples of the series that are spread round the cycle."""
    return _without(
        training := _without_failed(training),
        training.draws().bunching(training.period) > MOST_BUNCHED + 1e-9,
        "lacking other draws of their series round the cycle",
        " The sheet's subject or series column, or the groups of fit, say which belong together.",
    )


def _without_failed(training: Training) -> Training:
    values = training.data.values
    return _without(training, is_flat(values) | np.isnan(values).all(axis=1), "being flat or empty")


def _without(training: Training, rows: np.ndarray, reason: str, advice: str = "") -> Training:
    note = f"Training samples left out for {reason}: {rows.sum():,} of {len(rows):,}."
    if (~rows).sum() < LEAST_SAMPLES:
        raise InputError(f"{note} This method needs {LEAST_SAMPLES} or more to remain.{advice}")
    return training.take(~rows).noting(note) if rows.any() else training


def _only(training: Training, genes: np.ndarray) -> Training:
    if genes.sum() < LEAST_GENES:
        raise InputError(
            f"This method needs {LEAST_GENES} or more genes that vary and have a value in 95% of "
            f"the training samples, and there are {genes.sum()}."
        )
    return training if genes.all() else training.keep(np.flatnonzero(genes))


def require_rhythm(waves: Waves) -> int:
    """How many genes follow the phase, at a false discovery rate of 5%. None is an error."""
    if count := int((q_values(waves.p_value[waves.spread > 0]) <= _FALSE_DISCOVERY).sum()):
        return count
    raise InputError(
        "No gene follows the training times more than chance allows, so there is nothing "
        "to learn. Check the times and their unit, and that the samples match the sheet."
    )
