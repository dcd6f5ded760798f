"""The shift and damping of many genes together, with errors that come from the samples.

Genes move together, so a thousand of them are not a thousand witnesses. Each sample, or subject,
pulls on all of them at once, and the error of a sum over genes is the scatter of those pulls.
"""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from genedial.rhythm.compare.mixtures import WavePair, design_df
from genedial.rhythm.fit.cosinor import cosinor
from genedial.rhythm.fit.curves import GroupCurves
from genedial.rhythm.fit.inference import f_tail, fieller, t_quantile
from genedial.rhythm.fit.waves import Columns, WaveFit
from genedial.rhythm.settings import Settings
from genedial.stats.fdr import q_values
from genedial.stats.groups import sums_by

FEWEST_GENES = 3


def movement(pair: WavePair, members: Any, settings: Settings) -> Columns:
    """For each row of ``members`` (sets × genes), the change in its genes that cycle."""
    (old, old_noise), (new, new_noise) = map(_first_harmonic, (pair.before, pair.after))
    genes, weight = _cycling(old, new, old_noise, new_noise, pair.difference.df, settings.fdr)
    members, old, new = members[:, genes], old[genes], new[genes]
    both = np.maximum(pair.before.q_value, pair.after.q_value)[genes] <= settings.fdr
    cross = members @ (weight * new * old.conj())
    was = members @ (weight * (abs(old) ** 2 - old_noise[genes]))
    now = members @ (weight * (abs(new) ** 2 - new_noise[genes]))

    contrast, pulls, units, dfs = pair.contrast, [], [], []
    for name, course in pair.groups.items():
        pull, unit, freedom = _pulls(course, genes, settings)
        on_old, on_new = (pull * side.get(name, 0) for side in (contrast.before, contrast.after))
        parts = on_new * old.conj() + new * on_old.conj(), on_old * old.conj(), on_new * new.conj()
        pulls.append(np.stack([(members @ (weight * part).T).T for part in parts], axis=1))
        units.append(unit)
        dfs.append([freedom])
    unit = pd.factorize(np.concatenate(units))[0]
    on_cross, on_was, on_now = sums_by(np.concatenate(pulls), unit).swapaxes(0, 1)
    signs = np.array(list(contrast.difference.values()))
    df = design_df(list(pair.groups.values()), signs, np.array(dfs))
    critical, count = t_quantile(df), members @ np.ones(len(genes))

    on_was, on_now = 2 * on_was.real, 2 * on_now.real
    variances = tuple(part.sum(axis=0) for part in (on_now**2, on_was**2, on_now * on_was))
    with np.errstate(divide="ignore", invalid="ignore"):
        ratio = np.sqrt([now.clip(0) / was.clip(0), *fieller(now, was, variances, critical)])
        ratio_p = f_tail((now - was) ** 2 / ((on_now - on_was) ** 2).sum(axis=0), 1, df)
        angle, error = np.angle(cross), np.sqrt(((on_cross / cross).imag ** 2).sum(axis=0))
        reach = np.arcsin(critical * error)  # NaN where the two have no rhythm in common
        shift_p = f_tail((np.sin(np.minimum(abs(angle), np.pi / 2)) / error) ** 2, 1, df)
        earlier = members @ (both & ((new * old.conj()).imag < 0)) / (members @ both)
    shift = (angle + np.outer([0, -1, 1], reach)) * settings.period / (2 * np.pi)
    values = np.where(count < FEWEST_GENES, np.nan, [*shift, shift_p, *ratio, ratio_p, earlier])
    ends = ("", "_lower", "_upper", "_p_value")
    names = [name + end for name in ("shift", "amplitude_ratio") for end in ends]
    counts = {"cycling": count.astype(int), "in_both": (members @ both).astype(int)}
    return dict(zip([*names, "earlier"], values, strict=True)) | counts


def _first_harmonic(wave: WaveFit) -> tuple[np.ndarray, np.ndarray]:
    """As complex numbers whose angle is the peak, and their variances."""
    variance = wave.covariance[:, 0, 0] + wave.covariance[:, 1, 1] + 1e-30
    return wave.coefficients[:, 0] + 1j * wave.coefficients[:, 1], variance


def _cycling(
    old: np.ndarray,
    new: np.ndarray,
    old_noise: np.ndarray,
    new_noise: np.ndarray,
    df: np.ndarray,
    fdr: float,
) -> tuple[np.ndarray, np.ndarray]:
    """The genes that cycle, and weights that give the clear ones an equal say.

    Genes chosen on one side would seem damped on the other. So they are chosen on the best common
    wave, given a rough change in all genes; that wave is independent of what the change leaves.
    """
    noise = old_noise + new_noise
    rough = 1 / (noise + (abs(old) ** 2 + abs(new) ** 2) / 20)
    was, now = (
        np.nansum(rough * (abs(z) ** 2 - v)) for z, v in [(old, old_noise), (new, new_noise)]
    )
    size = np.sqrt(np.clip(max(now, 1e-9) / max(was, 1e-9), 0.01, 100))
    change = size * np.exp(1j * np.angle(np.nansum(rough * new * old.conj())))
    precision = 1 / old_noise + size**2 / new_noise
    power = abs(old * (1 / old_noise) + new * (1 / new_noise) * change.conj()) ** 2 / precision**2
    genes = np.flatnonzero(q_values(f_tail(2 * power * precision, 2, df)) <= fdr)
    return genes, 1 / (power * (1 + size**2) + 4 * noise)[genes]


def _pulls(
    fit: GroupCurves, genes: np.ndarray, settings: Settings
) -> tuple[np.ndarray, np.ndarray, float]:
    """Units × genes: each unit's pull on the first harmonic. Also their names and freedom."""
    if fit.subjects is not None:
        pulls, units, df = fit.pulls[genes], fit.subjects.astype(object), len(fit.subjects) - 1.0
    else:
        design, count, harmonics = fit.design, len(fit.time), settings.harmonics
        alone = replace(design.with_values(design.values[:, genes]), subject=np.arange(count))
        spare = max(count - len(design.names), 1)  # the levels' leverage is not in the pulls
        again = cosinor(alone, settings.period, harmonics=harmonics, moderate=False, between=True)
        pulls, units = again.pulls * np.sqrt(count / spare), fit.samples.to_numpy(object)
        # Few samples lie far along any one direction, so they are worth two thirds of theirs.
        df = max(2 / 3 * (spare - 2 * harmonics - design.covariates.shape[1]), 1)
    return np.nan_to_num(pulls[..., 0] + 1j * pulls[..., 1]).T, units, df
