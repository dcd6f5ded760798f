"""Which way a small panel's log-like values run. ΔCt looks like log2, but falls as RNA rises.

Two things tell them apart: abundant genes are high in log2 and low in ΔCt, and the clock's genes
peak at known times. Each gives log odds, and these are added.
"""

import numpy as np

from genedial.data.dataset import Dataset
from genedial.errors import InputError
from genedial.genes import approved, table
from genedial.stats.groups import mean_present

DELTA_CT = (
    'That falls as expression rises, and read as log2 it is 12 hours wrong. Give `scale="ct"` for '
    'ΔCt or ΔΔCt, `scale="log2"` for their negatives or other logs, or `scale="linear"` for '
    "2^−ΔΔCt."
)
_PLATE, _CARD = 96, 384  # the genes that one qPCR plate, or a microfluidic card, can hold
_ASK, _SURE = 1.0, -1.5  # log odds of ΔCt
_ABUNDANT = "actb|gapdh|b2m|rplp0|ppia|rpl13a|eef1a1|(rn)?18s"
_CLOCK_STEM = (  # as in Dbp_F1, zPer1b or a fly's tim
    r"(?:[a-z]{1,2}[-_]?)?(?:bmal|arntl|nr1d|rev-?erb|"
    r"(?:per|cry|dbp|clock|clk|tim|vri|pdp1|frq|kai[abc]|cca1|lhy|toc1|prr)(?:\d|(?![a-z])))"
)
# Peaks in a rodent's tissues and in Arabidopsis, as ZT. A person's, in clock time, are 2 h earlier.
_PEAKS = {b"BMAL1": 23, b"NPAS2": 0, b"NFIL3": 22, b"CRY1": 19.5, b"RORC": 19, b"NR1D1": 7}
_PEAKS |= {b"NR1D2": 10, b"DBP": 10, b"CIART": 10.5, b"TEF": 12, b"PER1": 11.5, b"PER3": 11.5}
_PEAKS |= {b"PER2": 14, b"AT2G46830": 0, b"AT1G01060": 0, b"AT3G09600": 0, b"AT2G46790": 3}
_PEAKS |= {b"AT1G22770": 9, b"AT5G24470": 9, b"AT5G61380": 13, b"AT2G40080": 12, b"AT3G46640": 12}
_SLOPES, _NOISES = np.array([-1, -0.6, 0, 0.6, 1]), np.array([1, 2, 4])
_IF_LOG2 = np.array([0, 0, 0.1, 0.45, 0.45])  # the slopes' prior; arrays flatten differences


def could_be_delta_ct(data: Dataset) -> bool:
    """Refuse a panel that looks like ΔCt, ΔΔCt or fold changes; else, whether it may yet be ΔCt."""
    values = data.values[:: 1 + len(data) // 500]
    if len(data.genes) > _CARD or len(values) < 4:
        return False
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
    symbols = approved(data.names, species=data.species)
    by_levels = _by_levels(values, symbols[filled])
    by_peaks = _by_peaks(data, symbols)
    if np.mean(symbols != b"") < 0.5:  # probes or proteins, unless primers or another species show
        aimed = data.genes.str.match(_CLOCK_STEM, case=False).any() and len(level) <= _PLATE
        return aimed and by_levels + min(by_peaks, 0) > _SURE
    lowest = names.str.fullmatch(_ABUNDANT, case=False) & (level == level.min())
    if lowest.any() and np.median(level) > level.min() + 2:
        raise InputError(f"{names[lowest][0]}, an abundant gene, is lowest, as in ΔCt. {DELTA_CT}")
    # Cultures are followed past a day, from a zero of their own, so their peaks may mislead.
    anchored = data.on_clock or data.zeitgeber == "ZT" or not (data.time > 24).any()
    levelled = level.min() > max(3, level.max() - 1.5) and len(level) > 5  # as no primers are
    for_log2 = by_peaks if anchored or levelled else max(by_peaks, -1)
    if np.mean((low <= 0) & (high >= 0)) > 0.8 and np.mean(low < 0) > 0.3:  # no levels are left
        spread = np.nanstd(values, axis=0)
        # Scaling within subjects leaves SDs only near 1, as a few genes may have by chance.
        near_one = np.sum(abs(spread - 0.95) < 0.35) > max(20, 0.9 * len(low))
        z_scores = (np.ptp(spread) < 0.05 or near_one) and (abs(level) < spread / 2).all()
        if for_log2 > (_SURE if 1 < len(level) <= _PLATE and not z_scores else _ASK):
            raise InputError(f"The genes all lie around zero, as in ΔΔCt. {DELTA_CT}")
        return len(level) == 1 and for_log2 > _SURE
    # The jobs that take untimed samples have a model, by which they test the sign again.
    if by_levels + by_peaks > _ASK * (1 if data.sheet_has("time") else 2):
        finding = (
            "The genes that are usually abundant are the lowest here"
            if by_levels > by_peaks
            else "The clock's genes peak half a day from their usual times"
        )
        raise InputError(f"{finding}, as in ΔCt. {DELTA_CT}")
    return by_levels + for_log2 > _SURE


def _by_levels(values: np.ndarray, symbols: np.ndarray) -> float:
    """The levels are the usual ones times a slope, plus any offset and each gene's scatter."""
    names, usual, spread = table.usual_levels()
    row = names.searchsorted(symbols).clip(max=len(names) - 1)
    if (known := names[row] == symbols).sum() < 2:
        return 0.0
    values, row = values[:, known], row[known]
    level = np.nanmean(values, axis=0)
    weight = 1 / (spread[row] ** 2 + 1)  # primers and probes add their own
    residual = level - _SLOPES[:, None] * usual[row]
    squares = (residual - (residual @ weight / weight.sum())[:, None]) ** 2 @ weight
    logs = -squares[:, None] / (2 * _NOISES**2) - (len(level) - 1) * np.log(_NOISES)
    likelihood = np.exp(logs - logs.max()).sum(axis=1) + 1e-30
    odds = np.log(likelihood @ _IF_LOG2[::-1] / (likelihood @ _IF_LOG2))
    # A floor at zero is that of log2(x + 1), and few targets outnumber their housekeeper.
    floored = np.nanmin(values) == 0 and (np.mean(values == 0, axis=0) % 1).any()
    return float(odds - 4 * (floored or np.median(level) < -1))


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
    values = np.nan_to_num(values - mean_present(values, 0))
    norms = np.sqrt(np.sum(values**2, axis=0) * len(wave) / 2) + 1e-9
    agreement = np.mean(np.sum(values * wave, axis=0) / norms)
    bound = 4 if data.zeitgeber else 3
    return float(-bound * np.clip(agreement / 0.5, -1, 1) * len(wave) / (len(wave) + 2))
