"""From single cells' counts to the tables of cells and of populations."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain, tee

import numpy as np
import pandas as pd
from scipy import sparse

from genedial import circular, parallel
from genedial.cells.findings import NO_SIGNAL, NO_TISSUE, on_cells
from genedial.cells.kinds import CellKind, fit_kind, nearest_tissue
from genedial.cells.labels import PoolLabels, members
from genedial.cells.phases import Pool, pool_phases
from genedial.cells.populations import Pools, populations
from genedial.cells.result import CellPhases
from genedial.cells.ring import centred
from genedial.cells.scatter import scatter_of
from genedial.cells.tally import score, tally
from genedial.clocks.draws import OK
from genedial.clocks.matching import panel_of
from genedial.clocks.model import Model
from genedial.cycle.cohort.phases import arc_ends
from genedial.data import Dataset
from genedial.data.matrix import runs
from genedial.data.scale import AS_CPM
from genedial.errors import InputError
from genedial.io.chunks import Chunks

_OF_BULK = re.compile("series|stand alone")  # notes on the sheet that do not hold for cells
_LEAST_GENES = 6  # a pool's place alone has four unknowns


def predict_cells(
    first: Dataset,
    rest: Iterator[Dataset],
    model: Model,
    *,
    by: Sequence[str] | None,
    orthologues: bool,
    jobs: int,
) -> CellPhases:
    """The cells come in pieces, which are kept if they cannot be read again."""
    if (period := model.period) == circular.DAY:
        first.require_hours()
    select, matching = _selector(first.take(np.arange(1)), model, orthologues)
    measured, clock = select.sum(axis=0) > 0, np.zeros(len(model.genes), bool)
    clock[model.core_columns()] = True
    labels, pieces = PoolLabels.of(first, by), chain([first], rest)
    once, again = (pieces, rest.again()) if isinstance(rest, Chunks) else tee(pieces)

    cells, tallies = tally(once, labels, select)
    tasks = [(nearest_tissue(model, measured, counts), counts) for counts in tallies]
    fit = partial(fit_kind, model.healthy.cycle.priors, measured, clock)
    kinds = parallel.run(fit, tasks, jobs=jobs, label="Cell types")
    kind = labels.grouped(labels.kind)
    weights = [select @ np.hstack([c.loadings(len(clock)) for c in one.curves]) for one in kinds]
    order = np.argsort(cells.pop("position").to_numpy(), kind="stable")
    scores, cells = score(again, kind[cells["pool"]], weights)[order], cells.iloc[order]
    pool, totals = cells["pool"].to_numpy(), cells["total"].to_numpy()
    found, fits = _fit_pools(model, kinds, labels, pool, scores, totals, jobs)

    sheet, by = labels.table(), labels.by or labels.varying()
    unnamed = sheet[labels.donor[-1]].isna() if labels.donor else False
    donor = np.where(unnamed, -1, labels.grouped(labels.donor))
    tissue = np.array([one.tissue for one in kinds], object)[kind]
    pools = Pools(sheet, labels.kind, donor, tissue, np.bincount(pool), fits, period)
    table, groups = _table(cells, found, kinds, kind[pool], period), populations(pools, by)
    ambient = max(counts.ambient.sum() / max(counts.sums.sum(), 1) for counts in tallies)
    notes = [*on_cells(table, totals, groups, labels, ambient, period), *matching]
    notes += [note for note in first.notes if note != AS_CPM and not _OF_BULK.search(note)]
    return CellPhases(table, groups, labels.grouped(by)[pool], model, tuple(notes), pools)


def _selector(cell: Dataset, model: Model, orthologues: bool) -> tuple[sparse.csr_array, list[str]]:
    """The matrix that adds up the data's columns for each of the model's genes; and notes."""
    _, notes = panel_of(cell, model, orthologues=orthologues)
    _, match = cell.panel(model.genes, species=model.species, orthologues=orthologues)
    rows, sizes = runs(match.columns)
    if (measured := np.count_nonzero(sizes)) < _LEAST_GENES:
        few = f"The cells have only {measured} of the model's genes, too few for a phase."
        raise InputError(" ".join([few, *notes]))
    parts = (
        np.ones(len(rows), np.float32),
        rows.astype(np.int32),
        np.append(0, sizes).cumsum(dtype=np.int32),
    )
    return sparse.csc_array(parts, (len(cell.genes), len(sizes))).tocsr(), notes


def _fit_pools(
    model: Model,
    kinds: list[CellKind],
    labels: PoolLabels,
    pool: np.ndarray,
    scores: np.ndarray,
    totals: np.ndarray,
    jobs: int,
) -> tuple[np.ndarray, np.ndarray]:
    """Sets of genes × cells × their phase and half-width; and each pool's fit, by the first set."""
    cells, sets, kind = members(pool), len(kinds[0].curves), labels.grouped(labels.kind)
    tasks: dict[tuple[int, int], Pool] = {}
    for number, own in members(kind).items():
        for which, curves in enumerate(kinds[number].curves):
            pools, part = [], np.hsplit(scores, sets)[which]
            for one, place, rates in zip(
                own, kinds[number].places[which], kinds[number].rates, strict=True
            ):
                counts = part[cells[one]], totals[cells[one]]
                scatter = scatter_of(*counts, curves.moments(rates))
                pools.append(Pool(curves, place, scatter, rates, *counts, which == 0))
            places = centred([p.place for p in pools], [p.scatter for p in pools])
            for one, alone, place in zip(own, pools, places, strict=True):
                tasks[one, which] = alone._replace(place=place)
    priors = model.healthy.cycle.priors
    time_sd = 2 * np.pi * max(priors.time_sd, model.calibration.scatter)  # type: ignore[attr-defined]
    fit = partial(pool_phases, priors, time_sd, bool(labels.donor))
    fits = parallel.run(fit, list(tasks.values()), jobs=jobs, label="Cells")
    found, of_pools = np.empty((sets, len(pool), 2)), np.empty((sets, len(cells), len(fits[0][1])))
    for (one, which), (phases, whole) in zip(tasks, fits, strict=True):
        found[which, cells[one]], of_pools[which, one] = phases, whole
    return found, of_pools[0]


def _table(
    cells: pd.DataFrame, found: np.ndarray, kinds: list[CellKind], kind: np.ndarray, period: float
) -> pd.DataFrame:
    """``kind`` is that of each cell."""
    foreign = np.array([one.foreign for one in kinds])[kind]
    reason = np.select([foreign, (cells["total"] == 0) | np.isnan(found[0, :, 0])], [1, 2], 0)
    found[:, reason > 0] = np.nan, 0.5
    phase, half = found[0].T
    columns = {
        "sample": cells.index,
        **arc_ends(phase, half, period),
        "offset": circular.difference(phase * period, cells["time"].to_numpy(), period),
        "genes_used": np.array([len(one.curves[0].genes) for one in kinds])[kind],
        "status": _texts([OK, NO_TISSUE, NO_SIGNAL], reason),
        "draws": 1,
    }
    if len(found) > 1:
        columns["tissue"] = _texts([one.tissue for one in kinds], kind)
        columns["clock_phase"] = circular.wrap(found[1, :, 0] * period, period)
    return pd.DataFrame(columns, copy=False)


def _texts(texts: Sequence[str | None], codes: np.ndarray) -> pd.Categorical:
    """As a category, which takes a byte for each cell, and which AnnData saves even if blank."""
    return pd.Categorical(np.array(texts, object)).take(codes).remove_unused_categories()
