"""A dial model's cycle and calibration on a lab's own platform."""

import numpy as np

from genedial.clocks.dial.calibration import calibrate
from genedial.clocks.dial.folds import Fold, HeldOut
from genedial.cycle.adaptation import adapt
from genedial.cycle.curves import Cycle
from genedial.cycle.fitting import TimedDraws
from genedial.cycle.posterior import Calibration
from genedial.stats.holdout import grouped_folds, held_out_units

_FOLDS = 6


def adapted_parts(cycle: Cycle, timed: TimedDraws) -> tuple[Cycle, Calibration]:
    """The cycle given these draws, and its calibration on those of them that are held out."""
    units = held_out_units(timed.subject, timed.draws.values, timed.phase)

    def moved(rows: np.ndarray) -> tuple[np.ndarray, Cycle]:
        values = timed.draws.values[rows]
        genes = np.flatnonzero(~np.isnan(values).all(axis=0))
        subjects = len(np.unique(units[rows]))
        return genes, adapt(cycle.keep(genes), values[:, genes], timed.phase[rows], subjects)

    folds = []
    for held in grouped_folds(units, _FOLDS, 0):
        genes, part = moved(~held)
        folds.append(Fold(part, timed.keep(genes).take(held)))
    calibration = calibrate(HeldOut(folds, []))
    # A few subjects show little of how subjects differ.
    unseen = cycle.priors.time_sd * np.sqrt(3 / len(np.unique(units)))
    scatter = float(np.hypot(calibration.scatter, unseen))
    return moved(np.arange(len(units)))[1], calibration.model_copy(update={"scatter": scatter})
