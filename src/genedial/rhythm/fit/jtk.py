"""JTK_CYCLE: Kendall's rank correlation with a cosine, at the best of a grid of lags."""

import numpy as np
import pandas as pd

from genedial import circular
from genedial.rhythm.design import Design
from genedial.rhythm.fit import kendall
from genedial.rhythm.fit.cosinor import cosinor
from genedial.rhythm.fit.waves import vertex
from genedial.stats.groups import sums_by

_MOST_LAGS = 24
_MOST_PHASES = 96
# Up to these sizes, comparing every pair is quicker than loading the compiled kernel.
_FEW_SAMPLES, _FEW_COMPARISONS = 1000, 5e7


def jtk(design: Design, period: float) -> dict[str, np.ndarray]:
    """By gene: ``p_value``, corrected for the lags tried, the ``peak`` and the best lag's ``tau``.

    Values are compared only within a series, so each may have its own level.

    References
    ----------
    Hughes, Hogenesch and Kornacker (2010), J Biol Rhythms 25:372.
    """
    grid, phase, count = _phases(design, period)
    # The lags cover half the cycle, since a negative correlation stands for the other half. They
    # keep off an even grid's axes of symmetry, where the cosine would tie most times in pairs.
    lags = grid[0] + (np.arange(count) + 0.5) / (2 * count)
    reference = np.cos(2 * np.pi * (grid - lags[:, None])).round(10)

    tail, tau = _tails(_scores(design, phase, reference), reference[:, phase], design)
    least, genes = tail.min(axis=0), np.arange(tau.shape[1])
    best = ((np.abs(tau) + 1e-12 * (tau > 0) + 1) * (tail == least)).argmax(axis=0)
    best, tau = best + count * (tau[best, genes] < 0), np.vstack([tau, -tau])
    before, top, after = (tau[(best + side) % (2 * count), genes] for side in (-1, 0, 1))
    lag = lags[0] + (best + vertex(before, top, after)) / (2 * count)
    return {
        "p_value": np.minimum(2 * count * least, 1),
        "peak": circular.wrap(lag * period, period),
        "tau": top,
    }


def across_subjects(design: Design, period: float) -> np.ndarray:
    """The p-value of a cosinor on each series' ranks, judged by how much the subjects disagree.

    Kendall's null takes a series' values to be exchangeable, which those that drift are not.
    """
    ranks = pd.DataFrame(design.values).groupby(design.series).rank(pct=True).to_numpy()
    return cosinor(design.with_values(ranks), period, moderate=False).p_value


def _phases(design: Design, period: float) -> tuple[np.ndarray, np.ndarray, int]:
    """The reference's points as shares of the cycle, each sample's point, and how many lags."""
    turns = design.turns(period)
    count = min(len(np.unique(turns)), _MOST_LAGS)
    if len(np.unique(design.time)) > _MOST_PHASES:
        turns = np.round(turns * _MOST_PHASES) % _MOST_PHASES / _MOST_PHASES
    else:
        # Ordering times whole cycles apart, as a hair shorter period would, matches MetaCycle.
        turns = (design.time + 1e-6 * (design.time - design.time.min())) / period
    return *np.unique(turns, return_inverse=True), count


def _scores(design: Design, phase: np.ndarray, reference: np.ndarray) -> np.ndarray:
    """Kendall's S, lags × genes, for a ``reference`` of lags × phases. A NaN counts as a tie."""
    values, series = design.values, design.series
    order = np.sign(reference[:, :, None] - reference[:, None, :])
    pairs = np.sum(np.bincount(series) ** 2) // 2
    if len(values) > _FEW_SAMPLES or pairs * values.shape[1] > _FEW_COMPARISONS:
        from genedial.rhythm.fit.concordance import scores

        return scores(values, series, phase, order)
    a, b = np.nonzero((series[:, None] == series) & (phase[:, None] < phase))
    weights, parts = order[:, phase[a], phase[b]].astype(np.float32), []
    for start in range(0, values.shape[1], 256):
        block = np.ascontiguousarray(values[:, start : start + 256])
        first, second = block[a], block[b]
        parts.append(weights @ ((first > second).view(np.int8) - (first < second).view(np.int8)))
    return np.hstack(parts)


def _tails(
    score: np.ndarray, reference: np.ndarray, design: Design
) -> tuple[np.ndarray, np.ndarray]:
    """One-sided p-values and τ, each from the null of the samples that the gene has."""
    patterns, pattern = _distinct(np.packbits(~np.isnan(design.values.T), axis=1))
    seen = np.unpackbits(patterns, axis=1, count=len(design.time)).T.astype(float, order="C")
    longest = np.bincount(design.series).max()
    whole = kendall.factorial_powers(sums_by(seen, design.series), longest)
    tail, tau = np.empty((2, *score.shape))
    if len(patterns) == len(design.names) == 1 and longest**2 < score.size:
        counts = [
            np.sort(np.bincount(np.unique(row, return_inverse=True)[1], seen[:, 0]))
            for row in reference
        ]
        if all(np.array_equal(counts[0], other) for other in counts):  # one null serves all lags
            null = whole - kendall.factorial_powers(counts[0][:, None], longest)
            possible = np.arange(np.abs(score).max() + 1)
            tails = kendall.upper_tail(possible, null, np.zeros(len(possible), int))
            return tails[np.abs(score).astype(int)], score / max(kendall.pairs(null)[0], 1.0)
    for lag, cosine in enumerate(reference):
        ties = np.unique(design.series + 1j * cosine, return_inverse=True)[1]
        nulls, null = _distinct(whole - kendall.factorial_powers(sums_by(seen, ties), longest))
        tail[lag] = kendall.upper_tail(np.abs(score[lag]), nulls, null[pattern])
        tau[lag] = score[lag] / np.maximum(kendall.pairs(nulls), 1)[null[pattern]]
    return tail, tau


def _distinct(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct rows, and which of them each row is. Bytes sort far faster than rows."""
    rows = np.ascontiguousarray(rows)
    keys = rows.view(f"V{rows[0].nbytes}")[:, 0]
    _, first, which = np.unique(keys, return_index=True, return_inverse=True)
    return rows[first], which
