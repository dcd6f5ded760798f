"""From a model and a data set to a table of phases."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from genedial import circular
from genedial.clocks.draws import PhaseEstimate
from genedial.clocks.findings import NO_RHYTHM, OPPOSITE, Findings, other_zero
from genedial.clocks.matching import panel_of, refuse_opposite
from genedial.clocks.model import Model
from genedial.clocks.model_file import AnyModel, load_model
from genedial.clocks.reading import library_faults, read_phases
from genedial.clocks.result import Prediction
from genedial.clocks.stopped import with_groups_checked
from genedial.cycle.draws import Draws
from genedial.data import Data, Dataset
from genedial.errors import InputError
from genedial.io import as_dataset
from genedial.quality import screen_libraries, unlike_the_rest


def predict(
    data: Data | Iterator[Dataset],
    model: AnyModel,
    *,
    draws: int | None = None,
    cohort: bool = False,
    clock_prior: bool = False,
    orthologues: bool = False,
    keep_suspects: bool = False,
) -> Prediction:
    """``genedial.predict``, for bulk samples."""
    if draws not in (None, 1):
        raise InputError("`draws=` can only be 1; without it, all draws of a series are pooled.")
    model = load_model(model)
    tables: list[pd.DataFrame] = []
    sheets, first, last = [], [], []
    for piece in data if isinstance(data, Iterator) else [as_dataset(data)]:
        if tables and cohort:
            raise InputError("`cohort=True` needs all samples at once, and these come in pieces.")
        if model.period == circular.DAY:
            piece.require_hours()
        if clock_prior and other_zero(piece, model):
            raise InputError(
                f"`clock_prior=True` needs times in {model.time_reference} hours for this model."
            )
        reader = model.narrowed(piece, orthologues=orthologues)
        values, matching = panel_of(piece, reader, orthologues=orthologues)
        quality = screen_libraries(piece, keep_suspects=keep_suspects)
        series = piece.series_codes() if draws is None else np.arange(len(piece))
        found = read_phases(
            reader,
            Draws.pooled(values, piece.time, series),
            faults=library_faults(quality),
            study=piece.samples["study"].to_numpy() if cohort else None,
            clock_prior=clock_prior,
        )
        found = with_groups_checked(found, reader, values, piece.time, piece.samples)
        tables.append(table := _table(piece, values, found, model))
        sheets.append(piece.samples)
        first += [*quality.notes, *unlike_the_rest(quality)[1], *found.notes]
        last += [*matching, *piece.notes]
    sheet = piece.samples
    if len(tables) > 1:
        sheet = pd.concat(sheets)
        order = np.argsort(sheet.pop("file_order").to_numpy())
        table, sheet = pd.concat(tables).iloc[order].reset_index(drop=True), sheet.iloc[order]
    findings = Findings(table, model)
    if abs(findings.common_miss) > OPPOSITE and not (orthologues or other_zero(piece, model)):
        refuse_opposite(piece, reader, values)
    if np.isnan(table["phase"].to_numpy()).all():
        causes = "; ".join(table["status"].value_counts().index)
        why = matching if "gene" in causes else [NO_RHYTHM] * ("no sign" in causes)
        raise InputError(" ".join([f"No sample gets a phase: {causes}.", *why]))
    first = [*findings.on_times(piece), *first, *findings.on_statuses()]
    notes = [*first, *findings.on_limits(sheet), *last]
    whole = piece if len(tables) == 1 else None
    return Prediction(table, sheet, whole, model, orthologues, tuple(dict.fromkeys(notes)))


def _table(data: Dataset, values: np.ndarray, found: PhaseEstimate, model: Model) -> pd.DataFrame:
    offset = circular.difference(found.phase, data.time, model.period)
    used = np.count_nonzero(~np.isnan(values), axis=1)
    table = found.to_frame({"sample": data.samples.index}, {"offset": offset, "genes_used": used})
    if model.from_melatonin_onset:
        # The further the phase has run, the earlier the onset was.
        onset = circular.wrap(data.time[:, None] - table[["phase", "upper", "lower"]].to_numpy())
        whole_day = (table["upper"] - table["lower"] == circular.DAY) & ~np.isnan(data.time)
        onset[whole_day, 1:] = 0, circular.DAY
        table[["dlmo", "dlmo_lower", "dlmo_upper"]] = onset
    return table
