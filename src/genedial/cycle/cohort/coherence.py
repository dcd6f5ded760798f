"""The test that a cohort has a cycle at all."""

import numpy as np

from genedial import circular
from genedial.cycle.curves import Cycle
from genedial.parallel import Rng
from genedial.stats.resampling import p_value, resample

_RESAMPLES = 1999


def coherence(cycle: Cycle, x: np.ndarray, rng: Rng) -> float:
    """Whether genes that peak together correlate, and opposite ones against, more than by chance.

    The null gives each gene a random peak and keeps the correlations, so whatever else the genes
    share, such as a batch, is in the null too.
    """
    x = x - x.mean(axis=0)
    x -= x.mean(axis=1, keepdims=True)
    x /= np.linalg.norm(x, axis=0) + 1e-12
    correlation = x.T @ x - np.eye(x.shape[1])
    size = np.sqrt(np.hypot(*cycle.curve[:2]))

    def agreement(peaks: np.ndarray) -> np.ndarray:
        waves = size * np.moveaxis(circular.to_unit(peaks, 1.0), -1, 0)
        waves -= waves.mean(axis=2, keepdims=True)
        return (waves @ correlation * waves).sum(axis=(0, 2)) / (waves**2).sum(axis=(0, 2))

    null = resample(
        lambda generator, count: agreement(generator.random((count, len(size)))),
        _RESAMPLES,
        rng=rng,
        batch=_RESAMPLES,
    )
    return float(p_value(agreement(circular.from_unit(cycle.curve[:2].T, 1.0)[None]), null)[0])
