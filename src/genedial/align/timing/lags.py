"""Each time's lag against a map: its difference from the other series, along the course.

A sample's genes share much of their noise, so no number of genes averages it out. With one lag
for each time, the sample is the unit, and the rest is a small regression.
"""

import numpy as np

from genedial.align.courses.pair import Pair
from genedial.stats.groups import sums_by

_TIMES_PER_NEIGHBOUR = 10  # a longer series takes its slopes from more neighbours
_SPEED_REACH = 1.5  # in samples: one time's speed is so noisy that it would swell the band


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

    def __init__(self, pair: Pair, rows: np.ndarray, u: np.ndarray) -> None:
        """Levels are taken out, so that a batch or a subject's own level cannot pass for a lag."""
        a, b, loop = pair.a, pair.b, pair.options.loop
        self.pair, self.rows, self.u = pair, rows, u
        # The direction comes from neighbours on both sides, whose noise is not the sample's own.
        apart = np.arange(len(a)) - rows[:, None]
        reach = np.full(len(rows), max(len(a) // _TIMES_PER_NEIGHBOUR, 1))
        if loop:
            apart = (apart + len(a) // 2) % len(a) - len(a) // 2
        else:
            reach = np.minimum(reach, np.minimum(rows, len(a) - 1 - rows))
        direction = (apart * (np.abs(apart) <= reach[:, None])) @ a.values
        direction /= np.sqrt(direction**2 @ pair.weights)[:, None] + 1e-100
        self.along = along = direction * pair.weights

        nudge = b.step * max(len(b) // _TIMES_PER_NEIGHBOUR - 1, 0.01)
        around = u + np.array([[nudge], [-nudge]])
        after, before = around if loop else np.clip(around, b.time[0], b.time[-1])
        read = cubic(b.time, u, loop)
        change = cubic(b.time, after, loop) - cubic(b.time, before, loop)
        seen, self.slope = read @ b.values, change / (after - before)[:, None] @ b.values
        self.difference, speed = a.values[rows] - seen, (along * self.slope).sum(axis=1)
        near = np.exp(-((apart[:, rows] / _SPEED_REACH) ** 2) / 2)
        speed = near @ speed / near.sum(axis=1)
        self.speed = np.maximum(speed, np.median(np.abs(speed)) / 3 + 1e-100)

        same = np.eye(len(rows))
        centre = same - 1 / len(rows)
        self.gain = (along * (centre @ (a.values[rows] + seen))).sum(axis=1)
        noise_a, noise_b = (pair.weights @ each.noise for each in pair.variations)
        self.share = noise_a / (noise_a + noise_b)
        # A sample that is far off in other directions is likely to be so along the course too.
        misfit = (centre @ self.difference) ** 2 @ pair.weights + 1e-100
        self.size = size = np.sqrt((1 + 3 * misfit / misfit.mean()) / 4)
        mixing = (self.share * same + (1 - self.share) * read @ read.T) * np.outer(size, size)
        self.covariance = (along @ direction.T) * (centre @ mixing @ centre) + 0.01 * same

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
        sides = (  # each series' times that are read, their places among the rows, and its part
            (a, np.isin(np.arange(len(a)), self.rows), np.arange(count), self.share, 1),
            (b, (near := apart.min(axis=1) <= b.step), apart.argmin(1)[near], 1 - self.share, -1),
        )
        variance, covered, spread, lags, subjects = 0.0, 0.0, 0.0, [], []
        for series, read, place, share, sign in sides:
            found = series.take(read)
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
