"""One kind of cell against the model: its tissue, its curves, and its pools' places."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from genedial.cells.curves import count_curves
from genedial.cells.place import Place, place, telling_genes
from genedial.cells.ring import centred
from genedial.clocks.atlas.model import AtlasModel
from genedial.clocks.atlas.tissues import Tissue
from genedial.clocks.model import Model
from genedial.cycle.counts import CountCurves

_LEAST_OWN = 0.1  # of a gene's counts are taken to be the cells' own
_CURVE_ERROR = 0.25
_LEAST_LIKENESS, _MANY_GENES = 0.15, 300


@dataclass(frozen=True)
class CellKind:
    """The cells of one type, in all donors.

    Attributes
    ----------
    curves, places
        One entry for all the rhythmic genes and, if the model has others, one for the clock genes.
        Each entry of ``places`` has one for each pool.
    ambient
        The share of the counts that came from other types of cell.
    foreign
        Whether the genes' levels are unlike those of any tissue.
    """

    tissue: str | None
    curves: list[CountCurves]
    places: list[list[Place]]
    ambient: float
    foreign: bool

    def loadings(self, genes: int) -> np.ndarray:
        return np.hstack([curves.loadings(genes) for curves in self.curves])


@dataclass(frozen=True)
class KindCounts:
    """A kind's part of the ``Tally``, with the ambient part of its ``sums``."""

    sums: np.ndarray
    ambient: np.ndarray
    totals: np.ndarray
    kept: Any
    kept_pools: np.ndarray
    kept_totals: np.ndarray


def nearest_tissue(model: Model, measured: np.ndarray, counts: KindCounts) -> Tissue:
    """The atlas's blend for these cells, or else the model's one cycle."""
    if isinstance(model, AtlasModel):
        tissue = model.tissue_of(np.where(measured, _levels(counts), np.nan)[None])
        others = measured.sum() - measured[model.core_columns()].sum()
        return tissue if others > model.atlas.priors.least_genes else replace(tissue, name="")
    cycle = model.healthy.cycle
    noise, offset = (np.sqrt(np.diag(part)) for part in (cycle.noise, cycle.new_platform_offset))
    error = _CURVE_ERROR * np.sqrt(cycle.rhythmic_variance)
    return Tissue("", model.genes, cycle.level, cycle.curve[:2], noise, offset, error)


def fit_kind(measured: np.ndarray, clock: np.ndarray, task: tuple[Tissue, KindCounts]) -> CellKind:
    """``measured`` and ``clock`` mark the model's genes that the data have, and the clock's."""
    tissue, counts = task
    rates = counts.sums / np.maximum(counts.totals, 1)[:, None]
    cells = (_own_share(counts), counts.kept, counts.kept_totals, rates, counts.kept_pools)
    others = np.count_nonzero(measured & ~clock)
    sets = [measured, measured & clock] if not clock.all() else [measured]
    pools = list(zip(counts.sums, counts.ambient, strict=True))
    telling = [telling_genes(tissue, usable) for usable in sets]
    levels = np.stack([_levels(counts), tissue.level])[:, measured]
    enough = others > _MANY_GENES and counts.sums.sum() > _MANY_GENES and levels[0].std() > 0
    return CellKind(
        tissue.name or None,
        [count_curves(tissue, usable, *cells) for usable in sets],
        [centred([place(tissue, genes, clock, *pool) for pool in pools]) for genes in telling],
        float(counts.ambient.sum() / max(counts.sums.sum(), 1)),
        bool(enough and np.corrcoef(levels)[0, 1] < _LEAST_LIKENESS),
    )


def _own_share(counts: KindCounts) -> np.ndarray:
    return np.maximum(1 - counts.ambient.sum(axis=0) / (counts.sums.sum(axis=0) + 1), _LEAST_OWN)


def _levels(counts: KindCounts) -> np.ndarray:
    own = counts.sums.sum(axis=0) * _own_share(counts)
    return np.log2((own + 0.5) / max(counts.totals.sum(), 1) * 1e6)
