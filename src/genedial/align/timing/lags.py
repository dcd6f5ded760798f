"""Each time's lag against a map: its difference from the other series, along the course.

A sample's genes share much of their noise, so no number of genes averages it out. With one lag
for each time, the sample is the unit, and the rest is a small regression.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from genedial.align.courses.pair import Pair
from genedial.stats.groups import sums_by

_TIMES_PER_NEIGHBOUR = 10  # a longer series takes its slopes from more neighbours


@dataclass(frozen=True, eq=False)
class Lags:
    """Lags at some ``rows`` of a, in units of expression, against the times ``u`` of b.

    Attributes
    ----------
    along
        Rows × genes: the weights that measure a difference along the course.
    difference, slope
        Rows × genes: a less b, and b's rate of change.
    gain
        The lags that a difference in amplitude would give.
    speed
        How fast the course moves, which turns a lag into time.
    size, covariance
        The lags' noise against the usual, and their covariance up to a factor.
    share
        The part of the noise that is a's.
    """

    pair: Pair
    rows: np.ndarray
    u: np.ndarray
    along: np.ndarray
    difference: np.ndarray
    slope: np.ndarray
    gain: np.ndarray
    speed: np.ndarray
    size: np.ndarray
    covariance: np.ndarray
    share: float

    @classmethod
    def of(cls, pair: Pair, rows: np.ndarray, u: np.ndarray) -> Self:
        """Levels are taken out, so that a batch or a subject's own level cannot pass for a lag."""
        a, b, loop = pair.a, pair.b, pair.options.loop
        # The direction comes from neighbours on both sides, whose noise is not the sample's own.
        apart = np.arange(len(a)) - rows[:, None]
        reach = np.full(len(rows), max(len(a) // _TIMES_PER_NEIGHBOUR, 1))
        if loop:
            apart = (apart + len(a) // 2) % len(a) - len(a) // 2
        else:
            reach = np.minimum(reach, np.minimum(rows, len(a) - 1 - rows))
        direction = (apart * (np.abs(apart) <= reach[:, None])) @ a.values
        direction /= np.sqrt(direction**2 @ pair.weights)[:, None] + 1e-100
        along = direction * pair.weights

        nudge = b.step * max(len(b) // _TIMES_PER_NEIGHBOUR - 1, 0.01)
        around = u + np.array([[nudge], [-nudge]])
        after, before = around if loop else np.clip(around, b.time[0], b.time[-1])
        read = cubic(b.time, u, loop)
        change = cubic(b.time, after, loop) - cubic(b.time, before, loop)
        seen, slope = read @ b.values, change / (after - before)[:, None] @ b.values
        speed = (along * slope).sum(axis=1)
        speed = np.maximum(speed, np.median(np.abs(speed)) / 3 + 1e-100)

        centre = np.eye(len(rows)) - 1 / len(rows)
        gain = (along * (centre @ (a.values[rows] + seen))).sum(axis=1)
        noise_a, noise_b = (pair.weights @ each.noise for each in pair.variations)
        share = noise_a / (noise_a + noise_b)
        mixing = share * np.eye(len(rows)) + (1 - share) * read @ read.T
        # A sample that is far off in other directions is likely to be so along the course too.
        misfit = (centre @ (a.values[rows] - seen)) ** 2 @ pair.weights + 1e-100
        size = np.sqrt((1 + 3 * misfit / misfit.mean()) / 4)
        mixing *= np.outer(size, size)
        covariance = (along @ direction.T) * (centre @ mixing @ centre) + 0.01 * np.eye(len(rows))
        return cls(
            pair, rows, u, along, a.values[rows] - seen, slope, gain, speed, size, covariance, share
        )

    def by_gene(self, u: np.ndarray) -> np.ndarray:
        """Rows × genes: each gene's part of the lags against a nearby map."""
        difference = self.difference - self.slope * (u - self.u)[:, None]
        return self.along * (difference - difference.mean(axis=0))

    def effects(self, changes: np.ndarray) -> np.ndarray:
        """The lags that each column of changes to the map would give."""
        return ((self.along @ self.slope.T) * (np.eye(len(self.u)) - 1 / len(self.u))) @ changes

    def replicates(self) -> tuple[float, int, np.ndarray]:
        """A lag's variance among replicates, its freedom, and each subject's lags in time."""
        a, b, count = self.pair.a, self.pair.b, len(self.rows)
        apart = np.abs(self.pair.options.since(b.time[:, None], self.u))
        # For each time of each series, its place among the rows, or −1.
        place_a = np.full(len(a), -1)
        place_a[self.rows] = np.arange(count)
        place_b = np.where(apart.min(axis=1) <= b.step, apart.argmin(axis=1), -1)
        variance, covered, spread, lags, subjects = 0.0, 0.0, 0.0, [], []
        for series, place, share, sign in (
            (a, place_a, self.share, 1),
            (b, place_b, 1 - self.share, -1),
        ):
            found = series.replicates.take(place[series.replicates.row] >= 0)
            at, (errors, freedom) = place[found.row], found.pooled()
            if freedom:
                variance += ((errors * self.along[at]).sum(axis=1) ** 2).sum()
                covered, spread = covered + share, spread + share**2 / freedom
            lag = sign * (found.errors * self.along[at]).sum(axis=1) / self.speed[at]
            lag *= count / max(len(np.unique(found.row)), 1)
            lags.append((np.eye(count)[at] * lag[:, None])[found.subject != ""])
            subjects.append(found.subject[found.subject != ""])
        code = np.unique(np.concatenate(subjects), return_inverse=True)[1]
        by_subject = sums_by(np.vstack(lags), code) if len(code) else np.zeros((0, count))
        if not covered:
            return 0.0, 0, by_subject
        return variance / covered, round(covered**2 / spread), by_subject  # after Satterthwaite


def cubic(known: np.ndarray, wanted: np.ndarray, period: float | None) -> np.ndarray:
    """Wanted × known: the weights of a cubic through the four nearest times.

    Straight segments would flatten peaks, which a large panel would take for a bend.
    """
    count = len(known)
    if period:
        wanted = (wanted - known[0]) % period + known[0]
        known = np.concatenate([known - period, known, known + period])
    width = min(4, len(known))
    near = (np.searchsorted(known, wanted) - 2).clip(0, len(known) - width)[:, None] + range(width)
    knots, same = known[near], np.eye(width, dtype=bool)
    ratios = (wanted[:, None, None] - knots[:, None]) / (knots[:, :, None] - knots[:, None] + same)
    weights = np.where(same, 1, ratios).prod(axis=2)
    return np.einsum("ik,ikj->ij", weights, np.eye(count)[near % count])
