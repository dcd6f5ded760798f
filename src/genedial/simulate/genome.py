"""The simulated genes: the clock's own, those that it drives, and flat ones."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from genedial import circular
from genedial.simulate import clock

_LONGEST_LAG = 8  # hours by which a driven gene trails its element; three elements span the day
_SETTLING_DAYS = 4  # for a knock-down and the noise to take hold before the first sample
_CLOCK_STEPS_AT_ONCE = 200_000  # bounds the memory of the trajectories

# A readout is one of the clock's channels at a lag. Every gene follows one readout.
_ELEMENT, _HOURS = np.divmod(np.arange(len(clock.ELEMENTS) * _LONGEST_LAG), _LONGEST_LAG)
_CHANNEL = np.r_[np.arange(len(clock.GENES)), len(clock.GENES) + _ELEMENT]
_LAG = np.r_[np.zeros(len(clock.GENES)), _HOURS]


@dataclass(frozen=True)
class Genome:
    """For each gene, log2 expression = ``baseline`` + ``gain`` × the readout that it follows."""

    truth: pd.DataFrame
    readout: np.ndarray
    gain: np.ndarray
    baseline: np.ndarray

    def express(self, readouts: np.ndarray) -> np.ndarray:
        """Samples × genes, without measurement noise."""
        values = np.take(readouts, self.readout, axis=1)
        values *= self.gain
        values += self.baseline
        return values


def genome(size: int, driven_share: float) -> Genome:
    """The first ``size`` genes of the one simulated species."""
    core = len(clock.GENES)
    # One fixed stream, read row by row, makes a gene the same in every cohort of any size.
    kind, source, strength, *level = np.random.default_rng(24).random((size - core, 5)).T
    driven = kind < driven_share
    readout = np.r_[np.arange(core), core + (source * len(_HOURS)).astype(int)]
    mean, wave = (part[readout] for part in _healthy_readouts())
    amplitude = np.r_[np.hypot(*wave[:core].T), np.where(driven, 0.15 * 7**strength, 0)]
    gain = amplitude / np.hypot(*wave.T)
    mesor = np.r_[clock.BASELINE[:, 0], 1 + 5 * np.sum(level, axis=0)]
    kinds = np.where(driven, "driven", "flat")
    names = [*clock.GENES, *(f"{k.title()}{i}" for i, k in enumerate(kinds, core + 1))]
    truth = pd.DataFrame(
        {
            "kind": ["clock"] * core + kinds.tolist(),
            "peak": np.where(amplitude > 0, circular.from_unit(wave), np.nan),
            "amplitude": amplitude,
            "mesor": mesor,
        },
        index=pd.Index(names, name="gene"),
    )
    return Genome(truth, readout, gain, mesor - gain * mean)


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


def _healthy_readouts() -> tuple[np.ndarray, np.ndarray]:
    """The mean of each readout over a healthy day, and its first harmonic (cos, sin)."""
    cycle = clock.healthy_cycle()[:, _CHANNEL].astype(float)
    basis = circular.to_unit(np.arange(len(cycle))[:, None] * clock.STEP + _LAG)
    return cycle.mean(axis=0), 2 * (cycle[..., None] * basis).mean(axis=0)
