"""Which way a small panel's log-like values run. ΔCt looks like log2, but falls as RNA rises.

Two things tell them apart: abundant genes are high in log2 and low in ΔCt, and the clock's genes
peak at known times. Each gives log odds, and these are added.
"""

import numpy as np

from genedial.data.dataset import Dataset
from genedial.errors import InputError
from genedial.genes import approved, levels

DELTA_CT = (
    'That falls as expression rises, and read as log2 it is 12 hours wrong. Give `scale="ct"` for '
    'ΔCt or ΔΔCt, `scale="log2"` for their negatives or other logs, or `scale="linear"` for '
    "2^−ΔΔCt."
)
_COULD_BE = "These few genes were read as log2, but could be ΔCt, which would be 12 hours wrong."
_PLATE, _CARD = 96, 384  # the genes that one qPCR plate, or a microfluidic card, can hold
ASK, LEANING, SURE = 1.0, 0.25, -2.0  # log odds of ΔCt
_ABUNDANT = "actb|gapdh|b2m|rplp0|ppia|rpl13a|eef1a1|(rn)?18s"
# Peaks in a rodent's tissues and in Arabidopsis, as ZT. A person's, in clock time, are 2 h earlier.
_PEAKS = {b"BMAL1": 23, b"NPAS2": 0, b"NFIL3": 22, b"CRY1": 19.5, b"RORC": 19, b"NR1D1": 7}
_PEAKS |= {b"NR1D2": 10, b"DBP": 10, b"CIART": 10.5, b"TEF": 12, b"PER1": 11.5, b"PER3": 11.5}
_PEAKS |= {b"PER2": 14, b"AT2G46830": 0, b"AT1G01060": 0, b"AT3G09600": 0, b"AT2G46790": 3}
_PEAKS |= {b"AT1G22770": 9, b"AT5G24470": 9, b"AT5G61380": 13, b"AT2G40080": 12, b"AT3G46640": 12}
_SLOPES, _NOISES = np.array([-1, -0.6, 0, 0.6, 1]), np.array([1, 2, 4])
_IF_LOG2 = np.array([0, 0, 0.1, 0.45, 0.45])  # the slopes' prior; arrays flatten differences


def as_log2(data: Dataset) -> list[str]:
    """Any warning, and then the scale, for values that are taken to be log2."""
    odds = _refuse_others(data)
    scale = 'Scale: log2 (ΔCt would need `scale="ct"`).' if odds > SURE else "Scale: log2."
    return [_COULD_BE, scale] if odds > LEANING else [scale]


def _refuse_others(data: Dataset) -> float:
    """Refuse a panel that looks like ΔCt, ΔΔCt or fold changes; else give its log odds of ΔCt."""
    values = data.values[:: 1 + len(data) // 500]
    if len(data.genes) > _CARD or len(values) < 4:
        return -np.inf
    filled = ~np.isnan(values).all(axis=0)
    values, names = values[:, filled], data.names[filled]
    level, low, high = np.nanmean(values, 0), np.nanmin(values, 0), np.nanmax(values, 0)
    # Fold changes are 1 at each gene's trough, or all about 1 in the calibrating samples.
    calibrated = (abs(values - 1) < 0.3).all(axis=1).any() and (high > 2).any() and len(low) > 2
    if len(low) > 1 and low.min() > 0 and (calibrated or (values == 1).any(axis=0).mean() > 0.8):
        raise InputError(
            'The genes all lie around 1, as fold changes do. Give `scale="linear"` for those, or '
            '`scale="log2"` for logs.'
        )
    if np.mean(approved(data.names, species=data.species) != b"") < 0.5:
        return -np.inf
    if np.any(names.str.fullmatch(_ABUNDANT, case=False) & (level == level.min())) and (
        np.median(level) > level.min() + 2
    ):
        raise InputError(
            f"{names[level.argmin()]}, an abundant gene, is lowest, as in ΔCt. {DELTA_CT}"
        )
    by_levels, by_peaks = log_odds(data, levels.shipped())
    if np.mean((low <= 0) & (high >= 0)) > 0.8 and np.mean(low < 0) > 0.3:  # no levels are left
        spread = np.nanstd(values, axis=0)
        # Scaling within subjects leaves SDs only near 1, as a few genes may have by chance.
        scaled = np.ptp(spread) < 0.05 or np.sum(abs(spread - 0.95) < 0.35) > max(
            20, 0.9 * len(low)
        )
        z_scores = scaled and (abs(level) < spread / 2).all()
        if by_peaks > (SURE if 1 < len(level) <= _PLATE and not z_scores else ASK):
            raise InputError(f"The genes all lie around zero, as in ΔΔCt. {DELTA_CT}")
        by_levels = 0
    # The jobs that take untimed samples have a model, by which they test the sign again.
    if by_levels + by_peaks > ASK * (1 if data.sheet_has("time") else 2):
        finding = (
            "The genes that are usually abundant are the lowest here"
            if by_levels > by_peaks
            else "The clock's genes peak half a day from their usual times"
        )
        raise InputError(f"{finding}, as in ΔCt. {DELTA_CT}")
    return by_levels + by_peaks


def log_odds(data: Dataset, usual: levels.Levels) -> tuple[float, float]:
    """The log odds of ΔCt against log2: from the genes' levels, and from their peaks."""
    names = approved(data.names, species=data.species)
    row = usual.name.searchsorted(names).clip(max=len(usual.name) - 1)
    known = (usual.name[row] == names) & ~np.isnan(data.values).all(axis=0)
    values, row = data.values[:, known], row[known]
    by_levels = 0.0
    if len(row) > 1:
        level = np.nanmean(values, axis=0)
        by_levels = _by_levels(level, usual.level[row], usual.spread[row])
        # A floor at zero is that of log2(x + 1), and few targets outnumber their housekeeper.
        floored = np.nanmin(values) == 0 and (np.mean(values == 0, axis=0) % 1).any()
        by_levels -= 4 * (floored or np.median(level) < -1)
    return by_levels, _by_peaks(data, names)


def _by_levels(level: np.ndarray, usual: np.ndarray, spread: np.ndarray) -> float:
    """The levels are the usual ones times a slope, plus any offset and each gene's scatter."""
    weight = 1 / (spread**2 + 1)  # primers and probes add their own
    residual = level - _SLOPES[:, None] * usual
    squares = (residual - (residual @ weight / weight.sum())[:, None]) ** 2 @ weight
    logs = -squares[:, None] / (2 * _NOISES**2) - (len(level) - 1) * np.log(_NOISES)
    likelihood = np.exp(logs - logs.max()).sum(axis=1) + 1e-30
    return float(np.log(likelihood @ _IF_LOG2[::-1] / (likelihood @ _IF_LOG2)))


def _by_peaks(data: Dataset, names: np.ndarray) -> float:
    """Feeding by day, or a culture's own hours, can turn a clock too: this evidence is bounded."""
    peak = np.array([_PEAKS.get(name, np.nan) for name in names.tolist()])
    timed, clock = ~np.isnan(data.time), ~np.isnan(peak)
    plant = data.find_species() == "arabidopsis"
    capitals = any(map(str.isupper, data.names[clock]))
    human = not plant and (data.find_species() or ("human" if capitals else "mouse")) == "human"
    if human != data.on_clock or timed.sum() < 4 or not clock.any():
        return 0.0  # the times are not on the scale of the peaks
    wave = np.cos((data.time[timed, None] + 2 * human - peak[clock]) * np.pi / 12)
    values = data.values[timed][:, clock]
    values = np.nan_to_num(
        values - np.nansum(values, 0) / np.maximum(np.sum(~np.isnan(values), 0), 1)
    )
    norms = np.sqrt(np.sum(values**2, axis=0) * len(wave) / 2) + 1e-9
    agreement = np.mean(np.sum(values * wave, axis=0) / norms)
    bound = 4 if data.zeitgeber else 3
    return float(-bound * np.clip(agreement / 0.5, -1, 1) * len(wave) / (len(wave) + 2))
