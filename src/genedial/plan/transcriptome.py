"""The rhythms and noise that a new study will meet, and those that a built-in model expects."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import special

from genedial import circular
from genedial.clocks.atlas.model import AtlasModel
from genedial.errors import InputError, listing
from genedial.genes import match
from genedial.plan.schedules import PEAKS

_SIGNALS = np.geomspace(1e-3, 1e3, 41)
QUANTILES = np.linspace(0.025, 0.975, 20)
_USUAL_LENT_DF = 4


@dataclass(frozen=True, eq=False)
class Transcriptome:
    """Genes, counted by the strength of their rhythm (rows) and their hour of peak (columns)."""

    source: str
    signal: np.ndarray  # the square of amplitude over noise
    genes: np.ndarray
    noise: np.ndarray  # evenly spaced quantiles of the genes' SDs about their waves
    lent_df: float  # what moderation adds to each gene's degrees of freedom
    notes: tuple[str, ...]
    draws: float | None = None  # samples per subject, where errors are judged between subjects

    def df(self, samples: int) -> float:
        """The degrees of freedom of the error in a group of this size."""
        return self.lent_df + (2 * (samples / self.draws - 1) if self.draws else samples - 3)


def rejected(level: np.ndarray, df: float, noncentrality: np.ndarray) -> np.ndarray:
    """The chance that the cosinor's F test gives a p-value under ``level``."""
    critical = df / 2 * np.expm1(-2 / df * np.log(level))
    kept = special.ncfdtr(2, df, np.minimum(noncentrality, 1e5), critical)
    return 1 - np.nan_to_num(kept)  # SciPy gives NaN for some chances that underflow


def of_model(model: object, name: str | None, wanted: Sequence[str]) -> Transcriptome:
    """A tissue of an atlas, whose waves are already shrunk; ``wanted`` are the genes to measure."""
    if not isinstance(model, AtlasModel):
        raise InputError("This model has no tissues. Use mouse, human-tissue or arabidopsis.")
    if name is None:
        raise InputError(f"Give a pilot, or a `tissue=`: {listing(sorted(model.tissues), 40)}.")
    tissue, notes = model.tissue(name), []
    rows = np.arange(len(tissue.genes))
    if len(wanted):
        found = match(wanted, tissue.genes, available_species=model.species)
        rows = np.unique([row for rows in found.columns for row in rows])
        if not len(rows):
            raise InputError(f"None of the genes asked for is in the model. {found.describe()}")
        notes.append(found.describe())
    curve, noise = tissue.curve.T[rows].astype(float), np.maximum(tissue.noise[rows], 0.01)
    # A study's own wave scatters about the model's, which adds to its size on average. The scatter
    # is also wide where the model knows nothing, so it may add no more than is known.
    square = (curve**2).sum(axis=1)
    square += np.minimum(2 * tissue.curve_sd[rows] ** 2, square)
    strength = np.log(square / noise**2 + 1e-9)
    rank = np.interp(strength, np.log(_SIGNALS), np.arange(len(_SIGNALS))).round().astype(int)
    notes.append(
        "The model rests on few studies of each tissue, some of other species, and has only the "
        "rhythms that those could show. Noise differs widely between labs: a pilot tells yours."
    )
    return Transcriptome(
        f"the model's {tissue.name}",
        _SIGNALS[:, None],
        counted(rank, len(_SIGNALS), curve),
        np.quantile(noise, QUANTILES),
        _USUAL_LENT_DF if len(rows) >= 30 else 0,
        tuple(notes),
    )


def counted(rank: np.ndarray, ranks: int, coefficients: np.ndarray) -> np.ndarray:
    """How many genes there are of each rank and each hour of peak."""
    hour = circular.from_unit(coefficients).round().astype(int) % len(PEAKS)
    return np.bincount(rank * len(PEAKS) + hour, minlength=ranks * len(PEAKS)).reshape(ranks, -1)
