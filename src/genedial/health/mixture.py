"""Whether a group holds two kinds of clock, each with levels of its own."""

from collections.abc import Iterator

import numpy as np

from genedial.health.clock import GroupClock
from genedial.health.panel import LEAST_SAMPLES, ClockGenes
from genedial.health.ring import Ring, fit_ring
from genedial.health.still import MOST_SEARCHED, departures, likelihoods

_ROUNDS = 6
_LEAST_CUT = 4  # fewer series may be tissues or genotypes, with an animal to each sample
_QUICK = 3  # rounds of each ring's own fit


def divisions(clock: GroupClock) -> Iterator[np.ndarray]:
    """Masks of one part, wherever two rings explain the samples better than one; the best first.

    The criterion is the completed likelihood with Akaike's penalty, so the parts must lie apart.
    """
    panel, ring = clock.panel.thinned(MOST_SEARCHED), clock.ring
    if len(panel) < 2 * LEAST_SAMPLES:
        return
    to_beat = ring.log_likelihood(panel).sum() + ring.curve.size + 2 * len(ring.level)
    found = dict(_improve(panel, ring.offset, start) for start in _starts(panel, ring))
    for part in (found[score] for score in sorted(found, reverse=True) if score > to_beat):
        if len(panel) < len(clock.panel):
            part = np.greater(*likelihoods(clock.panel, *_rings(panel, part, ring.offset)))
        if _can_be_fitted(clock.panel, part) and not _cuts_subjects(clock.panel, part):
            yield part


def _cuts_subjects(panel: ClockGenes, part: np.ndarray) -> bool:
    """Whether the smaller side is some draws of many time courses, each of which has one clock."""
    series = np.unique(panel.series, return_inverse=True)[1]
    smaller = part if part.mean() < 0.5 else ~part
    share = np.bincount(series, smaller) / np.bincount(series)
    cut = (share > 0) & (share < 0.75)
    return bool(cut.sum() >= _LEAST_CUT and cut[series[smaller]].mean() > 0.5)


def _starts(panel: ClockGenes, ring: Ring) -> list[np.ndarray]:
    """Cuts along what its ring, or the model's, leaves unexplained; and round the densest place."""
    x = np.nan_to_num(panel.values - panel.level)
    residuals = ring.residuals(panel) / np.sqrt(ring.variance)
    squares = (x**2).sum(axis=1) - 2 * x @ x.T + (x**2).sum(axis=1, keepdims=True)
    rank = np.argsort(np.argsort(squares[np.quantile(squares, 0.25, axis=1).argmin()]))
    axes = [residuals @ np.linalg.eigh(np.cov(residuals.T))[1][:, -1], *departures(panel)]
    # A small core is too often the replicates of one hour.
    cores = [len(x) // 2, *[len(x) // 5] * (len(x) // 5 >= 2 * LEAST_SAMPLES)]
    return [*map(_cut, axes), *(rank < size for size in cores)]


def _cut(values: np.ndarray) -> np.ndarray:
    """The best division into two by size, with enough samples on each side."""
    order = np.argsort(values)
    sizes = np.arange(LEAST_SAMPLES, len(values) - LEAST_SAMPLES + 1)
    between = np.cumsum(values[order] - values.mean())[sizes - 1] ** 2 / (sizes * sizes[::-1])
    return np.argsort(order) < sizes[between.argmax()]


def _improve(panel: ClockGenes, offset: float, part: np.ndarray) -> tuple[float, np.ndarray]:
    """Fit a ring to each side, and move each sample to the likelier, until next to none moves."""
    for _ in range(_ROUNDS):
        if not _can_be_fitted(panel, part):
            break
        first, second = likelihoods(panel, *_rings(panel, part, offset))
        moved, part = ((first > second) != part).mean(), first > second
        if moved < 0.02:
            break
    return np.maximum(first, second).sum() if _can_be_fitted(panel, part) else -np.inf, part


def _can_be_fitted(panel: ClockGenes, part: np.ndarray) -> bool:
    """Whether each side has enough samples, and every gene."""
    return all(
        side.sum() >= LEAST_SAMPLES and np.isfinite(panel.values[side]).any(axis=0).all()
        for side in (part, ~part)
    )


def _rings(panel: ClockGenes, part: np.ndarray, offset: float) -> tuple[Ring, Ring, float]:
    """The ring of the part, that of the rest, and the share of the rest."""
    first, second = (fit_ring(panel.take(side), offset, _QUICK) for side in (part, ~part))
    return first, second, 1 - part.mean()
