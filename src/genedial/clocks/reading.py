"""From the values of a model's panel to its phases: what ``predict`` and ``evaluate`` share."""

from dataclasses import replace

import numpy as np
import pandas as pd

from genedial.clocks.draws import MOST_BUNCHED, OK, PhaseEstimate, statuses
from genedial.clocks.model import Model
from genedial.clocks.pooling import earn_pooling
from genedial.cycle.draws import Draws
from genedial.quality import Quality


def library_faults(quality: Quality) -> np.ndarray:
    """Per sample, ``OK``, or the fault of a library that is not to be read."""
    faults = statuses(len(quality.weights), {})
    for row in np.flatnonzero(quality.weights == 0):
        if quality.status[row] in ("failed", "shallow"):
            faults[row] = f"{quality.status[row]} library"
    return faults


def read_phases(
    model: Model,
    draws: Draws,
    *,
    faults: np.ndarray,
    study: np.ndarray | None = None,
    clock_prior: bool = False,
    any_spacing: bool = False,
) -> PhaseEstimate:
    """Each row's phase, with how many ``draws`` were pooled for it.

    A row with a fault is not read. With each row's ``study``, the studies are read as cohorts.
    """
    if (faulty := faults != OK).any():
        draws = replace(draws, values=np.where(faulty[:, None], np.nan, draws.values)).apart(faulty)
    draws, pooling, found = earn_pooling(model, draws)
    if study is not None:
        found = _by_cohort(model, draws, study, clock_prior)
    elif found is None or clock_prior:
        found = estimate(model, draws, clock_prior=clock_prior, any_spacing=any_spacing)
    status = np.where(faulty, faults, np.where(found.status == OK, pooling, found.status))
    columns = {"draws": draws.sizes[draws.group], **found.columns}
    return PhaseEstimate(np.where(found.told, found.phase, np.nan), status, columns, found.notes)


def _by_cohort(model: Model, draws: Draws, study: np.ndarray, clock_prior: bool) -> PhaseEstimate:
    parts, places = [], []
    for name in (names := pd.unique(study)):
        places.append(np.flatnonzero(study == name))
        found, outcome = model.estimate_cohort(draws.take(places[-1]), clock_prior=clock_prior)
        note = f"The study {name} {outcome}." if len(names) > 1 else f"The study {outcome}."
        parts.append(replace(found, notes=(note, *found.notes)))
    return PhaseEstimate.join(parts).take(np.argsort(np.concatenate(places)))


def estimate(
    model: Model, draws: Draws, *, clock_prior: bool = False, any_spacing: bool = False
) -> PhaseEstimate:
    """The model's estimate, with no phase for draws that the method cannot work from."""
    if clock_prior and not model.core.pools:
        raise model.unable("`clock_prior=True`")
    found = model.estimate(draws, **({"clock_prior": True} if clock_prior else {}))
    if model.draws_needed != 1:
        least = model.draws_needed or 3
        bunched = draws.bunching(model.period) > MOST_BUNCHED + 1e-9
        reasons = {
            "draw time unknown": np.isnan(draws.time),
            f"needs {least} or more timed draws": draws.sizes[draws.group] < least,
            "draws are bunched in one part of the day": bunched & (not any_spacing),
        }
        design = statuses(len(draws), reasons)
        found = replace(found, status=np.where(design == OK, found.status, design))
        for column in found.columns.values():
            column[design != OK] = np.nan
    return replace(found, phase=np.where(found.told, found.phase, np.nan))
