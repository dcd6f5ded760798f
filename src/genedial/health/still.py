"""The samples of a working group that lie at one place, as stopped clocks would.

That place is off the ring, or crowded. A ring bends toward a few such samples, so it is
fitted again without them.
"""

import numpy as np

from genedial import circular
from genedial.health.panel import LEAST_SAMPLES, ClockGenes
from genedial.health.ring import Ring, fit_ring

_ROUNDS = 3
MOST_SEARCHED = 160
_FAR = 0.56  # from the ring, as a share of its radius; less inside it, where stopped clocks lie
_APART, _APART_IF_MANY = 5.0, 2.5  # in SDs of the other samples, along the way to that place
_MANY = 0.2
_HIGH, _HIGH_MADS = 0.4, 2.5  # of the group's rhythm, and of its scatter in that direction
_LEFT = 0.2  # of its amplitude, a stopped clock may keep
_NEAR = 0.4  # of the ring's radius, or an hour and a half either way
_CROWDED, _LEAST_HEAP = 0.35, 7  # even sampling at four times puts a quarter in one place
_SAME_HOUR = 1.5 / 24


def standing_still(whole: ClockGenes, ring: Ring) -> np.ndarray:
    """A mask. Sound samples can stray so too, so this can only withhold a call."""
    still, panel = np.zeros(len(whole), bool), whole.thinned(MOST_SEARCHED)
    if len(panel) < 2 * LEAST_SAMPLES:
        return still
    best = ring.log_likelihood(panel).sum()
    for axis in (*departures(panel), ring.misfit(panel).min(axis=1)):
        if found := _separate(panel, ring.offset, axis):
            moving, stopped = likelihoods(panel, *found)
            likelihood = np.maximum(moving, stopped).sum()
            if likelihood > best and _far_off(panel, found[0], moving < stopped):
                best, still = likelihood, np.less(*likelihoods(whole, *found))
    return still if panel.timed.mean() > 0.5 else still | _heaped(whole, panel, ring)


def both_arms_high(panel: ClockGenes) -> np.ndarray:
    """A working clock's arms take turns. Without a repressor both stay up, even in one sample."""
    plane, size = panel.cycle.curve[:2], np.abs(panel.wave)
    onto = np.linalg.pinv(plane) @ plane
    rhythm = np.sqrt(np.nan_to_num(panel.values - panel.level).dot(onto).var(axis=0).sum())
    height = departures(panel)[1] / np.linalg.norm(size - size @ onto)
    height -= np.median(height)
    least = max(_HIGH * rhythm, _HIGH_MADS * np.median(np.abs(height)))
    return (height > least) & (len(panel.arms) > 1)


def _heaped(whole: ClockGenes, panel: ClockGenes, ring: Ring) -> np.ndarray:
    """Where too many untimed samples share one place, they may be of one hour or of none."""
    if _NEAR * np.sqrt((ring.curve[:2] ** 2 / ring.variance).sum() / 2) < 2:
        return np.zeros(len(whole), bool)  # noise hides whether they share a place
    everyone, places = (ring.places(each.values - ring.level) for each in (whole, panel))
    apart = np.abs(places[:, None] - places)
    near = _NEAR * np.quantile(apart, 0.98) / 2
    heap = apart[(apart < near).sum(axis=1).argmax()] < near
    crowded = heap.sum() >= max(_CROWDED * len(panel), _LEAST_HEAP)
    return crowded & (np.abs(everyone - places[heap].mean()) < 1.3 * near)


def departures(panel: ClockGenes) -> list[np.ndarray]:
    """How far each sample leaves the model's plane: the commonest way, and with both arms high."""
    x, plane = np.nan_to_num(panel.values - panel.level), panel.cycle.curve[:2]
    x -= x @ np.linalg.pinv(plane) @ plane
    x -= np.median(x, axis=0)
    commonest = x @ np.linalg.eigh(x.T @ x)[1][:, -1]
    return [commonest * np.sign((commonest**3).sum()), x @ np.abs(panel.wave)]


def _separate(panel: ClockGenes, offset: float, axis: np.ndarray) -> tuple | None:
    """The ring of most samples, the place of those at the top of ``axis``, and their share."""
    rank = np.argsort(np.argsort(-axis))
    left_out, still = rank < 0.3 * len(panel), rank < max(1, len(panel) // 12)
    for _ in range(_ROUNDS):
        if not np.isfinite(panel.values[~left_out]).any(axis=0).all():
            return None
        ring = fit_ring(panel.take(~left_out), offset, _ROUNDS)
        left = _LEFT**2 * (ring.curve**2).sum(axis=0) / 2
        place = Ring(panel.take(still).level, 0 * ring.curve, ring.variance + left, np.nan)
        found = ring, place, float(still.mean())
        still = np.less(*likelihoods(panel, *found))
        if not 0 < still.mean() <= 0.5:
            return None
        if (still == left_out).all():
            break
        left_out = still
    return found


def likelihoods(panel: ClockGenes, first: Ring, second: Ring, share: float) -> tuple:
    """Each sample's log-likelihood under two rings, of which the second has that share."""
    odds = np.log([1 - share, share])
    return first.log_likelihood(panel) + odds[0], second.log_likelihood(panel) + odds[1]


def _far_off(panel: ClockGenes, ring: Ring, still: np.ndarray) -> bool:
    residuals = ring.residuals(panel)
    hours = circular.distance(panel.phase[still, None], panel.phase, 1.0) < _SAME_HOUR
    if still.sum() > 1 and hours.any() and hours[:, ~still].any(axis=1).mean() <= 0.5:
        return False  # whole hours, which the ring has not seen
    way = residuals[still].mean(axis=0)
    chance = np.median((residuals[~still] ** 2).sum(axis=1)) / still.sum()
    along = residuals @ (way / ring.variance)
    apart = _APART_IF_MANY if still.mean() >= _MANY and still.sum() >= 2 * LEAST_SAMPLES else _APART
    radius = np.minimum(abs(ring.places(panel.take(still).level - ring.level)), 1)
    far = way @ way - chance > (_FAR * radius) ** 2 * (ring.curve**2).sum() / 2
    return bool(far and along[still].mean() > apart * along[~still].std())
