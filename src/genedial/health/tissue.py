"""How strong a healthy clock is in the tissue that some samples come from."""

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


def strength(data: Dataset, model: Model, orthologues: bool, rows: np.ndarray) -> float:
    """The amplitude in the tissue of these rows, as a share of the model's.

    That is 1 unless an atlas knows the tissue to be weak, and NaN if the tissue is unknown and may
    be. It takes time, so it is asked only of a clock that is not plainly healthy.
    """
    if not isinstance(model, AtlasModel):
        return 1.0
    data, atlas = data.whole.take(rows[:: 1 + len(rows) // _MOST_SAMPLES]), model.atlas
    clock, step = len(model.core.genes), 1 + len(data.genes) // _MOST_GENES
    asked = np.r_[:clock, clock : len(model.genes) : min(step, 6)]
    genes = [model.genes[place] for place in asked]
    values = data.panel(genes, species=model.species, orthologues=orthologues)[0]
    found = np.isfinite(values).any(axis=0)
    seen, level = asked[found], np.nanmean(values[:, found].astype(np.float32), axis=0)
    if found[clock:].sum() >= _LEAST_GENES:
        fit = atlas.regression(np.isin(np.arange(len(model.genes)), seen)).fit(level[None])
        weights = atlas.weights(fit.shares[0])
        share = _strength(model, np.tensordot(weights, atlas.clock_curves, 1))
        return share if share < 1 or weights.max() > _FAMILIAR else np.nan
    if data.sheet_has("tissue"):
        weak = data.column("tissue").astype(str).str.contains(_WEAK_NAMES).mean() > 0.5
        return np.nan if weak else 1.0
    gaps = atlas.profiles[:, seen[seen < clock]] - level[seen < clock]
    nearest = atlas.tissue[gaps.std(axis=1).argmin()]
    return np.nan if _strength(model, atlas.clock_curves[nearest]) < 1 else 1.0


def _strength(atlas: AtlasModel, curve: np.ndarray) -> float:
    cycle = atlas.core.reference.cycle
    own, usual = ((each[:2] ** 2 / np.diag(cycle.noise)).sum() for each in (curve, cycle.curve))
    return float(np.sqrt(own / usual)) if own < _WEAK**2 * usual else 1.0
