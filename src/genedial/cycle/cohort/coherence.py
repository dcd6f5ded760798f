"""What the correlations of a cohort's genes say: is there a cycle, and more than an arc of it?"""

import numpy as np

from genedial import circular
from genedial.cycle.curves import Cycle
from genedial.parallel import Rng
from genedial.stats.harmonic import least_squares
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


def second_axis(cycle: Cycle, x: np.ndarray) -> float:
    """The z-score of the samples' variance along their minor axis in the plane of the cycle.

    Part of a day varies mostly along the tangent, and a whole day both ways. The variances are
    read from products of two genes, to which a gene's own noise adds nothing.
    """
    x = (x - x.mean(axis=0)) / (x.std(axis=0) + 1e-12)
    cos, sin = cycle.curve[:2] / np.sqrt(np.hypot(*cycle.curve[:2]) + 1e-12)
    a, b = np.triu_indices(len(cos), 1)
    terms = [cos[a] * cos[b], cos[a] * sin[b] + sin[a] * cos[b], sin[a] * sin[b], np.ones(len(a))]
    xx, xy, yy, _ = least_squares(np.column_stack(terms), (x[:, a] * x[:, b]).T)
    of_each = np.array([[xx, xy], [xy, yy]]).T
    minor = np.linalg.eigh(of_each.mean(axis=0))[1][:, 0]
    variance = of_each @ minor @ minor
    return float(variance.mean() / (variance.std(ddof=1) + 1e-12) * np.sqrt(len(x)))
