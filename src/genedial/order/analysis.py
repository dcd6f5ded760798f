"""The one entry to ordering."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from genedial import circular
from genedial.clocks.draws import OK
from genedial.clocks.findings import blanks
from genedial.clocks.model import Model
from genedial.clocks.model_file import AnyModel, load_model
from genedial.clocks.reading import library_faults
from genedial.clocks.training import train
from genedial.cycle.cohort import WIDEST_GAP, mean_phase, widest_gap
from genedial.cycle.cohort.phases import span
from genedial.cycle.cohort.samples import LEAST_SAMPLES
from genedial.data import Data, Dataset
from genedial.errors import InputError, listing
from genedial.io import as_dataset
from genedial.order.batches import covariate_names
from genedial.order.by_model import NoFitError, by_model, require_no_bunch
from genedial.order.by_ring import by_ring
from genedial.order.cycling import cycling_genes, untested
from genedial.order.hidden import hidden_factors
from genedial.order.own_genes import filled, sharpened
from genedial.order.placement import SHEET, Placement
from genedial.order.result import Ordering
from genedial.parallel import Rng
from genedial.quality import screen_libraries, unlike_the_rest
from genedial.quality.libraries import are_cells
from genedial.rhythm.design import covariate_columns

_LEAST_TO_TRAIN = 12
_HIDDEN = (
    "Many genes share something that the sheet does not name, such as a batch, so a rhythm had to "
    "hold with and without it. Naming it in `covariates=` would find more."
)
_OUTLIERS = "Unlike all other samples, so no part of the cohort unless `keep_suspects=True`: {}."
_TOO_LITTLE = "the samples may cover too little of the cycle"


def order(
    data: Data,
    model: AnyModel | None = None,
    *,
    samples: pd.DataFrame | None = None,
    covariates: str | Sequence[str] = (),
    rhythms: bool = False,
    orthologues: bool = False,
    keep_suspects: bool = False,
    rng: Rng = 0,
    jobs: int = -1,
) -> Ordering:
    """Place the untimed samples of a cohort round the day.

    Parameters
    ----------
    data, samples
        Eight or more samples; and the sheet, if they have none. Any times in it are used.
    model
        A dial model or an atlas, its file, or the name of a built-in one. With none that fits,
        the samples are ordered from the data alone, and the origin and direction are unknown.
    covariates
        Columns of the sheet to adjust for, besides ``study``, ``batch``, ``tissue``,
        ``genotype`` and ``condition``.
    rhythms
        Also test each gene for a rhythm, on phases inferred without it.
    orthologues
        Accept data of another species than the model's, through one-to-one orthologues.
    keep_suspects
        Keep failed and shallow libraries in the cohort, and samples unlike all others.
    rng, jobs
        The seed of the test of a cycle, and the threads.

    Returns
    -------
    Ordering
        Its table is that of ``predict``.

    Raises
    ------
    InputError
        If the samples show no cycle.

    Examples
    --------
    >>> cohort = genedial.simulate(subjects=40, draws=1, genes=60).to_dataset()
    >>> genedial.order(cohort.to_frame(), "mouse").coverage
    'round'
    """
    data, model = as_dataset(data, samples=samples), None if model is None else load_model(model)
    data.require_hours()
    if are_cells(data.whole):
        raise InputError(
            "These look like single cells, which `predict` places from their counts. To order "
            "their donors, add them up with `genedial.read(data, pseudobulk=COLUMNS)`."
        )
    quality = screen_libraries(data, keep_suspects=keep_suspects)
    names = covariate_names(data, covariates)
    status = np.where(data.samples[names].isna().any(axis=1), "a covariate is missing", OK)
    status = np.where((faults := library_faults(quality)) == OK, status, faults)
    rows = np.flatnonzero(status == OK)
    if len(rows) < LEAST_SAMPLES:
        raise InputError(
            f"Ordering needs {LEAST_SAMPLES} usable samples, and there are {len(rows)}. "
            "`predict` reads each sample alone."
        )
    usable = data if len(rows) == len(data) else data.take(rows)
    columns, adjusted = covariate_columns(usable, names)
    if len(rows) - columns.shape[1] < LEAST_SAMPLES:
        raise InputError(f"There are too few samples to adjust for {listing(names)}.")
    odd = unlike_the_rest(quality)[0][rows]
    odd &= not keep_suspects and np.count_nonzero(~odd) >= LEAST_SAMPLES
    placement = _place(usable, odd, model, columns, names, orthologues, rng)

    period = circular.DAY if model is None else model.period
    cohort = usable if placement.used.all() else usable.take(placement.used)
    read, own = partial(_read, *filled(cohort.values), placement), np.empty(0, int)
    if placement.coverage == "round":
        posterior, own = read(np.zeros(len(data.genes), bool))
        placement = replace(placement, posterior=posterior)
    phase = mean_phase(placement.posterior)
    table = placement.table(usable.time, len(own), period).set_axis(rows).reindex(range(len(data)))
    table.insert(0, "sample", data.samples.index)
    table = table.fillna({"genes_used": 0, "status": pd.Series(status), "draws": 1})
    table = table.astype({"genes_used": int, "draws": int})

    goes_round = placement.coverage == "round" and widest_gap(phase) < WIDEST_GAP
    genes = untested(data, _TOO_LITTLE) if rhythms else None
    if rhythms and goes_round:
        hidden = hidden_factors(cohort.values, phase, columns[placement.used])
        adjusted += [_HIDDEN] if hidden.size else []
        genes = cycling_genes(
            cohort,
            phase + placement.shift,
            lambda without: mean_phase(read(without)[0]),
            placement.panel,
            period=period,
            covariates=names,
            hidden=hidden,
            rng=rng,
            jobs=jobs,
        )
    unplaced = blanks(table["status"].where(table["phase"].isna(), OK))
    outliers = [_OUTLIERS.format(listing(usable.samples.index[odd]))] if odd.any() else []
    notes = [*quality.notes, *outliers, *unplaced, *placement.notes]
    notes += [*(adjusted if placement.coverage != "bunched" else ()), *data.notes]
    return Ordering(
        table=table,
        data=data,
        in_cohort=np.isin(np.arange(len(data)), rows[placement.used]) & goes_round,
        period=period,
        time_reference=placement.time_reference,
        coverage=placement.coverage,
        outcome=placement.outcome,
        p_value=placement.p_value,
        width=span(table["phase"].to_numpy(), table["lower"], table["upper"], period),
        clock_genes=tuple(data.genes[[columns[0] for columns in placement.panel]]),
        own_genes=tuple(data.genes[own]),
        rhythms=genes,
        notes=tuple(dict.fromkeys(notes)),
    )


def _place(
    data: Dataset,
    odd: np.ndarray,
    model: Model | None,
    covariates: np.ndarray,
    names: list[str],
    orthologues: bool,
    rng: Rng,
) -> Placement:
    """By the model; else by one trained on the timed samples; else from the data alone."""
    known = data.time[~np.isnan(data.time)] / circular.DAY
    failures: list[str] = []

    def models() -> Iterator[tuple[Model, bool, list[str]]]:
        if model is not None:
            yield model, orthologues, []
        if len(known) >= _LEAST_TO_TRAIN and widest_gap(known) < WIDEST_GAP:
            own = train(data, time_reference=SHEET, rng=rng, jobs=1)
            yield own, False, [f"The model was trained on the {len(known):,} timed samples."]

    for tried, across, said in models():
        try:
            placement = by_model(data, odd, tried, covariates, names, across, rng)
            return replace(placement, notes=[*failures, *said, *placement.notes])
        except NoFitError as error:
            failures.append(str(error))
    try:
        placement = by_ring(data, odd, covariates, rng)
        if placement.time_reference is None or widest_gap(known) > WIDEST_GAP:
            require_no_bunch(data, covariates, rng)
    except InputError as error:
        hint = [] if model else ["A `model=` can order fewer and noisier samples."]
        raise InputError(" ".join([*failures, str(error), *hint])) from None
    return replace(placement, notes=[*failures, *placement.notes])


def _read(
    values: np.ndarray, usable: np.ndarray, placement: Placement, without: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The posterior from all columns but those in a mask, and the cohort's own genes in it."""
    candidates = usable & ~without & placement.alike
    candidates[[column for columns in placement.panel for column in columns]] = False
    covariates = placement.covariates - placement.covariates.mean(axis=0)
    logs = placement.log_likelihood(without)
    return sharpened(values, candidates, logs, covariates, placement.prior)
