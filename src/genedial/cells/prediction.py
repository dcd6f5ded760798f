"""From single cells' counts to the tables of cells and of populations."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from genedial import circular, parallel
from genedial.cells.ambient import ambient_counts
from genedial.cells.findings import NO_SIGNAL, NO_TISSUE, on_cells
from genedial.cells.kinds import CellKind, KindCounts, fit_kind, nearest_tissue
from genedial.cells.labels import PoolLabels
from genedial.cells.phases import Pool, PoolPhases, arc_ends, pool_phases
from genedial.cells.place import NOWHERE
from genedial.cells.populations import Pools, populations
from genedial.cells.result import CellPhases
from genedial.cells.tally import Scored, Tally, members, score, selector, tally
from genedial.clocks.draws import OK
from genedial.clocks.matching import panel_of
from genedial.clocks.model import Model
from genedial.data import Dataset
from genedial.data.scale import AS_CPM
from genedial.errors import InputError

_OF_BULK = re.compile("series|stand alone")  # notes on the sheet that do not hold for cells
_LEAST_GENES = 6  # a pool's place alone has four unknowns


def predict_cells(
    first: Dataset,
    pieces: Callable[[], Iterable[Dataset]],
    model: Model,
    *,
    by: Sequence[str] | None,
    orthologues: bool,
    jobs: int,
) -> CellPhases:
    """``pieces`` starts a pass over all the cells, of which ``first`` holds some."""
    if model.period == circular.DAY:
        first.require_hours()
    one = first.take(np.arange(1))
    _, matching = panel_of(one, model, orthologues=orthologues)
    _, match = one.panel(model.genes, species=model.species, orthologues=orthologues)
    select, labels = selector(match.columns, len(first.genes)), PoolLabels.of(first, by)
    measured = select.sum(axis=0) > 0
    if measured.sum() < _LEAST_GENES:
        few = f"The cells have only {measured.sum()} of the model's genes, too few for a phase."
        raise InputError(" ".join([few, *matching]))
    counts = tally(pieces(), labels, select)
    pools = labels.table()
    kind = labels.grouped(labels.kind)
    kinds = _fit_kinds(model, measured, counts, labels.grouped(labels.library), kind, jobs)
    cells = score(pieces(), labels, select, [one.loadings(len(measured)) for one in kinds])
    fits = _fit_pools(model, counts, cells, kinds, kind, jobs)

    tissue = np.array([None if one.foreign else one.tissue for one in kinds], object)[kind]
    fitted = Pools(pools, labels.kind, labels.donors(), tissue, [f[0] for f in fits], model.period)
    by = labels.by or labels.varying()
    groups = populations(fitted, by)
    table = _table(cells, fits, [kinds[one] for one in kind], tissue, model.period)
    notes = [*on_cells(table, cells, groups, labels, kinds, model.period), *matching]
    notes += [note for note in first.notes if note != AS_CPM and not _OF_BULK.search(note)]
    return CellPhases(table, groups, labels.grouped(by)[cells.pools], model, tuple(notes), fitted)


def _fit_kinds(
    model: Model,
    measured: np.ndarray,
    counts: Tally,
    library: np.ndarray,
    kind: np.ndarray,
    jobs: int,
) -> list[CellKind]:
    ambient, tasks = ambient_counts(counts.sums, counts.totals, library, kind), []
    for one, own in members(kind).items():
        rows = np.flatnonzero(kind[counts.kept_pools] == one)
        kept = (
            counts.kept[rows],
            own.searchsorted(counts.kept_pools[rows]),
            counts.kept_totals[rows],
        )
        part = KindCounts(counts.sums[own], ambient[own], counts.totals[own], *kept)
        tasks.append((nearest_tissue(model, measured, part), part))
    clock = np.zeros(len(measured), bool)
    clock[model.core_columns()] = True
    return parallel.run(partial(fit_kind, measured, clock), tasks, jobs=jobs, label="Cell types")


def _fit_pools(
    model: Model, counts: Tally, cells: Scored, kinds: list[CellKind], kind: np.ndarray, jobs: int
) -> list[list[PoolPhases]]:
    """For each pool, the answer of each set of genes."""
    rank, tasks = pd.Series(kind).groupby(kind).cumcount().to_numpy(), []
    for pool, rows in members(cells.pools).items():
        own, rates = kinds[kind[pool]], counts.sums[pool] / np.float32(max(counts.totals[pool], 1))
        scores = np.hsplit(cells.scores[rows], len(own.curves))
        for curves, places, part in zip(own.curves, own.places, scores, strict=True):
            task = Pool(curves, places[rank[pool]], rates, part, cells.totals[rows])
            tasks.append(
                replace(task, place=NOWHERE, totals=0 * task.totals) if own.foreign else task
            )
    priors = model.healthy.cycle.priors
    scatter = 2 * np.pi * max(priors.time_sd, model.calibration.scatter)  # type: ignore[attr-defined]
    fits = parallel.run(partial(pool_phases, priors, scatter), tasks, jobs=jobs, label="Cells")
    sets = len(kinds[0].curves)
    return [fits[start : start + sets] for start in range(0, len(fits), sets)]


def _table(
    cells: Scored,
    fits: list[list[PoolPhases]],
    kinds: list[CellKind],
    tissue: np.ndarray,
    period: float,
) -> pd.DataFrame:
    """``fits``, ``kinds`` and ``tissue`` have an entry for each pool."""
    found = np.empty((len(cells.pools), 3))
    for pool, rows in members(cells.pools).items():
        found[rows] = np.column_stack([fits[pool][0].cells, fits[pool][-1].cells[:, 0]])
    phase, half, clock = found.T
    foreign = np.array([kind.foreign for kind in kinds])[cells.pools]
    reason = np.select([foreign, cells.totals == 0, np.isnan(phase)], [1, 2, 2], 0)
    phase[reason > 0] = clock[reason > 0] = np.nan
    columns = {
        "sample": cells.names,
        **arc_ends(phase, half, period),
        "offset": circular.difference(phase * period, cells.time, period),
        "genes_used": np.array([len(kind.curves[0].genes) for kind in kinds])[cells.pools],
        "status": _texts([OK, NO_TISSUE, NO_SIGNAL], reason),
        "draws": 1,
    }
    if len(fits[0]) > 1:
        columns |= {
            "tissue": _texts(tissue, cells.pools),
            "clock_phase": circular.wrap(clock * period, period),
        }
    return pd.DataFrame(columns, copy=False)


def _texts(texts: Sequence[str] | np.ndarray, codes: np.ndarray) -> pd.Categorical:
    """As a category, which takes a byte for each cell, and which AnnData saves even if blank."""
    return pd.Categorical(texts).take(codes).remove_unused_categories()
