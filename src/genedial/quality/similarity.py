"""How the samples resemble each other, for figures."""

from dataclasses import dataclass

import numpy as np

from genedial.quality.expressed import expressed, thinned
from genedial.quality.result import Quality

_GENES = 1000
_MOST_SAMPLES = 500


@dataclass(frozen=True)
class Similarity:
    """Two principal components of the samples at ``rows``, and the samples' correlations."""

    rows: np.ndarray
    components: np.ndarray
    explained: np.ndarray
    correlations: np.ndarray


def similarity(quality: Quality) -> Similarity | None:
    """Over the expressed genes, each centred, in order of group and time. None if too few.

    Failed and shallow libraries would take up the whole figure, and are left out. Of a large study
    only the suspects and an even share of the rest are taken.
    """
    table = quality.table
    usable = ~table["status"].isin(["failed", "shallow"]).to_numpy()
    usable &= quality.suspect | (np.arange(len(table)) % (1 + len(table) // _MOST_SAMPLES) == 0)
    if usable.sum() < 3 or "isolation" not in table:
        return None
    rows = table[usable].sort_values(["group", "time"], kind="stable").index.to_numpy()
    values = thinned(expressed(quality.data.whole, np.sort(rows)), _GENES).astype(float)
    if values.shape[1] < 3:
        return None
    values = (values - values.mean(axis=0))[np.argsort(np.argsort(rows))]
    left, singular, _ = np.linalg.svd(values, full_matrices=False)
    values -= values.mean(axis=1, keepdims=True)
    unit = values / np.maximum(np.linalg.norm(values, axis=1, keepdims=True), 1e-12)
    explained = singular[:2] ** 2 / max((singular**2).sum(), 1e-12)
    return Similarity(rows, left[:, :2] * singular[:2], explained, unit @ unit.T)
