"""What genes follow: a readout is one of the clock's channels at a lag."""

from functools import cache

import numpy as np

from genedial import circular
from genedial.simulate import clock

_LONGEST_LAG = 8  # hours by which a driven gene trails its element; three elements span the day
_SETTLING_DAYS = 4  # for a knock-down and the noise to take hold before the first sample
_CLOCK_STEPS_AT_ONCE = 200_000  # bounds the memory of the trajectories
_ELEMENT, _HOURS = np.divmod(np.arange(len(clock.ELEMENTS) * _LONGEST_LAG), _LONGEST_LAG)
_CHANNEL = np.r_[np.arange(len(clock.GENES)), len(clock.GENES) + _ELEMENT]
_LAG = np.r_[np.zeros(len(clock.GENES)), _HOURS]


def read_clocks(hours: np.ndarray, dosage: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Run a clock per subject, and read it at its internal ``hours`` (subjects × draws).

    ``dosage`` is clock genes × subjects. The result is subjects × draws × readouts.
    """
    whole_days = hours.min(axis=1, keepdims=True) // circular.DAY - _SETTLING_DAYS
    hours = hours - whole_days * circular.DAY
    days = int((hours.max() + clock.STEP) // circular.DAY) + 1
    block = max(1, _CLOCK_STEPS_AT_ONCE // (days * clock.STEPS_PER_DAY))
    readouts = np.empty((*hours.shape, len(_CHANNEL)))
    for start in range(0, len(hours), block):
        rows = slice(start, start + block)
        path = clock.run(days, dosage[:, rows], rng)
        share, step = np.modf((hours[rows, :, None] - _LAG) / clock.STEP)
        subject = np.arange(path.shape[2])[:, None, None]
        before, after = (path[step.astype(int) + on, _CHANNEL, subject] for on in (0, 1))
        readouts[rows] = before + share * (after - before)
    return readouts


@cache
def healthy_readouts() -> tuple[np.ndarray, np.ndarray]:
    """The mean of each readout over a healthy day, and its first harmonic (cos, sin)."""
    cycle = clock.healthy_cycle()[:, _CHANNEL].astype(float)
    basis = circular.to_unit(np.arange(len(cycle))[:, None] * clock.STEP + _LAG)
    return cycle.mean(axis=0), 2 * (cycle[..., None] * basis).mean(axis=0)
