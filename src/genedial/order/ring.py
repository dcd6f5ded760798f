"""Find a ring among the principal components of some genes, and test that it is one."""

from itertools import combinations

import numpy as np

from genedial import circular
from genedial.cycle.cohort import widest_gap
from genedial.parallel import Rng
from genedial.stats.resampling import p_value, resample

_ROUNDS = 8
_RESAMPLES = 499
_MOST_TESTED = 200
_WIDEST_GAP = 6 / 24
_MOST_CLUSTERED = 0.33
_FLATTEST = 0.3  # an arc, bent by its second component, is flatter than this


def components(values: np.ndarray, count: int) -> np.ndarray:
    """The samples' scores on the first principal components of the standardised genes."""
    values = values - values.mean(axis=0)
    values /= np.linalg.norm(values, axis=0) + 1e-12
    if len(values) > values.shape[1]:
        return values @ np.linalg.eigh(values.T @ values)[1][:, : -count - 1 : -1]
    variance, scores = np.linalg.eigh(values @ values.T)
    return (scores * np.sqrt(np.maximum(variance, 0)))[:, : -count - 1 : -1]


def roundest(scores: np.ndarray, start: np.ndarray | None = None) -> np.ndarray:
    """The samples in the plane where they lie most nearly on a circle, scaled to radius 1.

    The search starts from each pair of components, or from these points. Leading axes are kept.
    """
    basis = scores / (np.linalg.norm(scores, axis=-2, keepdims=True) + 1e-12)
    pairs = list(combinations(range(scores.shape[-1]), 2))
    points = np.moveaxis(basis[..., pairs], -2, -3) if start is None else start[None]
    basis = basis[..., None, :, :]
    for _ in range(_ROUNDS):
        plane = basis.mT @ (points / (_radii(points)[..., None] + 1e-12))
        left, _, right = np.linalg.svd(plane, full_matrices=False)
        points = basis @ (left @ right)
    best = _radii(points).mean(axis=-1).argmax(axis=-1)
    points = np.take_along_axis(points, best[..., None, None, None], axis=-3)[..., 0, :, :]
    return points * np.sqrt(scores.shape[-2] / 2)


def ring_p_value(scores: np.ndarray, points: np.ndarray, rng: Rng) -> float:
    """The chance of so round a ring from noise, or from two unrelated factors; 1 for an arc.

    The statistic is the mean radius, which is 1 for a circle and 0.89 for a Gaussian cloud.
    """
    phase = circular.from_unit(points, 1.0)
    axes = np.linalg.svd(points.T @ scores, compute_uv=False)
    clustered = max(circular.resultant(times * phase, 1.0) for times in (1, 2, 3))
    if widest_gap(phase) > _WIDEST_GAP or clustered > _MOST_CLUSTERED:
        return 1.0
    if axes[1] < _FLATTEST * axes[0]:
        return 1.0
    shape = min(len(points), _MOST_TESTED), scores.shape[1]

    def from_noise(generator: np.random.Generator, count: int) -> np.ndarray:
        noise = generator.normal(size=(count, *shape))
        noise = np.linalg.qr(noise - noise.mean(axis=1, keepdims=True))[0]
        return _radii(roundest(noise.astype(np.float32))).mean(axis=1)

    def from_factors(generator: np.random.Generator, count: int) -> np.ndarray:
        """Two batches by two sexes are four points on a circle, and stay so when shuffled."""
        turned = (points @ [1, 1j]) * np.exp(1j * np.linspace(0, np.pi / 2, 12, False))[:, None]
        shuffles = generator.permuted(np.tile(np.arange(len(points)), (count, 1)), axis=1)
        return np.hypot(turned.real[:, None], turned.imag[:, shuffles]).mean(axis=2).T

    radius = _radii(points).mean()
    nulls = (resample(null, _RESAMPLES, rng=rng) for null in (from_noise, from_factors))
    return float(max(p_value(radius, null).max() for null in nulls))


def _radii(points: np.ndarray) -> np.ndarray:
    return np.sqrt(points[..., 0] ** 2 + points[..., 1] ** 2)
