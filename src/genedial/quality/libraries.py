"""Libraries that failed or are too shallow to use. No label is needed to tell."""

import numpy as np
import pandas as pd

from genedial.data import Dataset
from genedial.data.matrix import blocks
from genedial.quality.expressed import thinned
from genedial.quality.result import Findings

_FEWEST_GENES = 5  # fewer can all be equal by chance
_TRANSCRIPTOME = 10_000  # genes
_FEWEST_DETECTED = 2000  # of a transcriptome
_ENOUGH_READS = 20  # per gene, however much deeper the other libraries are
_POLLED = 2000  # genes


def measure(data: Dataset) -> tuple[np.ndarray, np.ndarray]:
    """Each sample's reads (NaN unless the input was counts) and genes detected.

    Logs have no fixed zero, so a gene is undetected if it is blank or tied at the sample's lowest.
    """
    if data.counts is not None:
        return data.library_sizes, np.asarray((data.counts > 0).sum(axis=1)).ravel()
    detected, blank = np.zeros(len(data), int), np.zeros(len(data), bool)
    for rows in blocks(data.values):
        block = data.values[rows]
        lowest = np.fmin.reduce(block, axis=1, keepdims=True)
        above, tied = (block > lowest).sum(axis=1), (block == lowest).sum(axis=1)
        by_chance = (tied == 1) | (above + tied < _FEWEST_GENES)
        detected[rows], blank[rows] = above + tied * by_chance, tied == 0
    flat = (detected == 0) & ~blank
    if flat.any() and detected.any():
        others = thinned(data.values, _POLLED)[detected > 0]
        for row in np.flatnonzero(flat):
            if _is_calibrator(np.nanmin(data.values[row]), others):
                detected[row] = np.isfinite(data.values[row]).sum()
    return np.full(len(data), np.nan), detected


def faults(data: Dataset, reads: np.ndarray, detected: np.ndarray) -> Findings:
    """The failed and the shallow samples."""
    genes, failed = len(data.genes), detected == 0
    if genes < _FEWEST_GENES and data.counts is not None:
        return {}  # so few genes may all be silent in a good library
    found = dict.fromkeys(np.flatnonzero(failed).tolist(), ("failed", "detects no gene"))
    if genes < _FEWEST_GENES:
        return found
    study = pd.factorize(data.samples["study"])[0]
    for code in np.unique(study[~failed]):
        rows = np.flatnonzero((study == code) & ~failed)
        # The upper quartile stands for a good library even when half of them are bad.
        usual, usual_reads = np.quantile([detected[rows], reads[rows]], 0.75, axis=1)
        if data.counts is not None:
            shallow = reads[rows] < min(0.05 * usual_reads, _ENOUGH_READS * usual)
        else:
            shallow = _lost_the_weakest(data.values, rows, detected[rows] / usual)
        if genes >= _TRANSCRIPTOME and len(data) < 3:  # no peers; many such samples would be cells
            shallow |= detected[rows] < _FEWEST_DETECTED
        for row in rows[shallow]:
            depth = "" if np.isnan(reads[row]) else f"has {reads[row]:,.0f} reads and "
            beside = f", where others detect {usual:,.0f}" if detected[row] < usual else ""
            found[row] = "shallow", f"{depth}detects {detected[row]:,} of {genes:,} genes{beside}"
    return found


def _is_calibrator(level: float, others: np.ndarray) -> bool:
    """Whether a sample of one value throughout is the one that the others are ratios to."""
    others = others[:, np.isfinite(others).all(axis=0)] - level
    if not others.size or not 0.1 < (others < 0).mean() < 0.9:
        return False
    return bool((others.mean(axis=0) ** 2).mean() < 9 * others.var(axis=0).mean())


def _lost_the_weakest(values: np.ndarray, rows: np.ndarray, share: np.ndarray) -> np.ndarray:
    """Which rows detect a small ``share`` of the usual genes, for want of material.

    Another tissue may express few genes too, but its weakest are as weak as any sample's. And
    several samples with as many blanks as each other were measured on a smaller panel.
    """
    few = share < 0.5
    if few.any():
        polled = thinned(values, _POLLED)
        asked, good = polled[rows[few]], polled[rows[share >= 1]]
        _, same, sizes = np.unique(share[few], return_inverse=True, return_counts=True)
        blank = np.isnan(asked).mean(axis=1) > 0.5
        few[few] = np.where(blank, sizes[same] < 3, _limit(asked) > np.median(_limit(good)) + 1)
    return few


def _limit(values: np.ndarray) -> np.ndarray:
    """The lowest value that each sample tells from nothing."""
    detected = values > np.fmin.reduce(values, axis=1, keepdims=True)
    return np.min(values, axis=1, where=detected, initial=np.inf)
