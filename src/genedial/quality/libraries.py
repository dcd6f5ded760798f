"""Libraries that failed or are too shallow to use. No label is needed to tell."""

from typing import TypeAlias

import numpy as np
import pandas as pd

from genedial.data import Dataset
from genedial.data.matrix import blocks
from genedial.quality.expressed import thinned

Findings: TypeAlias = dict[int, tuple[str, str]]  # a status and its reason, by sample position

_FEWEST_GENES = 5  # fewer can all be equal by chance
_TRANSCRIPTOME = 10_000  # genes
_FEWEST_DETECTED = 2000  # of a transcriptome
_ENOUGH_READS = 20  # per gene, however much deeper the other libraries are
_SHALLOW = 0.05  # of a good library's reads
_MOST_READS_OF_A_CELL = 100_000
_MOST_SPARSE = 1000  # samples; more are cells however deep, and too many to make dense
_POLLED, _GLANCED = 2000, 400  # genes


def genes_detected(data: Dataset) -> np.ndarray:
    """How many genes each sample detects."""
    if data.counts is not None:
        return np.asarray((data.counts > 0).sum(axis=1)).ravel()
    detected = np.concatenate([_above_floor(data.values[rows]) for rows in blocks(data.values)])
    if detected.any():
        for row in np.flatnonzero(detected == 0):
            if _is_calibrator(data.values[row], thinned(data.values, _POLLED)[detected > 0]):
                detected[row] = np.isfinite(data.values[row]).sum()
    return detected


def are_cells(data: Dataset) -> bool:
    """Whether the samples are single cells or spots: thinly counted, with most genes unseen."""
    if data.sparse and len(data) > _MOST_SPARSE:
        return True
    if data.counts is None or np.median(data.library_sizes) > _MOST_READS_OF_A_CELL:
        return False
    return bool(np.median(genes_detected(data)) < len(data.genes) / 2)


def faults(data: Dataset) -> Findings:
    """The failed and the shallow samples."""
    genes, reads = len(data.genes), data.library_sizes
    if (genes < _FEWEST_GENES and data.counts is not None) or _alike_in_depth(data):
        return {}  # a few genes may all be silent in a good library
    detected = genes_detected(data)
    failed = detected == 0
    found = dict.fromkeys(np.flatnonzero(failed).tolist(), ("failed", "detects no gene"))
    if genes < _FEWEST_GENES:
        return found
    study = pd.factorize(data.samples["study"])[0]
    for code in np.unique(study[~failed]):
        rows = np.flatnonzero((study == code) & ~failed)
        # The upper quartile stands for a good library even when half of them are bad.
        usual = np.quantile(detected[rows], 0.75)
        if data.counts is not None:
            enough = min(_SHALLOW * np.quantile(reads[rows], 0.75), _ENOUGH_READS * usual)
            shallow = reads[rows] < enough
        else:
            shallow = _lost_the_weakest(data.values, rows, detected[rows] / usual)
        if genes >= _TRANSCRIPTOME and len(data) < 3:  # no peers; many such samples would be cells
            shallow |= detected[rows] < _FEWEST_DETECTED
        for row in rows[shallow]:
            depth = "" if data.counts is None else f"has {reads[row]:,.0f} reads and "
            beside = f", where others detect {usual:,.0f}" if detected[row] < usual else ""
            found[row] = "shallow", f"{depth}detects {detected[row]:,} of {genes:,} genes{beside}"
    return found


def _alike_in_depth(data: Dataset) -> bool:
    """Whether a glance shows that no library can be at fault, which saves counting every gene."""
    if len(data) < 3:
        return False
    if data.counts is not None:
        return bool(data.library_sizes.min() > _SHALLOW * data.library_sizes.max())
    detected = _above_floor(thinned(data.values, _GLANCED))
    return bool(detected.min() > 2 / 3 * detected.max())


def _above_floor(values: np.ndarray) -> np.ndarray:
    """Logs have no fixed zero, so a gene is undetected if blank or tied at the sample's lowest."""
    values = np.asfortranarray(values) if len(values) > values.shape[1] else values  # is quicker
    lowest = np.fmin.reduce(values, axis=1, keepdims=True)
    above, tied = (values > lowest).sum(axis=1), (values == lowest).sum(axis=1)
    return above + tied * ((tied == 1) | (above + tied < _FEWEST_GENES))


def _is_calibrator(sample: np.ndarray, others: np.ndarray) -> bool:
    """Whether a sample of one value throughout is the one that the others are ratios to."""
    others = others[:, np.isfinite(others).all(axis=0)] - np.fmin.reduce(sample)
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
