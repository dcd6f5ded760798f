"""From a model and a data set to a table of phases."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from genedial import circular
from genedial.clocks.draws import OK, PhaseEstimate, spacing_statuses
from genedial.clocks.model import Model
from genedial.clocks.model_file import AnyModel, load_model
from genedial.clocks.result import Prediction
from genedial.cycle.draws import Draws
from genedial.data import Data, Dataset, as_dataset
from genedial.errors import InputError, listing

ONE_DRAW = "A clock that has stopped at some hour can look like that hour in a single sample."


def predict(
    data: Data | Iterator[Dataset],
    model: AnyModel,
    *,
    samples: pd.DataFrame | None = None,
    draws: int | None = None,
    cohort: bool = False,
    clock_prior: bool = False,
    orthologues: bool = False,
) -> Prediction:
    """Tell the time in each sample.

    Parameters
    ----------
    data
        The samples, or the pieces of a large file from ``genedial.io.read_chunks``.
    model
        A model, its file, or the name of a built-in one.
    draws
        1 reads each sample alone. By default the timed draws of each series are pooled.
    cohort
        Estimate each study's platform offsets from all its samples together (dial only).
    clock_prior
        Let the hour of the draw inform the phase (dial only).
    orthologues
        Accept data of another species than the model's, through one-to-one orthologues.
    """
    if draws not in (None, 1):
        raise InputError("`draws=` can only be 1; without it, all draws of a series are pooled.")
    model = load_model(model)
    pieces = data if isinstance(data, Iterator) else [as_dataset(data, samples=samples)]
    tables: list[pd.DataFrame] = []
    sheets, notes = [], []
    for piece in pieces:
        if tables and cohort:
            raise InputError("`cohort=True` needs all samples at once, and these come in pieces.")
        values, matching = panel_of(piece, model, orthologues=orthologues)
        together = draws is None and piece.samples["time"].notna().any()
        series = piece.series_codes() if together else np.arange(len(piece))
        pooled = Draws.pooled(values, piece.time, series)
        found, said = estimate_by_cohort(
            model,
            pooled,
            piece.samples["study"].to_numpy() if cohort else None,
            clock_prior=clock_prior,
        )
        tables.append(_table(piece, values, found, model.period))
        sheets.append(piece.samples)
        notes += [*piece.notes, *matching, *said, *found.notes]
        if (found.status[pooled.sizes[pooled.group] == 1] == OK).any():
            notes.append(ONE_DRAW)
    table, sheet = tables[0], sheets[0]
    if len(tables) > 1:
        sheet = pd.concat(sheets)
        order = np.argsort(sheet.pop("file_order").to_numpy())
        table, sheet = pd.concat(tables).iloc[order].reset_index(drop=True), sheet.iloc[order]
    notes += [*blanks(table["status"]), *model.card.limits]
    whole = piece if len(tables) == 1 else None
    return Prediction(table, sheet, whole, model, orthologues, tuple(dict.fromkeys(notes)))


def _table(data: Dataset, values: np.ndarray, found: PhaseEstimate, period: float) -> pd.DataFrame:
    columns = {
        "sample": data.samples.index,
        "phase": found.phase,
        "lower": np.nan,
        "upper": np.nan,
        "offset": circular.difference(found.phase, data.time, period),
        "genes_used": np.count_nonzero(~np.isnan(values), axis=1),
        "status": found.status,
    }
    return pd.DataFrame(columns | found.columns)


def blanks(status: pd.Series, what: str = "phase") -> list[str]:
    """A sentence for each reason why some samples have no answer."""
    counts = status.value_counts().drop(OK, errors="ignore")
    return [f"No {what} for {n:,} of {len(status):,} samples: {why}." for why, n in counts.items()]


def panel_of(
    data: Dataset, model: Model, *, orthologues: bool = False
) -> tuple[np.ndarray, list[str]]:
    """The data's values for the model's genes, and notes on how they were matched."""
    species = data.find_species()
    notes = []
    if species and model.species and species != model.species:
        if not orthologues:
            raise InputError(
                f"The data are {species} and the model is for {model.species}. "
                "Use a model of the same species, or map genes across with `orthologues=True`."
            )
        notes.append(
            f"Phases are on the {model.species} cycle, which is not {species} time of day."
        )
    elif model.species and not species:
        notes.append(
            f"The genes do not show a species, so they were taken as {model.species}. Mice and "
            "people are about half a day apart; `species=` states which these are."
        )
    values, match = data.panel(model.genes, species=model.species, orthologues=orthologues)
    if len(match.missing) == len(model.genes):
        notes.append(f"The data have {listing(data.names, 3)}. Probes need a `gene_map=`.")
    return values, [*filter(None, [model.describe_match(match)]), *notes]


def estimate_by_cohort(
    model: Model,
    draws: Draws,
    study: np.ndarray | None,
    *,
    clock_prior: bool,
    any_spacing: bool = False,
) -> tuple[PhaseEstimate, list[str]]:
    """``estimate``, with the model first moved onto each row's ``study``, if given; and notes."""
    if study is None:
        return estimate(model, draws, clock_prior=clock_prior, any_spacing=any_spacing), []
    parts, places, notes = [], [], []
    for name in pd.unique(study):
        places.append(np.flatnonzero(study == name))
        found, outcome = model.estimate_cohort(draws.take(places[-1]), clock_prior=clock_prior)
        parts.append(replace(found, phase=np.where(found.status == OK, found.phase, np.nan)))
        notes.append(f"The study {name} {outcome}.")
    return PhaseEstimate.join(parts).take(np.argsort(np.concatenate(places))), notes


def estimate(
    model: Model, draws: Draws, *, clock_prior: bool = False, any_spacing: bool = False
) -> PhaseEstimate:
    """The model's estimate, with no phase for draws that the method cannot work from."""
    found = model.estimate_with_clock(draws) if clock_prior else model.estimate(draws)
    status = found.status
    if model.draws_needed != 1:
        least = model.draws_needed or 3
        design = spacing_statuses(draws, least, model.period, any_spacing=any_spacing)
        status = np.where(design == OK, status, design)
        for column in found.columns.values():
            column[design != OK] = np.nan
    return replace(found, phase=np.where(status == OK, found.phase, np.nan), status=status)
