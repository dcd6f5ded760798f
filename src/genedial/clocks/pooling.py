"""Draws are pooled only if they can be one running clock."""

from dataclasses import replace

import numpy as np

from genedial.clocks.draws import statuses
from genedial.clocks.model import Model
from genedial.cycle.draws import Draws

STRAY = "contradicts its series: read alone"
DISSOLVED = "its series is not one clock: read alone"

# Log Bayes factors, against one draw and against a whole series.
_STRAY_ODDS, _SERIES_ODDS = 4.0, 8.0
_NEAR_WORST = 0.7  # a bad draw makes the others look bad too, so only the worst go in each round
_ROUNDS = 3
_MOST_STRAYS = 1 / 3


def earn_pooling(model: Model, draws: Draws) -> tuple[Draws, np.ndarray]:
    """The draws as the model will pool them, and each one's status: ``OK``, or why it is alone."""
    if model.draws_needed == 1 and not model.core.pools:
        draws = Draws.alone(draws.values, draws.time)
    panel = replace(draws, values=draws.values[:, model.core_columns()])
    stray, dissolved = _contradictions(model.core, panel)
    status = statuses(len(draws), {DISSOLVED: dissolved, STRAY: stray})
    return draws.apart(stray | dissolved), status


def _contradictions(model: Model, draws: Draws) -> tuple[np.ndarray, np.ndarray]:
    """Masks of the draws that contradict their series, and of those whose series falls apart."""
    series, count = draws.group, len(draws.sizes)
    stray, broken = np.zeros(len(draws), bool), np.zeros(count, bool)
    unsettled = draws.sizes > 1
    for _ in range(_ROUNDS):
        rows = np.flatnonzero(unsettled[series] & ~stray)
        if not len(rows):
            break
        odds = model.disagreement(draws.take(rows))
        worst = np.full(count, -np.inf)
        np.maximum.at(worst, series[rows], odds)
        stray[rows] = odds > np.maximum(_STRAY_ODDS, _NEAR_WORST * worst)[series[rows]]
        unsettled = worst > _STRAY_ODDS
        broken |= ~unsettled & (np.bincount(series[rows], odds, count) > _SERIES_ODDS)
    broken |= unsettled | (np.bincount(series, stray) > _MOST_STRAYS * draws.sizes)
    return stray, broken[series]
