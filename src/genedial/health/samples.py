"""Each sample's amplitude and call, read in the light of its group."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from genedial.cycle.grid import log_sum, tempered
from genedial.health.clock import GroupClock
from genedial.health.panel import ClockGenes
from genedial.health.ring import Ring
from genedial.health.still import standing_still
from genedial.health.verdict import DISRUPTED, HEALTHY, OK, UNDETERMINED, Verdict

SHARES = (np.arange(100) + 0.5) / 100
ODD = "unlike the rest of its group: check its label and its quality"
SHIFTED = "reads hours away from its time, as a shifted, stopped or mislabelled clock would"
STILL = "lies where stopped clocks could, off the ring or in a crowd: a second draw would settle it"
UNCLEAR = "could be either kind of clock in its group: a second, timed draw would help"

_GAINS = np.linspace(0, 2, 11)
_HEALTHY_SD = 0.25  # of healthy clocks' amplitudes, between tissues and subjects
_TEMPERATURE = 2.0  # genes stray together, so a sample says less than its genes would apart
_SURE = 0.9
_DRIVERS = 3


def judge_samples(clock: GroupClock, verdict: Verdict, healthy: Ring) -> tuple[pd.DataFrame, Any]:
    """A row per sample, and the posterior of the share of broken clocks, on ``SHARES``."""
    panel, own = clock.panel, clock.ring
    # A clock that hardly moves has no offset of its own.
    offset = own.offset if verdict.call == HEALTHY or np.isnan(own.offset) else healthy.offset
    full = replace(own, curve=healthy.curve, offset=offset)
    if verdict.call == HEALTHY:
        ratio = own.log_likelihood(panel, (0, 0.2)) - own.log_likelihood(panel, (0.7, 1, 1.3))
    else:
        ratio = own.log_likelihood(panel, (0, 1)) - full.log_likelihood(panel, (0.6, 1))
    still = standing_still(panel, own) if verdict.call == HEALTHY else np.zeros(len(panel), bool)
    evidence = np.where(clock.odd | still, 0, ratio) / _TEMPERATURE
    chance, share = _broken(evidence, verdict)
    if unclear := round(len(SHARES) * still.mean()):  # as likely as not, some of those are broken
        share = np.convolve(share, np.r_[unclear, np.ones(unclear)])[: len(SHARES)]
        share /= share.sum()
    reasons = {
        verdict.status: np.full(len(panel), verdict.call == UNDETERMINED),
        ODD: clock.odd,
        SHIFTED: own.off_schedule(panel) & (verdict.call == HEALTHY),
        STILL: still,
        UNCLEAR: np.abs(chance - 0.5) < _SURE - 0.5,
    }
    status = np.select(list(reasons.values()), list(reasons), OK)
    call = np.where(status == OK, np.where(chance > 0.5, DISRUPTED, HEALTHY), UNDETERMINED)
    # Where the genes vary as much as healthy ones do, it is their order that is lost.
    expected = (healthy.curve**2).sum() / 2 + healthy.variance.sum()
    varied = np.nanvar(clock.usual.values, axis=0).sum() > 0.6 * expected
    kinds = {
        "incoherent" if varied and verdict.call == DISRUPTED else "damped": call == DISRUPTED,
        "shifted": status == SHIFTED,
    }
    table = scores(panel, full, np.nan_to_num(verdict.amplitude[0], nan=1), own.curve).assign(
        call=call,
        place=healthy.places(panel.values - own.level),
        status=status,
        phase=np.where((call == HEALTHY) | (status == SHIFTED), own.best_phase(panel), np.nan),
        departure=np.select(list(kinds.values()), list(kinds), np.array(None)),
    )
    return table, share


def _broken(log_ratio: np.ndarray, verdict: Verdict) -> tuple[np.ndarray, np.ndarray]:
    """Each sample's chance of a broken clock, and the posterior of their share."""
    joint = np.log(SHARES) + log_ratio[:, None]
    either = log_sum(joint, np.log(1 - SHARES) + 0 * joint)
    share = tempered((either.sum(axis=0) - np.log(SHARES * (1 - SHARES)) / 2)[None])[0]
    chances = np.exp(joint - either)
    if verdict.call != DISRUPTED:
        return chances @ share, share
    # In a noisy group some working clocks can hide: as many as its amplitude leaves room for.
    hidden = np.clip(verdict.amplitude**2 - verdict.amplitude[0] ** 2, 0, 0.99)
    most = np.searchsorted(SHARES, 1 - np.quantile(hidden, 0.975)) - 1
    above = share[::-1].cumsum()[::-1] * (1 - hidden >= SHARES[:, None]).mean(axis=1)
    capped = chances[:, np.minimum(np.arange(len(SHARES)), max(most, 0))]
    return capped @ share, -np.diff(above, append=0)


def scores(panel: ClockGenes, ring: Ring, usual: float, seen: np.ndarray) -> pd.DataFrame:
    """The amplitude of each sample on a healthy ring, from its own values alone.

    The curves ``seen`` in its group differ from the ring's by more than the group's ``usual``
    amplitude, and a sample's differ from its group's; both count as noise.
    """
    from scipy.special import ndtr

    unlike = ((seen - usual * ring.curve) ** 2 + (_HEALTHY_SD * seen) ** 2).sum(axis=0) / 2
    ring, gains = replace(ring, variance=ring.variance + unlike), max(usual, 1.0) * _GAINS
    posterior = tempered(ring.log_likelihoods(panel, gains), _TEMPERATURE)
    amplitude = posterior @ gains
    sd = np.sqrt(posterior @ gains**2 - amplitude**2 + _HEALTHY_SD**2)
    return pd.DataFrame({"amplitude": amplitude, "p_value": ndtr((amplitude - 1) / sd)}, panel.rows)


def distances(panel: ClockGenes, healthy: Ring) -> pd.DataFrame:
    """How far each sample's levels are from the nearest point of the ring, and in which genes."""
    gaps = panel.values - healthy.level - nearest(panel, healthy)
    gaps -= np.nanmean(gaps, axis=1, keepdims=True)
    worst = np.argsort(-np.nan_to_num(np.abs(gaps)), axis=1)[:, :_DRIVERS]
    words = np.array([[f"{gene} low", f"{gene} high"] for gene in panel.genes], object)
    named = words[worst, (np.take_along_axis(gaps, worst, axis=1) > 0).astype(int)]
    columns = {"distance": np.nanstd(gaps, axis=1), "drivers": list(map(", ".join, named))}
    return pd.DataFrame(columns, panel.rows)


def nearest(panel: ClockGenes, ring: Ring) -> np.ndarray:
    """For each sample the ring's nearest point, if the whole sample may be shifted."""
    x = panel.values - ring.level
    x -= np.nanmean(x, axis=1, keepdims=True)
    points = ring.points - ring.points.mean(axis=1, keepdims=True)
    squares = np.isfinite(x) @ points.T**2 - 2 * np.nan_to_num(x) @ points.T
    return ring.points[squares.argmin(axis=1)]
