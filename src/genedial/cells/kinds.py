"""One kind of cell against the model: its tissue, its curves, and its pools' places."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from genedial.cells.curves import count_curves, own_share
from genedial.cells.place import NOWHERE, Place, places
from genedial.cells.tally import Tally
from genedial.clocks.atlas.model import AtlasModel
from genedial.clocks.atlas.tissues import Tissue
from genedial.clocks.model import Model
from genedial.cycle.counts import CountCurves
from genedial.cycle.priors import Priors

_CURVE_ERROR = 0.25
_LEAST_LIKENESS, _MANY_GENES = 0.15, 300


class CellKind(NamedTuple):
    """The cells of one type, in all donors.

    Attributes
    ----------
    curves, places
        One entry for all the rhythmic genes and, if the model has others, one for the clock genes.
        Each entry of ``places`` has one for each pool.
    rates
        Each pool's shares of the counts.
    foreign
        Whether the genes' levels are unlike those of any tissue, so that they say nothing.
    """

    tissue: str | None
    curves: list[CountCurves]
    places: list[list[Place]]
    rates: np.ndarray
    foreign: bool = False


def nearest_tissue(model: Model, measured: np.ndarray, counts: Tally) -> Tissue:
    """The atlas's blend for these cells, or else the model's one cycle."""
    if isinstance(model, AtlasModel):
        tissue = model.tissue_of(np.where(measured, _levels(counts), np.nan)[None])
        others = measured.sum() - measured[model.core_columns()].sum()
        return tissue if others > model.atlas.priors.least_genes else replace(tissue, name="")
    cycle = model.healthy.cycle
    noise, offset = (np.sqrt(np.diag(part)) for part in (cycle.noise, cycle.new_platform_offset))
    error = _CURVE_ERROR * np.sqrt(cycle.rhythmic_variance)
    return Tissue("", model.genes, cycle.level, cycle.curve[:2], noise, offset, error)


def fit_kind(
    priors: Priors, measured: np.ndarray, clock: np.ndarray, task: tuple[Tissue, Tally]
) -> CellKind:
    """``measured`` and ``clock`` mark the model's genes that the data have, and the clock's."""
    tissue, counts = task
    rates = counts.sums / np.maximum(counts.totals, 1, dtype=np.float32)[:, None]
    sets = [measured] if clock.all() else [measured, measured & clock]
    curves = [count_curves(tissue, usable, counts, rates, priors) for usable in sets]
    levels = np.stack([_levels(counts), tissue.level])[:, measured]
    enough = min(np.count_nonzero(measured & ~clock), counts.sums.sum()) > _MANY_GENES
    if enough and levels[0].std() > 0 and np.corrcoef(levels)[0, 1] < _LEAST_LIKENESS:
        return CellKind(None, curves, [[NOWHERE] * len(rates)] * len(sets), 0 * rates, True)
    found = [places(tissue, usable, clock, counts, priors) for usable in sets]
    return CellKind(tissue.name or None, curves, found, rates)


def _levels(counts: Tally) -> np.ndarray:
    own = counts.sums.sum(axis=0) * own_share(counts)
    return np.log2((own + 0.5) / max(counts.totals.sum(), 1) * 1e6)
