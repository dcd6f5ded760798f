"""Draws are pooled only if they can be one running clock."""

from dataclasses import replace
from typing import Any

import numpy as np

from genedial.clocks.draws import PhaseEstimate, statuses
from genedial.clocks.model import Model
from genedial.cycle.agreement import disagreement
from genedial.cycle.draws import Draws

STRAY = "contradicts its series: read alone"
DISSOLVED = "its series is not one clock: read alone"

# Log Bayes factors, against one draw and against a whole series.
_STRAY_ODDS, _SERIES_ODDS = 4.0, 8.0
_NEAR_WORST = 0.7  # a bad draw makes the others look bad too, so only the worst go in each round
_ROUNDS = 3
_MOST_STRAYS = 1 / 3


def earn_pooling(model: Model, draws: Draws) -> tuple[Draws, np.ndarray, PhaseEstimate | None]:
    """The draws as the model will pool them, and each one's status: ``OK``, or why it is alone.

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
