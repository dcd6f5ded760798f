"""Build an atlas from the profiles of many studies."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from genedial.clocks.atlas import pooling
from genedial.clocks.atlas.knock_outs import KnockOuts
from genedial.clocks.atlas.levels import completed, held_out_offsets
from genedial.clocks.atlas.model import AtlasModel
from genedial.clocks.atlas.priors import AtlasPriors
from genedial.clocks.atlas.profiles import Profile
from genedial.clocks.atlas.tissues import Tissues, compact
from genedial.clocks.dial.model import DialModel
from genedial.cycle.posterior import Calibration

_MOST_GENES = 12000
_FOREIGN = 0.2  # the weight of another species against the atlas's own
_LEAST_LEVELS = 100  # a profile of fewer genes cannot show its tissue


def build_atlas(
    profiles: Sequence[Profile],
    core: DialModel,
    calibration: Calibration,
    knock_outs: KnockOuts | None = None,
) -> AtlasModel:
    """``core`` reads the clock genes alone. The profiles must all spell their genes as it does."""
    clock = len(core.genes)
    study = pd.factorize(np.array([profile.study for profile in profiles]))[0]
    tissue, names = pd.factorize(np.array([profile.tissue for profile in profiles]))
    native = np.array([profile.native for profile in profiles])
    foreign = pd.factorize(np.array([profile.foreign for profile in profiles]))[0] + 1
    timed = native & [profile.timed for profile in profiles]
    genes = _chosen(profiles, study, core.genes)
    tables = [profile.table.reindex(genes) for profile in profiles]
    level, first, second, error, noise = (
        np.array([table[column] for table in tables])
        for column in ("level", "first", "second", "error", "noise")
    )

    harmonics = pooling.Harmonics(first, second, error, study, tissue, native, timed)
    turn = np.exp(-1j * pooling.study_lags(harmonics, clock))[:, None]
    harmonics = replace(harmonics, first=first * turn, second=second * turn**2)
    curves, curve_sd = pooling.tissue_curves(harmonics)
    clock_curves = pooling.clock_curves(harmonics, clock)
    curves[:, :clock] = clock_curves[:, 0]

    wide = np.count_nonzero(~np.isnan(level), axis=1) >= _LEAST_LEVELS
    prior = (harmonics.study_weights * np.where(native, 1, _FOREIGN))[wide]
    prior /= prior.sum()
    priors = AtlasPriors()
    offset, residuals = held_out_offsets(priors, level[wide], study[wide], prior, clock)
    levels = completed(level[wide])
    # What the atlas's own species shows in every study is the species', and no study's.
    weights, missed = (native * harmonics.study_weights)[wide], residuals[:, :clock]
    bias = weights @ np.nan_to_num(missed) / (weights @ ~np.isnan(missed) + 1)
    levels[~native[wide], :clock] += bias
    tissues = Tissues(
        priors=priors,
        names=tuple(names),
        profiles=compact(levels, 1 / 8),
        tissue=tuple(tissue[wide].tolist()),
        prior=prior,
        foreign=tuple(foreign[wide].tolist()),
        offset=compact(offset, 1 / 64),
        curves=compact(pooling.as_terms(curves[:, None]), 1 / 64),
        noise=compact(_noise(noise, tissue, native), 1 / 32),
        curve_sd=compact(curve_sd, 1 / 32),
        clock_curves=pooling.as_terms(clock_curves).round(3),
    )
    about = core.model_dump(include={"period", "species", "time_reference"})
    about |= {"calibration": calibration, "knock_outs": knock_outs}
    return AtlasModel(genes=tuple(genes), clock=core, atlas=tissues, **about)


def _chosen(profiles: Sequence[Profile], study: np.ndarray, clock: Sequence[str]) -> list[str]:
    """The clock genes; then those that most studies detect, with a bonus for a clear rhythm."""
    parts = []
    for profile, tissues in zip(profiles, np.bincount(study)[study], strict=True):
        table = profile.table
        detected = table["level"] > table["level"].quantile(0.15)
        power = np.abs(table["first"]) ** 2 - 4 * table["error"]
        columns = {"detected": detected / tissues, "signal": power / (table["noise"] + 0.1)}
        parts.append(pd.DataFrame(columns) * (1 if profile.native else _FOREIGN))
    found = pd.concat(parts).groupby(level=0).agg({"detected": "sum", "signal": "max"})
    score = (found["detected"] + 2 * found["signal"].clip(0, 2))[found["detected"] > 0]
    best = score.drop(list(clock), errors="ignore").nlargest(_MOST_GENES - len(clock))
    return [*clock, *sorted(best.index)]


def _noise(variance: np.ndarray, tissue: np.ndarray, native: np.ndarray) -> np.ndarray:
    """Each tissue's SD, in its own species if it can be; in other tissues where it has none."""
    table = pd.DataFrame(variance)
    own = table[native].groupby(tissue[native]).mean().reindex(range(tissue.max() + 1))
    anywhere = np.where(np.isnan(own), table.groupby(tissue).mean(), own)
    return np.sqrt(np.where(np.isnan(anywhere), np.nanmedian(anywhere, axis=0), anywhere)) + 0.02
