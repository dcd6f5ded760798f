"""Libraries that failed or are too shallow to use. No label is needed to tell."""

import numpy as np

from genedial.data import Dataset
from genedial.data.matrix import blocks

_FEWEST_GENES = 5  # fewer can all be equal, or all but one be blank, by chance
_TRANSCRIPTOME = 10_000  # genes
_FEWEST_DETECTED = 2000  # of a transcriptome; a bulk library of 10,000 reads detects more
_POLLED = 2000  # genes


def measure(data: Dataset) -> tuple[np.ndarray, np.ndarray]:
    """Each sample's reads (NaN unless the input was counts) and genes detected.

    Logs have no fixed zero, so a gene is undetected if it is blank or tied at the sample's lowest.
    """
    reads = np.full(len(data), np.nan) if data.library_sizes is None else data.library_sizes
    if data.counts is not None:
        return reads, np.asarray((data.counts > 0).sum(axis=1)).ravel()
    detected = np.zeros(len(data), int)
    for rows in blocks(data.values):
        block = data.values[rows]
        lowest = np.fmin.reduce(block, axis=1, keepdims=True)
        above, tied = (block > lowest).sum(axis=1), (block == lowest).sum(axis=1)
        detected[rows] = above + tied * ((tied == 1) | (block.shape[1] < _FEWEST_GENES))
    return reads, detected


def faults(data: Dataset, reads: np.ndarray, detected: np.ndarray) -> dict[int, tuple[str, str]]:
    """The status of each failed or shallow sample, and the reason, by its position."""
    genes, failed = len(data.genes), detected == 0
    if genes < _FEWEST_GENES and data.counts is not None:
        failed &= ~(reads > 0)  # a few genes picked from a good library may all be silent
    found = dict.fromkeys(np.flatnonzero(failed), ("failed", "detects no gene"))
    if failed.all() or genes < _FEWEST_GENES:
        return found

    # The upper quartile stands for a good library even when half of them failed.
    usual, usual_reads = (np.quantile(measured[~failed], 0.75) for measured in (detected, reads))
    if data.counts is not None:
        shallow = (detected < 0.6 * usual) & (reads < 0.05 * usual_reads)
    else:
        shallow = detected < 0.5 * usual
        shallow[shallow] = _lost_the_weakest(data.values, shallow, detected >= usual)
    if genes >= _TRANSCRIPTOME and len(data) < 3:  # no peers; many such samples would be cells
        shallow |= detected < _FEWEST_DETECTED

    for row in np.flatnonzero(shallow & ~failed):
        depth = "" if np.isnan(reads[row]) else f"has {reads[row]:,.0f} reads and "
        beside = f", where others detect {usual:,.0f}" if detected[row] < 0.6 * usual else ""
        found[row] = "shallow", f"{depth}detects {detected[row]:,} of {genes:,} genes{beside}"
    return found


def _lost_the_weakest(values: np.ndarray, asked: np.ndarray, good: np.ndarray) -> np.ndarray:
    """Whether each sample asked about sees only abundant genes, or has blanks for the rest.

    Another tissue may express few genes too, but its weakest are as weak as any sample's.
    """
    if not asked.any():
        return np.zeros(0, bool)
    polled = values[:, :: 1 + values.shape[1] // _POLLED]
    blank = np.isnan(polled[asked]).mean(axis=1) > 0.5
    return blank | (_limit(polled[asked]) > np.median(_limit(polled[good])) + 1)


def _limit(values: np.ndarray) -> np.ndarray:
    """The lowest value that each sample tells from nothing."""
    detected = values > np.fmin.reduce(values, axis=1, keepdims=True)
    return np.min(values, axis=1, where=detected, initial=np.inf)
