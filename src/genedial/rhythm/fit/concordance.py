"""Kendall's S for long series: one sort of each gene in place of comparing all its pairs."""

import numpy as np

from genedial.compiled import kernel

_VALUES_AT_ONCE = 2**20


def scores(
    values: np.ndarray, series: np.ndarray, phase: np.ndarray, order: np.ndarray
) -> np.ndarray:
    """Lags × genes, where ``order[lag, a, b]`` is the sign that the reference gives a − b."""
    phases, parts = order.shape[1], []
    step = max(_VALUES_AT_ONCE // max(len(values), phases**2), 1)
    for start in range(0, values.shape[1], step):
        block = np.array(values[:, start : start + step].T, float, order="C")
        wins = np.zeros((len(block), phases, phases))
        below = np.zeros((series.max() + 1, phases))
        ranking = np.argsort(np.nan_to_num(block, nan=np.inf), axis=1)  # NaN slows the sort
        _count(block, ranking, series.copy(), phase, below, wins)
        parts.append(order.reshape(len(order), -1) @ wins.reshape(len(block), -1).T)
    return np.hstack(parts)


@kernel()
def _count(
    values: np.ndarray,
    ranking: np.ndarray,
    series: np.ndarray,
    phase: np.ndarray,
    below: np.ndarray,
    wins: np.ndarray,
) -> None:
    """Add to ``wins[gene, a, b]`` how often a value at phase a tops one of its series at b."""
    for gene in range(len(values)):
        below.fill(0)
        counted = 0
        for sample in ranking[gene]:
            if np.isnan(values[gene, sample]):
                break
            while values[gene, ranking[gene, counted]] < values[gene, sample]:
                lower = ranking[gene, counted]
                below[series[lower], phase[lower]] += 1
                counted += 1
            won, beaten = wins[gene, phase[sample]], below[series[sample]]
            for other in range(len(won)):
                won[other] += beaten[other]
