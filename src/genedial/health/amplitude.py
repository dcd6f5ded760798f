"""The amplitude and timing of one group's clock against another's."""

from functools import partial

import numpy as np

from genedial import circular, parallel
from genedial.cycle.curves import Cycle, precision
from genedial.health.judging import Samples

_CHUNKS, _PER_CHUNK = 4, 250
_MOST_BUNCHED = 0.7


def compare_amplitude(
    samples: Samples,
    cycle: Cycle,
    case: np.ndarray,
    unit: np.ndarray,
    period: float,
    seed: int,
    jobs: int,
) -> dict[str, float]:
    """The amplitude ratio and the shift in hours, with 95% intervals from resampling units.

    A positive shift is a clock that runs ahead. Without times round the cycle there is neither.
    """
    timed = ~np.isnan(samples.expected)
    genes = np.flatnonzero(~np.isnan(samples.values).any(axis=0))
    sides = [timed & case, timed & ~case]
    if len(genes) < 3 or any(
        side.sum() < 5 or circular.resultant(samples.expected[side], 1.0) > _MOST_BUNCHED
        for side in sides
    ):
        return {}
    position = _positions(cycle.keep(genes), samples.values[:, genes])
    vector = np.exp(2j * np.pi * np.nan_to_num(samples.expected))
    sums = [_sums(position[side], vector[side], unit[side]) for side in sides]
    ratio = _gain(sums[0].sum(axis=0)) / _gain(sums[1].sum(axis=0))
    seeds = parallel.seeds(seed, _CHUNKS)
    drawn = np.concatenate(
        parallel.run(partial(_resample, sums), seeds, jobs=jobs, label="Amplitude")
    )
    low, high = np.quantile(np.abs(drawn), [0.025, 0.975])
    found = {"amplitude_ratio": abs(ratio), "amplitude_lower": low, "amplitude_upper": high}
    turns = np.quantile(np.angle(drawn / ratio), [0.025, 0.975])
    if np.ptp(turns) > np.pi:  # a clock that hardly moves has no timing
        return found
    shift, early, late = (np.angle(ratio) + np.append(0, turns)) * period / (2 * np.pi)
    return found | {"shift": shift, "shift_lower": early, "shift_upper": late}


def _positions(cycle: Cycle, values: np.ndarray) -> np.ndarray:
    """Where each sample lies in the plane of the first harmonic; healthy is the unit circle."""
    plane = cycle.curve[:2]
    weighed = precision(cycle.noise, np.ones(len(cycle.level), bool))[0] @ plane.T
    return cycle.deviations(values) @ weighed @ np.linalg.pinv(plane @ weighed) @ [1, 1j]


def _sums(position: np.ndarray, vector: np.ndarray, unit: np.ndarray) -> np.ndarray:
    """Per unit, what a regression of position on the time's unit vector needs."""
    terms = np.column_stack([np.ones(len(vector)), vector, position, position * vector.conj()])
    _, own = np.unique(unit, return_inverse=True)
    sums = np.zeros((own.max() + 1, 4), complex)
    np.add.at(sums, own, terms)
    return sums


def _gain(sums: np.ndarray) -> np.ndarray:
    """The complex slope: its size is the amplitude, and its angle the lead over the clock."""
    count, vector, position, product = sums.T
    return (product - position * vector.conj() / count) / (
        count - np.abs(vector) ** 2 / count + 1e-9
    ) + 1e-12


def _resample(sums: list[np.ndarray], seed: int) -> np.ndarray:
    rng = np.random.default_rng(seed)
    case, healthy = (
        _gain(rng.multinomial(len(s), np.full(len(s), 1 / len(s)), _PER_CHUNK) @ s) for s in sums
    )
    return case / healthy
