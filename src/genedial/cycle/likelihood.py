"""The likelihood of a series' draws at each phase.

Beside a running clock stand explanations in which phase has no effect: a stopped clock, genes out
of step, plain noise. Where one of them fits better the likelihood is flat, and so is the answer.
"""

from collections.abc import Iterable, Iterator
from math import log

import numpy as np

from genedial.cycle.curves import Cycle
from genedial.cycle.draws import Draws
from genedial.cycle.grid import GRID, blur, log_sum
from genedial.cycle.misfit import MeanAndChanges, Misfit, row_codes

# The rows of some series (series × draws), each with a row of numbers on the grid.
Blocks = Iterable[tuple[np.ndarray, np.ndarray]]

_BLOCK_CELLS, _LEAST_ROWS = 2**17, 16
_LEAST_LOG = -300  # under a series' greatest; the product of two such likelihoods is not yet 0


def log_likelihood(cycle: Cycle, draws: Draws) -> Blocks:
    """In blocks: the rows of some series (series × draws), and their likelihoods (series × grid).

    The phase on the grid is that of the series' earliest draw. Times are fractions of the cycle.
    """
    for rows, present in alike(draws):
        yield rows, of_alike(cycle, draws.values[rows], lags(draws.time[rows]), present)


def of_alike(cycle: Cycle, values: np.ndarray, lag: np.ndarray, present: np.ndarray) -> np.ndarray:
    """The same for one block (series × draws × genes) of ``alike``."""
    genes = np.flatnonzero(present.any(axis=0))
    if len(genes) < 2:
        return np.zeros((len(values), len(GRID)))
    part = cycle.keep(genes)
    x = part.deviations(values[:, :, genes])
    if len(present) > 1:
        return _series(part, x, lag, present[:, genes])
    scale, seen, new, broken, unrelated = _levels(part, x[:, 0], part.curve[None], part.noise)
    return np.log(seen + new + (broken + unrelated)) + scale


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
        step = max(1, max(_LEAST_ROWS, _BLOCK_CELLS // max(present.shape[1], len(GRID))) // size)
        bounds = np.cumsum(np.bincount(design))[:-1]
        for same in np.split(rows[np.argsort(design, kind="stable")], bounds):
            for start in range(0, len(same), step):
                yield same[start : start + step], present[same[0]]


def _levels(cycle: Cycle, x: np.ndarray, curves: np.ndarray, noise: np.ndarray) -> list[np.ndarray]:
    """How well a series' mean fits a clock on a seen or a new platform, a broken one, or none.

    These are likelihoods over the series' greatest, whose log comes first.
    """
    priors, tails = cycle.priors, cycle.priors.tails
    seen = Misfit.of(x, curves, cycle.offset + noise)
    new = Misfit.of(x, curves, cycle.new_platform_offset + noise)
    incoherent = Misfit.from_zero(x, cycle.offset + noise + np.diag(cycle.rhythmic_variance))
    spread = (cycle.level.var() + cycle.rhythmic_variance.mean()) / 2 + np.diag(cycle.noise).mean()
    values = Misfit.from_zero(x + cycle.level - cycle.level.mean(), spread * np.eye(x.shape[1]))
    logs = [seen.gaussian(), new.student(tails), seen.gaussian(0), new.student(tails, 0)]
    logs += incoherent.gaussian(0), values.student(tails, 0)
    top = np.max([part.max(axis=1, keepdims=True) for part in logs], axis=0)
    on_seen, on_new, flat, flat_on_new, out_of_step, unrelated = (
        np.exp(np.maximum(part - top, _LEAST_LOG)) for part in logs
    )
    on_new *= priors.new_platform
    broken = (
        priors.flat * (flat + priors.new_platform * flat_on_new)
        + priors.incoherent * out_of_step
        + priors.stopped * on_seen.mean(axis=1, keepdims=True)
        + priors.stopped_on_new_platform * on_new.mean(axis=1, keepdims=True)
    )
    return [top, on_seen, on_new, broken, priors.unrelated * unrelated]


def _series(cycle: Cycle, x: np.ndarray, lag: np.ndarray, present: np.ndarray) -> np.ndarray:
    """Changes between draws can show a running clock whatever the levels are."""
    priors, tails = cycle.priors, cycle.priors.tails
    lag = lag[:1] if np.ptp(lag, axis=0).max() < 1e-12 else lag  # one schedule needs one curve
    split = MeanAndChanges.of(x, cycle.advanced(lag), present, cycle.noise)
    scale, seen, new, broken, unrelated = _levels(cycle, split.mean, split.curves, split.noise)
    white = np.diag(cycle.noise).mean() * np.eye(x.shape[2])
    plain = MeanAndChanges.of(x, np.zeros((1, x.shape[1], 0, x.shape[2])), present, white).changes
    share = 1 / (1 + priors.shared_noise * (x.shape[1] - 2))
    moving = log_sum(
        log(1 - priors.damped) + split.changes.student(tails, 1, share),
        log(priors.damped) + split.changes.student(tails, priors.damped_amplitude, share),
    )
    still = log_sum(*(part.student(tails, 0, share) for part in (split.changes, plain))) - log(2)
    top = np.maximum(moving.max(axis=1, keepdims=True), still)
    moving, still = np.exp(moving - top), np.exp(still - top)
    # A new study brings a shift in time, which no number of draws reveals.
    elsewhere = ((new + unrelated) * moving) @ blur(priors.time_sd)
    return np.log(seen * moving + elsewhere + (broken + unrelated) * still) + (scale + top)
