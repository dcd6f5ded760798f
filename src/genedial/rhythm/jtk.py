"""JTK_CYCLE: Kendall's rank correlation with a cosine, at the best of a grid of lags."""

import numpy as np

from genedial import circular
from genedial.rhythm import kendall
from genedial.rhythm.design import Design, sums_by

_MOST_LAGS = 24
_VALUES_AT_ONCE = 2**17


def phases(time: np.ndarray, period: float) -> np.ndarray:
    """Times on the cycle, rounded so that those whole cycles apart are equal."""
    return np.round(np.asarray(time) / period % 1, 9) % 1 * period


def jtk(design: Design, period: float) -> dict[str, np.ndarray]:
    """By gene: ``p_value``, corrected for the lags tried, and the best lag's ``peak`` and ``tau``.

    Values are compared only within a series, so each may have its own level.

    References
    ----------
    Hughes, Hogenesch and Kornacker (2010), J Biol Rhythms 25:372.
    """
    phase = phases(design.time, period)
    count = min(len(np.unique(phase)), _MOST_LAGS)
    # The lags cover half the cycle; a negative correlation stands for the other half.
    lags = design.time.min() + np.arange(count) * (period / 2 / count)
    reference = np.cos(2 * np.pi / period * (phase - lags[:, None])).round(7)

    score = np.zeros((count, design.values.shape[1]))
    for series in range(len(design.names)):
        rows = np.flatnonzero(design.series == series)
        rows = rows[np.argsort(phase[rows], kind="stable")]
        score += _scores(design.values[rows], phase[rows], reference[:, rows])

    tail, tau = _tails(score, reference, design)
    best, genes = np.lexsort((-np.abs(tau), tail), axis=0)[0], np.arange(score.shape[1])
    tau = tau[best, genes]
    return {
        "p_value": np.minimum(2 * count * tail[best, genes], 1),
        "peak": circular.wrap(lags[best] + (tau < 0) * period / 2, period),
        "tau": np.abs(tau),
    }


def _scores(values: np.ndarray, phase: np.ndarray, reference: np.ndarray) -> np.ndarray:
    """Kendall's S, lags × genes, for one series in order of phase. A NaN compares as a tie."""
    score = np.zeros((len(reference), values.shape[1]))
    ends = np.flatnonzero(np.diff(phase)) + 1
    step = max(_VALUES_AT_ONCE // len(values), 256)
    for first in range(0, values.shape[1], step):
        block = np.ascontiguousarray(values[:, first : first + step])
        for start, end in zip([0, *ends], ends, strict=False):
            # Replicates share their reference, so their comparisons are added up first.
            later = block[end:]
            wins = np.zeros(later.shape, np.int8 if end - start < 128 else np.int32)
            for row in block[start:end]:
                wins += (later > row).view(np.int8)
                wins -= (later < row).view(np.int8)
            order = np.sign(reference[:, end:] - reference[:, [start]]).astype(np.float32)
            score[:, first : first + step] += order @ wins.astype(np.float32)
    return score


def _tails(
    score: np.ndarray, reference: np.ndarray, design: Design
) -> tuple[np.ndarray, np.ndarray]:
    """One-sided p-values and τ, each from the null of the samples that the gene has."""
    patterns, pattern = _distinct(np.packbits(~np.isnan(design.values.T), axis=1))
    seen = np.unpackbits(patterns, axis=1, count=len(design.time)).T.astype(float, order="C")
    longest = np.bincount(design.series).max()
    whole = kendall.factorial_powers(sums_by(seen, design.series), longest)
    tail, tau = np.ones_like(score), np.zeros_like(score)
    for lag, cosine in enumerate(reference):
        ties = np.unique(design.series + 1j * cosine, return_inverse=True)[1]
        nulls, null = _distinct(whole - kendall.factorial_powers(sums_by(seen, ties), longest))
        order = np.argsort(null[pattern], kind="stable")
        groups = np.split(order, np.bincount(null[pattern]).cumsum()[:-1])
        for powers, genes in zip(nulls, groups, strict=True):
            tail[lag, genes] = kendall.upper_tail(np.abs(score[lag, genes]), powers)
            tau[lag, genes] = score[lag, genes] / max(kendall.pairs(powers), 1)
    return tail, tau


def _distinct(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct rows, and which of them each row is. Bytes sort far faster than rows."""
    rows = np.ascontiguousarray(rows)
    keys = rows.view(f"V{rows[0].nbytes}")[:, 0]
    _, first, which = np.unique(keys, return_index=True, return_inverse=True)
    return rows[first], which
