"""The simulated genes: the clock's own, those that it drives, and flat ones."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from genedial import circular
from genedial.clocks.atlas import AtlasModel
from genedial.clocks.model_file import AnyModel, load_model
from genedial.errors import InputError
from genedial.simulate import clock

_LONGEST_LAG = 8  # hours by which a driven gene trails its element; three elements span the day
_LEAST_AMPLITUDE = 0.12  # log2; an atlas's smaller curves are mostly its own noise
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
    species: str | None = "mouse"
    noise: np.ndarray | None = None  # each gene's SD, as a multiple of the usual one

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
    truth = _truth(names, np.r_[["clock"] * core, kinds], wave, amplitude, mesor)
    return Genome(truth, readout, gain, mesor - gain * mean)


def atlas_genome(size: int, tissue: str, model: AnyModel) -> Genome:
    """The clock genes of an atlas's tissue and an even sample of the rest, as in a new study.

    Each rhythmic gene follows the element, and the lag, that gives it the atlas's peak.
    """
    atlas = load_model(model)
    if not isinstance(atlas, AtlasModel):
        raise InputError(
            "`tissue=` needs an atlas as its model: mouse, human-tissue or arabidopsis."
        )
    known, core = atlas.tissue(tissue), len(atlas.core.genes)
    if size > len(known.genes):
        raise InputError(f"This atlas has only {len(known.genes):,} genes.")
    chosen = np.r_[:core, np.linspace(core, len(known.genes) - 1, size - core).astype(int)]
    # One fixed stream makes every cohort of this tissue the same study.
    stray = np.random.default_rng(24).standard_normal((3, len(known.genes)))
    mesor = (known.level + known.offset * stray[0] / 2)[chosen]
    curve = (known.curve + known.curve_sd * stray[1:] / 2).T[chosen]
    rhythmic = (np.hypot(*known.curve)[chosen] >= _LEAST_AMPLITUDE) | (chosen < core)
    amplitude = np.hypot(*curve.T) * rhythmic

    means, waves = _healthy_readouts()
    elements = waves[len(clock.GENES) :]
    readout = len(clock.GENES) + (curve @ (elements.T / np.hypot(*elements.T))).argmax(axis=1)
    gain = amplitude / np.hypot(*waves[readout].T)
    kinds = np.select([chosen < core, rhythmic], ["clock", "driven"], "flat")
    truth = _truth(np.take(known.genes, chosen), kinds, waves[readout], amplitude, mesor)
    noise = known.noise[chosen] / np.median(known.noise)
    return Genome(truth, readout, gain, mesor - gain * means[readout], atlas.species, noise)


def _truth(
    names: ArrayLike, kinds: np.ndarray, wave: np.ndarray, amplitude: np.ndarray, mesor: np.ndarray
) -> pd.DataFrame:
    peak = np.where(amplitude > 0, circular.from_unit(wave), np.nan)
    columns = {"kind": kinds.tolist(), "peak": peak, "amplitude": amplitude, "mesor": mesor}
    return pd.DataFrame(columns, index=pd.Index(np.asarray(names).tolist(), name="gene"))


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
