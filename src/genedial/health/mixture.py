"""Whether a group holds two kinds of clock, each with levels of its own."""

import numpy as np

from genedial.health.clock import GroupClock
from genedial.health.panel import LEAST_SAMPLES, Panel
from genedial.health.ring import fit_ring

_ROUNDS = 6
_QUICK = 3  # rounds of each ring's own fit


def divide(clock: GroupClock) -> np.ndarray | None:
    """A mask of one part, if two rings explain the samples better than one.

    The criterion is the completed likelihood with Akaike's penalty, so the parts must lie apart.
    """
    panel, ring = clock.panel, clock.ring
    if len(panel) < 2 * LEAST_SAMPLES:
        return None
    to_beat = ring.log_likelihood(panel).sum() + ring.curve.size + 2 * len(ring.level)
    found = [_improve(panel, ring.offset, start) for start in _starts(clock)]
    likelihood, part = max(found, key=lambda pair: pair[0])
    return part if likelihood > to_beat else None


def _starts(clock: GroupClock) -> list[np.ndarray]:
    """Cuts along what its ring, or the model's, leaves unexplained; and round the densest place."""
    panel, ring = clock.panel, clock.ring
    x = np.nan_to_num(panel.values - panel.level)
    nearest = (ring.log_density(panel, ring.misfit(panel)) + ring.log_prior(panel)).argmax(axis=1)
    plane = panel.cycle.curve[:2]
    residuals = [
        (x - ring.points[nearest]) / np.sqrt(ring.variance),
        x - x @ np.linalg.pinv(plane) @ plane,
    ]
    centres = x[:: 1 + len(x) // 100]
    squares = (x**2).sum(axis=1) - 2 * centres @ x.T + (centres**2).sum(axis=1, keepdims=True)
    rank = np.argsort(np.argsort(squares[np.quantile(squares, 0.25, axis=1).argmin()]))
    axes = (each @ np.linalg.eigh(np.cov(each.T))[1][:, -1] for each in residuals)
    return [*map(_cut, axes), rank < len(x) // 2]


def _cut(values: np.ndarray) -> np.ndarray:
    """The best division into two by size, with enough samples on each side."""
    order = np.argsort(values)
    sizes = np.arange(LEAST_SAMPLES, len(values) - LEAST_SAMPLES + 1)
    between = np.cumsum(values[order] - values.mean())[sizes - 1] ** 2 / (sizes * sizes[::-1])
    return np.argsort(order) < sizes[between.argmax()]


def _improve(panel: Panel, offset: float, part: np.ndarray) -> tuple[float, np.ndarray]:
    """Fit a ring to each side, and move each sample to the likelier, until none moves."""
    for _ in range(_ROUNDS):
        sides = [panel.take(side) for side in (part, ~part)]
        if not all(
            len(side) >= LEAST_SAMPLES and np.isfinite(side.values).any(axis=0).all()
            for side in sides
        ):
            return -np.inf, part
        first, second = (
            fit_ring(side, offset, _QUICK).log_likelihood(panel) + np.log(len(side) / len(panel))
            for side in sides
        )
        if ((first > second) == part).all():
            break
        part = first > second
    enough = min(part.sum(), (~part).sum()) >= LEAST_SAMPLES
    return np.maximum(first, second).sum() if enough else -np.inf, part
