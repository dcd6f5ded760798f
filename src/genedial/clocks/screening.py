"""Which genes and samples a method can learn from."""

from dataclasses import replace

import numpy as np

from genedial.clocks.draws import MOST_BUNCHED
from genedial.clocks.training_set import Training
from genedial.cycle.draws import Draws
from genedial.errors import InputError
from genedial.stats.fdr import q_values
from genedial.stats.harmonic import Waves

LEAST_GENES = 3

_MOST_MISSING = 0.05
_LEAST_SAMPLES = 8
_FALSE_DISCOVERY = 0.05


def is_flat(values: np.ndarray) -> np.ndarray:
    """Which rows have one value for every gene, as a failed assay does."""
    same = np.fmax.reduce(values, axis=1) == np.fmin.reduce(values, axis=1)
    same[same] = np.count_nonzero(~np.isnan(values[same]), axis=1) > 2  # two may tie by chance
    return same


def well_measured(training: Training) -> tuple[Training, tuple[str, ...]]:
    """Training data with no gaps and no constant gene, and sentences on what that took.

    A gene may be missing in one sample or 5% of them, and there it gets its mean. A sample must
    have most of those genes.
    """
    training, notes = _without_failed(training)
    missing = np.isnan(training.data.values)
    genes = missing.sum(axis=0) <= max(1, _MOST_MISSING * len(missing))
    _require_genes(genes.sum())
    if not genes.all():
        training = training.keep(np.flatnonzero(genes))
        notes += (f"Genes left out for missing over 5% of training values: {(~genes).sum():,}.",)
    sparse = missing.sum(axis=1, where=genes) * 2 >= genes.sum()
    training, more = _without(training, sparse, "lacking most genes")
    if (gaps := np.isnan(training.data.values)).any():
        filled = np.where(gaps, np.nanmean(training.data.values, axis=0), training.data.values)
        training = replace(training, data=training.data.with_values(filled))
        more += (f"Missing training values replaced by the gene's mean: {gaps.sum():,}.",)
    training = training.complete()
    _require_genes(len(training.data.genes))
    return training, notes + more


def round_the_day(training: Training, period: float) -> tuple[Training, tuple[str, ...]]:
    """The samples of the series that are spread round the cycle, and sentences on any others."""
    training, notes = _without_failed(training)
    training, more = _without(
        training,
        by_series(training).bunching(period) > MOST_BUNCHED + 1e-9,
        "lacking other draws of their series round the cycle",
        " The sheet's subject or series column says which samples belong together.",
    )
    return training, notes + more


def by_series(training: Training) -> Draws:
    """The samples pooled by series. Their phases space them, so draw times are not needed."""
    return Draws.pooled(training.data.values, training.phase, training.data.series_codes())


def _without_failed(training: Training) -> tuple[Training, tuple[str, ...]]:
    values = training.data.values
    return _without(training, is_flat(values) | np.isnan(values).all(axis=1), "being flat or empty")


def _without(
    training: Training, rows: np.ndarray, reason: str, advice: str = ""
) -> tuple[Training, tuple[str, ...]]:
    if not rows.any():
        return training, ()
    note = f"Training samples left out for {reason}: {rows.sum():,} of {len(rows):,}."
    if (~rows).sum() < _LEAST_SAMPLES:
        raise InputError(f"{note} This method needs {_LEAST_SAMPLES} or more to remain.{advice}")
    return training.take(~rows), (note,)


def _require_genes(count: int) -> None:
    if count < LEAST_GENES:
        raise InputError(
            f"This method needs {LEAST_GENES} or more genes that vary and have a value in 95% of "
            f"the training samples, and there are {count}."
        )


def require_rhythm(waves: Waves) -> int:
    """How many genes follow the phase, at a false discovery rate of 5%. None is an error."""
    if count := int((q_values(waves.p_value[waves.spread > 0]) <= _FALSE_DISCOVERY).sum()):
        return count
    raise InputError(
        "No gene follows the training times more than chance allows, so there is nothing "
        "to learn. Check the times and their unit, and that the samples match the sheet."
    )
