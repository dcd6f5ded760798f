"""The simulated genes: the clock's own, those that it drives, and flat ones."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from genedial import circular
from genedial.errors import InputError
from genedial.simulate import clock
from genedial.simulate.readouts import healthy_readouts

if TYPE_CHECKING:
    from genedial.clocks.model_file import AnyModel

_LEAST_AMPLITUDE = 0.12  # log2; an atlas's smaller curves are mostly its own noise
_FACTORS, _SHARED = 5, 0.4  # a tissue's genes share this much of their noise, in so many patterns
_READS_PER_CPM = 20  # as in a library of 20 million reads


class Genome:
    """Genes that each follow a ``readout``, with this amplitude and mesor under a healthy clock."""

    species: str | None = "mouse"
    noise: np.ndarray | None = None  # each gene's SD, as a multiple of the usual one

    def __init__(
        self, kinds: pd.Series, readout: np.ndarray, amplitude: np.ndarray, mesor: np.ndarray
    ) -> None:
        means, waves = healthy_readouts()
        self.readout, self.gain = readout, amplitude / np.hypot(*waves.T)[readout]
        self.baseline = mesor - self.gain * means[readout]
        peak = np.where(amplitude > 0, circular.from_unit(waves)[readout], np.nan)
        columns = {"kind": kinds, "peak": peak, "amplitude": amplitude, "mesor": mesor}
        self.truth = pd.DataFrame(columns).rename_axis("gene")

    def express(self, readouts: np.ndarray) -> np.ndarray:
        """Samples × genes, without measurement noise."""
        values = np.take(readouts, self.readout, axis=1)
        values *= self.gain
        values += self.baseline
        return values

    def measure(
        self, values: np.ndarray, noise_sd: float, counts: bool, rng: np.random.Generator
    ) -> np.ndarray:
        """Add noise in place, a block at a time so that a large cohort is held only once."""
        measured, genes = values.view(np.int64) if counts else values, values.shape[1]
        if self.noise is not None:
            loadings = np.random.default_rng(24).standard_normal((_FACTORS, genes))
        for start in range(0, len(values), rows := max(1, 2**20 // genes)):
            block = values[start : start + rows]
            noise = rng.standard_normal(block.shape, np.float32)
            if self.noise is not None:
                shared = rng.standard_normal((len(block), _FACTORS)) @ loadings / np.sqrt(_FACTORS)
                noise = self.noise * (np.sqrt(1 - _SHARED) * noise + np.sqrt(_SHARED) * shared)
            block += noise_sd * noise
            if counts:
                depth = _READS_PER_CPM * rng.lognormal(0, 0.2, (len(block), 1))
                measured[start : start + rows] = rng.poisson(depth * np.exp2(block))
            else:
                block.round(4, out=block)  # a file then holds exactly the same values
        return measured


def genome(size: int, driven_share: float) -> Genome:
    """The first ``size`` genes of the one simulated species."""
    core, (_, waves) = len(clock.GENES), healthy_readouts()
    # One fixed stream, read row by row, makes a gene the same in every cohort of any size.
    kind, source, strength, *level = np.random.default_rng(24).random((size - core, 5)).T
    driven = kind < driven_share
    readout = np.r_[np.arange(core), core + (source * (len(waves) - core)).astype(int)]
    amplitude = np.r_[np.hypot(*waves[:core].T), np.where(driven, 0.15 * 7**strength, 0)]
    mesor = np.r_[clock.BASELINE[:, 0], 1 + 5 * np.sum(level, axis=0)]
    kinds = np.where(driven, "driven", "flat").tolist()
    names = [*clock.GENES, *(f"{k.title()}{i}" for i, k in enumerate(kinds, core + 1))]
    return Genome(pd.Series(["clock"] * core + kinds, names), readout, amplitude, mesor)


def atlas_genome(size: int, tissue: str, model: "AnyModel") -> Genome:
    """The clock genes of an atlas's tissue and an even sample of the rest, as in a new study.

    Each rhythmic gene follows the element, and the lag, that gives it the atlas's peak.
    """
    from genedial.simulate.tissues import in_new_study, load_atlas  # models load slowly

    atlas = load_atlas(model)
    known, core = atlas.tissue(tissue), len(atlas.core.genes)
    if size > len(known.genes):
        raise InputError(f"This atlas has only {len(known.genes):,} genes.")
    chosen = np.r_[:core, np.linspace(core, len(known.genes) - 1, size - core).astype(int)]
    # One fixed stream makes every cohort of this tissue the same study.
    scores = np.random.default_rng(24).standard_normal((3, len(known.genes)))
    mesor, curve = in_new_study(known, chosen, scores[:, chosen] / 2)
    rhythmic = (np.hypot(*known.curve)[chosen] >= _LEAST_AMPLITUDE) | (chosen < core)
    elements = healthy_readouts()[1][len(clock.GENES) :].T
    readout = len(clock.GENES) + (curve.T @ (elements / np.hypot(*elements))).argmax(axis=1)
    kinds = np.select([chosen < core, rhythmic], ["clock", "driven"], "flat").tolist()
    named = pd.Series(kinds, [known.genes[gene] for gene in chosen])
    made = Genome(named, readout, np.hypot(*curve) * rhythmic, mesor)
    made.species, made.noise = atlas.species, known.noise[chosen] / np.median(known.noise)
    return made
