"""The likelihood of a series' draws at each phase.

Beside a running clock stand explanations in which phase has no effect: a stopped clock, genes out
of step, plain noise. Where one of them fits better the likelihood is flat, and so is the answer.
"""

from collections.abc import Iterator

import numpy as np

from genedial.clocks.dial.cycle import GRID, TIME_SD, Cycle
from genedial.clocks.dial.misfit import Misfit, Split, log_mean, log_sum, row_codes
from genedial.clocks.dial.posterior import bell
from genedial.clocks.draws import Draws

# Log priors, against 0 for a running clock on a platform like those in training.
_FOREIGN = np.log(0.05)
_FLAT = np.log(0.3)  # every gene stays at its mean
_INCOHERENT = np.log(0.15)  # every gene is at a phase of its own
_UNRELATED = np.log(0.15)  # the values owe nothing to the model's levels
_STUCK, _STUCK_IF_FOREIGN = np.log(0.02), np.log(0.3)  # stopped at some point of its cycle
_AMPLITUDES = {1.0: np.log(0.85), 0.45: np.log(0.15)}  # microarrays, for one, halve the swing

_SHARED_NOISE = 0.25  # a series' own quirks of shape do not average out over its draws
_BLOCK_CELLS = 2**17


def log_likelihood(cycle: Cycle, draws: Draws) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """In blocks: the rows of some series (series × draws), and their likelihoods (series × grid).

    The phase on the grid is that of the series' earliest draw. Times are fractions of the cycle.
    """
    for rows, present in alike(draws):
        genes = np.flatnonzero(present.any(axis=0))
        if len(genes) < 2:
            yield rows, np.zeros((len(rows), len(GRID)))
            continue
        part = cycle.keep(genes)
        x = part.deviations(draws.values[rows][:, :, genes])
        if rows.shape[1] == 1:
            yield rows, log_sum(*_levels(part, x[:, 0], part.curve[None], part.noise))
        else:
            yield rows, _series(part, x, lags(draws.time[rows]), present[:, genes])


def lags(time: np.ndarray) -> np.ndarray:
    """The time of each draw (series × draws) after its series' earliest."""
    return np.nan_to_num(time - time.min(axis=1, keepdims=True))


def alike(draws: Draws) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Blocks of series with as many draws and the same gaps: their rows, and the values present."""
    present = ~np.isnan(draws.values)
    pattern = row_codes(np.packbits(present, axis=1))
    order = np.lexsort((pattern, draws.group))
    starts = np.cumsum(draws.sizes) - draws.sizes
    for size in np.unique(draws.sizes):
        rows = order[starts[draws.sizes == size, None] + np.arange(size)]
        design = row_codes(pattern[rows])
        step = max(1, _BLOCK_CELLS // (size * max(present.shape[1], len(GRID))))
        bounds = np.cumsum(np.bincount(design))[:-1]
        for same in np.split(rows[np.argsort(design, kind="stable")], bounds):
            for start in range(0, len(same), step):
                yield same[start : start + step], present[same[0]]


def _levels(
    cycle: Cycle, x: np.ndarray, curves: np.ndarray, noise: np.ndarray
) -> tuple[np.ndarray, ...]:
    """How well a series' mean fits a clock at home, one abroad, a broken one, and other levels."""
    home = Misfit.of(x, curves, cycle.offset + noise)
    away = Misfit.of(x, curves, cycle.foreign_offset + noise)
    at_home, abroad = home.gaussian(), _FOREIGN + away.student()
    incoherent = Misfit.from_zero(x, cycle.offset + noise + np.diag(cycle.swing))
    broken = log_sum(
        _FLAT + log_sum(home.gaussian(0), _FOREIGN + away.student(0)),
        _INCOHERENT + incoherent.gaussian(0),
        _STUCK + log_mean(at_home),
        _STUCK_IF_FOREIGN + log_mean(abroad),
    )
    spread = (cycle.level.var() + cycle.swing.mean()) / 2 + np.diag(cycle.noise).mean()
    values = Misfit.from_zero(x + cycle.level - cycle.level.mean(), spread * np.eye(x.shape[1]))
    return at_home, abroad, broken, _UNRELATED + values.student(0)


def _series(cycle: Cycle, x: np.ndarray, lag: np.ndarray, present: np.ndarray) -> np.ndarray:
    """Changes between draws can show a running clock whatever the levels are."""
    split = Split.of(x, cycle.advanced(lag), present, cycle.noise)
    at_home, abroad, broken, unrelated = _levels(cycle, split.mean, split.curves, split.noise)
    white = np.diag(cycle.noise).mean() * np.eye(x.shape[2])
    plain = Split.of(x, np.zeros((1, x.shape[1], 0, x.shape[2])), present, white).changes
    share = 1 / (1 + _SHARED_NOISE * (x.shape[1] - 2))
    moving = log_sum(*(prior + split.changes.student(a, share) for a, prior in _AMPLITUDES.items()))
    still = log_sum(split.changes.student(0, share), plain.student(0, share)) - np.log(2)
    elsewhere = _blurred(log_sum(abroad, unrelated) + moving)
    return log_sum(at_home + moving, elsewhere, log_sum(broken, unrelated) + still)


def _blurred(logs: np.ndarray) -> np.ndarray:
    """Allow for the shift in time that a new study brings, which no number of draws reveals."""
    top = logs.max(axis=1, keepdims=True)
    return top + np.log(np.exp(logs - top) @ bell(GRID, TIME_SD))
