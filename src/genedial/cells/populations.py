"""Populations, which are made of pools. Donors, and never cells, are their replicates."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from genedial import circular
from genedial.cells.labels import codes, members
from genedial.cells.phases import LEVEL, VAGUE_ARC
from genedial.cycle.cohort.phases import arc_ends

VAGUE_SPREAD = 6 / 24  # an interval this wide says nothing of the spread
OUT_OF_STEP = 3 / 24  # the spread beyond which cells lose over a quarter of their sum's rhythm
WEAK = 0.6  # of the model's amplitude
MOST_SPREAD = 10 / 24  # as good as even
_SHARP = 0.25  # the half-width beyond which a pool's phase would blur its donor's others
_NO_MEAN = 0.25  # the resultant under which donors have no common phase


class Pools(NamedTuple):
    """Each pool's labels, donor (or −1), tissue, count of cells, and fit from ``pool_phases``.

    ``kind`` names the labels of cell types.
    """

    labels: pd.DataFrame
    kind: Sequence[str]
    donor: np.ndarray
    tissue: np.ndarray
    cells: np.ndarray
    fits: np.ndarray
    period: float


def populations(pools: Pools, by: Sequence[str]) -> pd.DataFrame:
    """A row for each combination of values in the columns ``by``."""
    labels, _, donor, tissue, cells, fits, period = pools
    groups = list(members(codes(labels, by)).values())
    found = np.array([_pooled(fits[own], donor[own], cells[own]) for own in groups])
    phase, half, spread, amplitude = *found[:, :2].T, found[:, 2:5].T, found[:, 5:].T
    phase = np.where(half < VAGUE_ARC / 2, phase, np.nan)
    calls = {
        "weak": amplitude[2] < WEAK,
        "out of step": spread[1] > OUT_OF_STEP,
        "in step": (spread[2] < OUT_OF_STEP) & ~np.isnan(phase),
    }
    # Cells with no rhythm to speak of, or too few counts to show it, have no spread either.
    unknown = (spread[2] - spread[1] > VAGUE_SPREAD) & ~calls["out of step"]
    columns = {
        **arc_ends(phase, np.where(np.isnan(phase), 0.5, half), period),
        "spread": np.where(unknown, np.nan, spread[0] * period),
        "cells": [cells[own].sum() for own in groups],
        "spread_lower": spread[1] * period,
        "spread_upper": spread[2] * period,
        **dict(zip(("amplitude", "amplitude_lower", "amplitude_upper"), amplitude, strict=True)),
        "donors": [len(set(donor[own]) - {-1}) for own in groups],
        "call": np.select(list(calls.values()), list(calls), "unclear"),
        "tissue": [tissue[own[cells[own].argmax()]] for own in groups],
    }
    labels = labels[list(by)].iloc[[own[0] for own in groups]].reset_index(drop=True)
    labels.columns = pd.Index([f"{name}_label" if name in columns else name for name in by])
    return pd.concat([labels, pd.DataFrame(columns)], axis=1)


def _pooled(each: np.ndarray, donor: np.ndarray, cells: np.ndarray) -> np.ndarray:
    """The fits of several pools as one.

    Each donor weighs the same. The errors of pools are mostly shared, so they do not average out;
    the differences between donors are added to them.
    """
    if len(each) == 1:
        return each[0]
    donor = pd.factorize(donor)[0]
    weights = cells / np.bincount(donor, cells)[donor]
    unit = np.nan_to_num(np.exp(2j * np.pi * each[:, 0]))
    vectors = unit[:, None] * np.exp(-((2 * np.pi * each[:, 2:5]) ** 2) / 2)
    placed = ~np.isnan(each[:, 0])
    sharp = placed & (each[:, 1] < _SHARP)
    placed &= sharp | (np.bincount(donor, sharp)[donor] == 0)

    def mean(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
        return weights @ values / (weights.sum() + 1e-12)

    def spread(weights: np.ndarray) -> np.ndarray:
        if not (weights * placed).any():
            return mean(each[:, 2:5], weights)
        # A pool with no phase counts if it is spread evenly, but not if it is only unknown.
        known = placed | (each[:, 3] > OUT_OF_STEP)
        length = np.abs(mean(vectors, weights * known)).clip(1e-9, 1)
        return np.minimum(np.sqrt(-2 * np.log(length)) / (2 * np.pi), MOST_SPREAD)

    def margin(statistic: Callable[[np.ndarray], Any]) -> float:
        return _jackknife(lambda out: statistic(weights * (donor != out)), donor.max() + 1)

    unit = unit * placed
    centre = mean(unit, weights * placed)
    phase = circular.wrap(np.angle(centre) / (2 * np.pi), 1.0)
    turn = margin(lambda w: np.angle(mean(unit, w) * centre.conjugate()) / (2 * np.pi))
    half = np.hypot(mean(each[:, 1], weights * placed), turn)
    return np.r_[
        phase if abs(centre) > _NO_MEAN and half < 0.5 else np.nan,
        half,
        _widened(spread(weights), margin(lambda w: spread(w)[0])).clip(0, MOST_SPREAD),
        _widened(mean(each[:, 5:], weights), margin(lambda w: mean(each[:, 5], w))).clip(0),
    ]


def _jackknife(without: Callable[[int], float], donors: int) -> float:
    """Half of Student's interval, from the statistic with each donor left out."""
    if donors < 2:
        return 0.0
    from scipy.special import stdtrit

    error = np.std([without(donor) for donor in range(donors)]) * np.sqrt(donors - 1)
    return float(stdtrit(donors - 1, (1 + LEVEL) / 2) * error)


def _widened(estimate: np.ndarray, margin: float) -> np.ndarray:
    return estimate[0] + np.array([0, -1, 1]) * np.hypot(estimate - estimate[0], margin)
