"""Sampling times, and how much they can tell of a wave."""

from collections.abc import Callable

import numpy as np

from genedial import circular
from genedial.circular import DAY

Hours = tuple[float, float] | None  # the first and last time, rising; None is the whole day
PEAKS = np.arange(DAY)
_LEAST_KEPT = 0.5  # of the best design's information, at any peak


def scatter(times: np.ndarray) -> np.ndarray:
    """The sums of squares and products of the cosine and the sine, about their means."""
    return np.cov(circular.to_unit(times).T, ddof=0) * len(times)


def information(scatters: np.ndarray, peaks: np.ndarray = PEAKS) -> np.ndarray:
    """The F test's noncentrality for a wave as large as the noise, at each peak."""
    unit = circular.to_unit(peaks)
    return np.tensordot(scatters, unit.T * unit.T[:, None], 2)


def even(samples: int, hours: Hours) -> np.ndarray:
    """One sample at each of equally spaced times."""
    return np.linspace(*hours, samples) if hours else np.arange(samples) * DAY / samples


def replicated(samples: int, hours: Hours) -> np.ndarray:
    """Up to six equally spaced times, with as many samples at each as the total allows."""
    counts = [count for count in (6, 4, 3) if 2 * count <= samples] or [3]
    count = next((count for count in counts if samples % count == 0), counts[0])
    return even(count, hours)[np.arange(samples) * count // samples]


def best(samples: int, hours: Hours) -> np.ndarray:
    """The times that do most for the worst-placed peak. Over a whole day, even times do."""
    if hours is None:  # of equally good designs, one on whole hours is easiest to keep to
        count = next((count for count in (12, 8, 6, 4, 3) if samples % count == 0), samples)
        return even(count, hours).repeat(samples // count)
    first, last = hours
    ends = np.arange(1, (samples + 1) // 2)
    three = [first, (first + last) / 2, last]
    starts = [np.repeat(three, [end, samples - 2 * end, end]) for end in ends]
    starts.append(even(samples, hours))
    slots = _slots(hours)
    found = [_exchanged(times, slots, _worst) for times in (max(starts, key=_least), starts[-1])]
    return max([*found, *starts], key=_least)


def targeted(
    start: np.ndarray, hours: Hours, gain: Callable[[np.ndarray], np.ndarray]
) -> np.ndarray:
    """From the best times, those with most ``gain`` that are still blind to no peak."""
    floor = _LEAST_KEPT * _least(start)

    def score(scatters: np.ndarray) -> np.ndarray:
        return np.where(_worst(scatters) >= floor, gain(scatters), -np.inf)

    # Few times are easier to keep to, and over a whole day they are as good a start.
    return _exchanged(start if hours else replicated(len(start), None), _slots(hours), score)


def in_words(times: np.ndarray) -> str:
    """Such as ``0 ×2, 8 ×2, 16 ×2``."""
    kinds, counts = np.unique(times.round(6), return_counts=True)
    steps = np.diff(kinds)
    if len(kinds) > 6 and np.ptp(counts) == 0 and np.ptp(steps) < 1e-4:
        span = f"every {steps[0]:.3g} h from {kinds[0] % DAY:.4g} to {kinds[-1] % DAY:.4g}"
        return span + f" ×{counts[0]}" * int(counts[0] > 1)
    return ", ".join(f"{t % DAY:.4g} ×{n}" for t, n in zip(kinds, counts, strict=True))


def _worst(scatters: np.ndarray) -> np.ndarray:
    return information(scatters).min(axis=-1)


def _least(times: np.ndarray) -> float:
    return float(_worst(scatter(times)))


def _slots(hours: Hours) -> np.ndarray:
    return np.union1d(np.arange(*hours), hours) if hours else PEAKS


def _exchanged(
    times: np.ndarray, slots: np.ndarray, score: Callable[[np.ndarray], np.ndarray]
) -> np.ndarray:
    """Move the times to ``slots``, then move samples between slots while the score rises."""
    counts = np.bincount(circular.distance(times[:, None], slots).argmin(axis=1), None, len(slots))
    unit, one = circular.to_unit(slots), np.eye(len(slots), dtype=int)
    moves = (one[:, None] - one).reshape(-1, len(slots))  # the first moves nothing
    for step in 2 ** np.arange(int(np.log2(counts.max())), -1, -1):
        while True:
            tried = counts + step * moves
            tried = tried[(tried >= 0).all(axis=1)]
            sums, squares = tried @ unit, np.tensordot(tried, unit[..., None] * unit[:, None], 1)
            scores = score(squares - sums[..., None] * sums[:, None] / len(times))
            if scores.max() <= scores[0] + 1e-9:
                break
            counts = tried[scores.argmax()]
    return np.repeat(slots, counts)
