"""From the values of a model's panel to its phases: what ``predict`` and ``evaluate`` share."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from genedial.clocks.draws import MOST_BUNCHED, OK, PhaseEstimate, statuses
from genedial.clocks.model import Model
from genedial.cycle.agreement import disagreement
from genedial.cycle.draws import Draws
from genedial.quality import Quality

STRAY = "contradicts its series: read alone"
DISSOLVED = "its series is not one clock: read alone"

# Log Bayes factors, against one draw and against a whole series.
_STRAY_ODDS, _SERIES_ODDS = 4.0, 8.0
_NEAR_WORST = 0.7  # a bad draw makes the others look bad too, so only the worst go in each round
_ROUNDS = 3
_MOST_STRAYS = 1 / 3


def library_faults(quality: Quality) -> np.ndarray:
    """Per sample, ``OK``, or the fault of a library that is not to be read."""
    kinds = ("failed", "shallow") if quality.found and not quality.keep_suspects else ()
    return statuses(len(quality.data), {f"{k} library": quality.status == k for k in kinds})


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
    draws, pooling, found = _earn_pooling(model, draws)
    if study is not None:
        found = _by_cohort(model.able_to("`cohort=True`"), draws, study, clock_prior)
    elif found is None or clock_prior:
        found = estimate(model, draws, clock_prior=clock_prior, any_spacing=any_spacing)
    status = np.where(faulty, faults, np.where(found.status == OK, pooling, found.status))
    columns = {"draws": draws.sizes[draws.group], **found.columns}
    return PhaseEstimate(np.where(found.told, found.phase, np.nan), status, columns, found.notes)


def _earn_pooling(model: Model, draws: Draws) -> tuple[Draws, np.ndarray, PhaseEstimate | None]:
    """The draws, pooled only where they can be one running clock, and why any is alone.

    Last comes the model's estimate for those draws, if it had to be made.
    """
    core = model.core
    if model.draws_needed == 1 and not core.pools:
        draws = Draws.alone(draws.values, draws.time)
    if not core.pools or len(draws.sizes) == len(draws):
        return draws, statuses(len(draws), {}), None
    panel = replace(draws, values=draws.values[:, model.core_columns()])
    is_panel = len(core.genes) == len(model.genes)
    found = (model if is_panel else core).estimate(panel)
    stray, dissolved = _contradictions(core, panel, found.phase)
    alone, status = stray | dissolved, statuses(len(draws), {DISSOLVED: dissolved, STRAY: stray})
    if is_panel and alone.any():
        changed = np.isin(draws.group, draws.group[alone])
        parts = [found.take(~changed), model.estimate(panel.apart(alone).take(changed))]
        found = PhaseEstimate.join(parts).take(np.argsort(np.argsort(changed, kind="stable")))
    return draws.apart(alone), status, found if is_panel else None


def _contradictions(model: Any, draws: Draws, phase: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Masks of the draws that contradict their series, and of those whose series falls apart."""
    series, count = draws.group, len(draws.sizes)
    stray, broken = np.zeros(len(draws), bool), np.zeros(count, bool)
    unsettled = draws.sizes > 1
    for done in range(_ROUNDS):
        rows = np.flatnonzero(unsettled[series] & ~stray)
        if not len(rows):
            break
        part = draws.take(rows)
        at = (model.estimate(part).phase if done else phase[rows]) / model.period
        odds = disagreement(model.reference.cycle, part, at, model.calibration.temperature)
        worst = np.full(count, -np.inf)
        np.maximum.at(worst, series[rows], odds)
        stray[rows] = odds > np.maximum(_STRAY_ODDS, _NEAR_WORST * worst)[series[rows]]
        unsettled = worst > _STRAY_ODDS
        broken |= ~unsettled & (np.bincount(series[rows], odds, count) > _SERIES_ODDS)
    broken |= unsettled | (np.bincount(series, stray) > _MOST_STRAYS * draws.sizes)
    return stray, broken[series]


def _by_cohort(model: Any, draws: Draws, study: np.ndarray, clock_prior: bool) -> PhaseEstimate:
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
    if clock_prior:
        found = model.able_to("`clock_prior=True`").estimate(draws, clock_prior=True)
    else:
        found = model.estimate(draws)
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
