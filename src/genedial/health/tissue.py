"""How strong a healthy clock is in the tissue that some samples come from."""

from dataclasses import dataclass

import numpy as np

from genedial.clocks.atlas.model import AtlasModel
from genedial.clocks.model import Model
from genedial.data import Dataset

_WEAK = 0.6  # brain, blood and spleen are under this, and other tissues over 0.7
_WEAK_NAMES = "(?i)brain|hippocamp|striat|thalam|cerebell|^cortex|scn|pituit|spleen|blood|pbmc"
_FAMILIAR = 0.6  # the weight of the nearest tissue
_MOST_SAMPLES = 12
_MOST_GENES = 2000
_LEAST_GENES = 30  # besides the clock's, to be sure of a tissue


@dataclass(frozen=True)
class Strength:
    """Called with some rows, it gives their tissue's amplitude as a share of the model's.

    That is 1 unless an atlas knows the tissue to be weak, and NaN if the tissue is unknown and may
    be. It takes time, so it is asked only of a clock that is not plainly healthy.
    """

    data: Dataset
    model: Model
    orthologues: bool

    def __call__(self, rows: np.ndarray) -> float:
        if not isinstance(atlas := self.model, AtlasModel):
            return 1.0
        data = self.data.whole.take(rows[:: 1 + len(rows) // _MOST_SAMPLES])
        values, clock = self._values(data, atlas), atlas.core_columns()
        if np.isfinite(values[:, clock.stop :]).any(axis=0).sum() >= _LEAST_GENES:
            return _of_transcriptome(atlas, values)
        if data.sheet_has("tissue"):
            weak = data.column("tissue").astype(str).str.contains(_WEAK_NAMES).mean() > 0.5
            return np.nan if weak else 1.0
        seen = np.flatnonzero(np.isfinite(values[:, clock]).any(axis=0))
        gaps = atlas.atlas.profiles[:, seen] - np.nanmean(values[:, seen], axis=0)
        nearest = atlas.atlas.tissue[gaps.std(axis=1).argmin()]
        return np.nan if _strength(atlas, atlas.atlas.clock_curves[nearest]) < 1 else 1.0

    def _values(self, data: Dataset, atlas: AtlasModel) -> np.ndarray:
        """Of the clock genes and of enough others; NaN for the rest."""
        clock, step = len(atlas.core.genes), 1 + len(data.genes) // _MOST_GENES
        asked = np.r_[:clock, clock : len(atlas.genes) : min(step, 6)]
        genes = [atlas.genes[place] for place in asked]
        values = np.full((len(data), len(atlas.genes)), np.nan, np.float32)
        values[:, asked] = data.panel(genes, species=atlas.species, orthologues=self.orthologues)[0]
        return values


def _of_transcriptome(atlas: AtlasModel, values: np.ndarray) -> float:
    present = np.isfinite(values).any(axis=0)
    fit = atlas.atlas.regression(present).fit(np.nanmean(values[:, present], axis=0)[None])
    weights = atlas.atlas.weights(fit.shares[0])
    strength = _strength(atlas, np.tensordot(weights, atlas.atlas.clock_curves, 1))
    return strength if strength < 1 or weights.max() > _FAMILIAR else np.nan


def _strength(atlas: AtlasModel, curve: np.ndarray) -> float:
    cycle = atlas.core.reference.cycle
    own, usual = ((each[:2] ** 2 / np.diag(cycle.noise)).sum() for each in (curve, cycle.curve))
    return float(np.sqrt(own / usual)) if own < _WEAK**2 * usual else 1.0
