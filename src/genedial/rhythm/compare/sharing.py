"""Which of several groups share a rhythm: the best of all groupings by BIC, as in dryR."""

from collections.abc import Iterator, Mapping

import numpy as np

from genedial.rhythm.fit.inference import mahalanobis
from genedial.rhythm.fit.waves import WaveFit

MOST_GROUPS = 6  # which have 877 groupings
_GENES_AT_ONCE = 2000

Grouping = tuple[tuple[int, ...], ...]


def sharing(waves: Mapping[str, WaveFit], samples: int) -> tuple[np.ndarray, np.ndarray]:
    """By gene, the best grouping in words and its BIC weight among all.

    ``A = B; C`` says that A and B have one rhythm, C another, and any other group none.
    """
    names, fits = list(waves), list(waves.values())
    size, groupings = fits[0].coefficients.shape[1], list(_groupings(len(fits)))
    blocks = sorted({block for grouping in groupings for block in grouping})
    holds = np.array([[block in grouping for block in blocks] for grouping in groupings], float)
    words = ["; ".join(" = ".join(names[g] for g in block) for block in one) for one in groupings]
    words[0] = "none"

    pattern, weight = np.full(len(fits[0].df), None), np.full(len(fits[0].df), np.nan)
    usable = np.flatnonzero(np.all([fit.df > 0 for fit in fits], axis=0))
    for start in range(0, len(usable), _GENES_AT_ONCE):
        genes = usable[start : start + _GENES_AT_ONCE]
        precision = np.linalg.inv([fit.full_rank_covariance[genes] for fit in fits])
        coefficients = np.array([fit.coefficients[genes] for fit in fits])
        scores = np.einsum("kgij,kgj->kgi", precision, coefficients)
        explained = [
            mahalanobis(scores[list(block)].sum(axis=0), precision[list(block)].sum(axis=0))
            for block in blocks
        ]
        left = np.maximum(np.einsum("kgi,kgi->g", scores, coefficients) - holds @ explained, 0)
        df = np.sum([fit.df[genes] for fit in fits], axis=0)
        penalty = size * np.log(samples) * holds.sum(axis=1, keepdims=True)
        bic = (df + size * len(fits)) * np.log1p(left / df) + penalty
        pattern[genes] = np.array(words, object)[bic.argmin(axis=0)]
        weight[genes] = 1 / np.exp((bic.min(axis=0) - bic) / 2).sum(axis=0)
    return pattern, weight


def _groupings(count: int) -> Iterator[Grouping]:
    """Every way to put some of the groups into blocks; the first has no block."""
    if count == 0:
        yield ()
        return
    for rest in _groupings(count - 1):
        yield rest
        yield (*rest, (count - 1,))
        for at, block in enumerate(rest):
            yield (*rest[:at], (*block, count - 1), *rest[at + 1 :])
