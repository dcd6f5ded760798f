"""A clock that does not run tells no time."""

from dataclasses import replace

import numpy as np
import pandas as pd

from genedial import circular
from genedial.clocks.draws import MOST_BUNCHED, STOPPED, PhaseEstimate
from genedial.clocks.model import Model
from genedial.cycle.draws import Draws
from genedial.errors import listing
from genedial.stats.groups import combined, means_by

_GROUPS = ("study", "condition", "genotype", "tissue")
_LEAST_SAMPLES = 4
_ONE_HOUR = 0.85  # a mean resultant length: an SD of about two hours
_PINNED = (
    "show about one hour at all times of day, so their arcs are the whole day. Either their clock "
    "is damped, or this platform's offsets outweigh it; a model adapted to healthy samples from it "
    "(`base=` in training) has no such offsets."
)


def as_stopped(
    found: PhaseEstimate, stopped: np.ndarray, alone: np.ndarray, period: float
) -> PhaseEstimate:
    """With no ``clock_phase`` in these rows, and the whole day as the arc of those read alone.

    The clock's targets stop with it, and one draw cannot tell them from the genes that run on.
    """
    stopped, columns = stopped & found.told, found.columns
    withheld = {
        "lower": np.where(stopped & alone, 0, columns["lower"]),
        "upper": np.where(stopped & alone, period, columns["upper"]),
        "clock_phase": np.where(stopped, np.nan, columns["clock_phase"]),
    }
    status = np.where(stopped, STOPPED, found.status) if stopped.any() else found.status
    return replace(found, status=status, columns=columns | withheld)


def with_groups_checked(
    found: PhaseEstimate, model: Model, values: np.ndarray, time: np.ndarray, sheet: pd.DataFrame
) -> PhaseEstimate:
    """Stop the lone samples of a group whose clock shows one hour at all times of day.

    Offsets can pin a weak clock to one hour too, but its genes still move with the time. So the
    group must also show no clock when it is read as one series. If it does show one, a panel's
    narrow arcs at that hour are wrong all the same, and are withheld.
    """
    rows = np.flatnonzero((found.columns["draws"] == 1) & ~np.isnan(time + found.phase))
    if "clock_phase" not in found.columns or len(rows) < _LEAST_SAMPLES:
        return found
    labels = (sheet[name].to_numpy()[rows] for name in sheet if str(name).casefold() in _GROUPS)
    group = combined(0 * rows, *labels)
    claimed = np.where(_vague(found, model.period), np.nan, found.phase)
    hours = np.column_stack([time, claimed, found.columns["clock_phase"]])[rows]
    means = means_by(circular.to_unit(hours, model.period).reshape(len(rows), -1), group)
    sampled, *shown = np.hypot(means[:, ::2], means[:, 1::2]).T
    stuck = (np.bincount(group) >= _LEAST_SAMPLES) & (sampled < MOST_BUNCHED)
    stuck &= np.fmax(*shown) > _ONE_HOUR
    if not stuck.any():
        return found
    claims = (shown[0] > _ONE_HOUR) & (means_by(1.0 * np.isfinite(claimed[rows]), group) > 0.5)
    rows, group = rows[stuck[group]], group[stuck[group]]
    pooled = model.estimate(Draws.pooled(values[rows], time[rows], group))
    (stopped, pinned), by_panel = np.zeros((2, len(time)), bool), pd.isna(pooled.columns["tissue"])
    stopped[rows] = (pooled.status == STOPPED) | (by_panel & _vague(pooled, model.period))
    pinned[rows] = by_panel & claims[group] & ~stopped[rows]
    notes = [f"{listing(sheet.index[pinned])} {_PINNED}"] if pinned.any() else []
    found = replace(found, notes=(*notes, *found.notes))
    widened = replace(as_stopped(found, pinned, pinned, model.period), status=found.status)
    return as_stopped(widened, stopped, stopped, model.period)


def _vague(found: PhaseEstimate, period: float) -> np.ndarray:
    return circular.arc_length(found.columns["lower"], found.columns["upper"], period) > period / 2
