"""Which genes a TimeTeller model reads."""

import numpy as np

from genedial.clocks.training_set import Training

_FEW_GENES = 20
_USUAL_SIZE = 10
# A sample that lacks a panel gene is lost, so a gene must be in this share of the samples.
_PRESENT_IF_GIVEN, _PRESENT_IF_CHOSEN = 0.8, 0.95


def choose_panel(training: Training, size: int | None, period: float) -> tuple[Training, list[str]]:
    """The training data cut down to the panel, and any genes of a given panel left out."""
    values = training.data.values
    size = size or (_FEW_GENES if values.shape[1] <= _FEW_GENES else _USUAL_SIZE)
    chosen = size < values.shape[1]
    present = 1 - np.isnan(values).mean(axis=0)
    usable = np.fmax.reduce(values) > np.fmin.reduce(values)
    usable &= present >= (_PRESENT_IF_CHOSEN if chosen else _PRESENT_IF_GIVEN)
    dropped = [] if chosen else list(training.data.genes[~usable])
    if not usable.all():
        training = training.keep(np.flatnonzero(usable))
    if usable.sum() <= size:
        return training, dropped

    from genedial.rhythm import rank_genes

    best = rank_genes(training.data, training.phase, period=period).index[:size]
    return training.keep(training.columns(best)), dropped
