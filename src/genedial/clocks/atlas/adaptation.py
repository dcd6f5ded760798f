"""Move an atlas onto one lab's tissue and platform, from a few timed samples.

Each sample, less its rhythm, becomes a level profile. Their blend then takes up the platform, and
also whatever makes the lab's samples differ from each other, such as their mix of cells.
"""

import numpy as np

from genedial import circular
from genedial.clocks.atlas import pooling
from genedial.clocks.atlas.levels import held_out_offsets
from genedial.clocks.atlas.profiles import fit_harmonics
from genedial.clocks.atlas.tissues import Tissues, compact
from genedial.stats.groups import means_by

_MOST_PROFILES, _FOLDS = 40, 6
_GAIN_SD, _CLOCK_SHAPE_SD = 0.4, 0.4


def adapt_atlas(
    atlas: Tissues, genes: tuple[str, ...], values: np.ndarray, phase: np.ndarray, seen: np.ndarray
) -> Tissues:
    """An atlas of one tissue and the ``seen`` genes. ``phase`` is a fraction of the cycle."""
    tissue, clock = atlas.nearest(values, genes), int(seen[: atlas.clock].sum())
    level = np.nanmean(values[:, seen], axis=0)
    x = values[:, seen] - level
    x = np.nan_to_num(x - np.nanmedian(x, axis=1, keepdims=True))

    gain, first, variance = _updated([1, 1j] @ tissue.curve[:, seen], x, phase, level, clock)
    second = [1, 1j] @ atlas.clock_curves[atlas.names.index(tissue.name), 2:]
    second = second[seen[: atlas.clock]] * gain**2 / abs(gain)
    curves = pooling.as_terms(first[None])
    clock_curves = pooling.as_terms(np.stack([first[:clock], second]))
    basis = circular.harmonics(phase, 2, 1.0)
    levels = level + x - basis[:, :2] @ curves
    levels[:, :clock] -= basis[:, 2:] @ clock_curves[2:]

    rank = np.argsort(np.lexsort((x @ level, phase)))
    levels = means_by(levels, rank % _MOST_PROFILES)
    count = len(levels)
    offset, _ = held_out_offsets(
        atlas.priors, levels, np.arange(count) % _FOLDS, np.ones(count), clock
    )
    return Tissues(
        priors=atlas.priors,
        names=(f"{tissue.name.removesuffix(' (adapted)')} (adapted)",),
        profiles=compact(levels - levels.mean(), 1 / 128),
        tissue=(0,) * count,
        prior=np.full(count, 1 / count),
        offset=compact(offset, 1 / 64),
        curves=compact(curves[None], 1 / 256),
        noise=compact(np.sqrt(variance)[None] + 0.02, 1 / 128),
        curve_sd=compact(tissue.curve_sd[None, seen], 1 / 32),
        clock_curves=clock_curves[None],
    )


def _updated(
    prior: np.ndarray, x: np.ndarray, phase: np.ndarray, level: np.ndarray, clock: int
) -> tuple[complex, np.ndarray, np.ndarray]:
    """The gain of the atlas's harmonics in these samples, the harmonics, and each gene's noise."""
    unit = circular.to_unit(phase, 1.0)
    fitted, variance, error = fit_harmonics(unit - unit.mean(axis=0), x, level, means=1)
    estimate = [1, 1j] @ fitted
    weighed = prior / (error + (_CLOCK_SHAPE_SD * np.abs(prior)) ** 2)
    weighed[clock:] /= 20  # the other genes stray together, and more of them say little more
    gain = (np.vdot(weighed, estimate) + _GAIN_SD**-2) / (np.vdot(weighed, prior) + _GAIN_SD**-2)
    prior = gain * prior
    spread = (_CLOCK_SHAPE_SD * (np.abs(prior[:clock]) + 0.2)) ** 2
    change = estimate - prior
    change[:clock] *= spread / (spread + error[:clock])
    change[clock:] = pooling.shrunk(change[clock:], error[clock:])
    return gain, prior + change, variance
