"""From a model and a data set to a table of phases."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from genedial import circular
from genedial.clocks.draws import OK, Draws, Estimate, statuses
from genedial.clocks.model import Model
from genedial.clocks.model_file import load_model
from genedial.data import Data, Dataset, as_dataset
from genedial.errors import InputError

MOST_BUNCHED = 0.5  # two draws 8 or 16 hours apart


@dataclass(frozen=True, eq=False)
class Prediction:
    """The phase of each sample."""

    table: pd.DataFrame
    samples: pd.DataFrame
    model: Model
    notes: tuple[str, ...]

    @property
    def phase(self) -> np.ndarray:
        """Hours after the model's time reference; NaN where ``status`` says why there is none."""
        return self.table["phase"].to_numpy()

    def to_frame(self) -> pd.DataFrame:
        """``sample phase lower upper offset genes_used status``, and any that the method adds."""
        return self.table.copy()

    def summary(self) -> dict[str, Any]:
        return {
            "method": self.model.method,
            "time_reference": self.model.time_reference,
            "samples": len(self.table),
            "statuses": dict(Counter(self.table["status"])),
        }


def predict(
    data: Data,
    model: Model | str | Path,
    *,
    draws: int | None = None,
    orthologues: bool = False,
) -> Prediction:
    """Tell the time in each sample."""
    data, model = as_dataset(data), load_model(model)
    values, notes = panel_of(data, model, orthologues=orthologues)
    pooled = Draws.pooled(values, data.time, data.series_codes())
    found = estimate(model, Draws.alone(values, data.time) if draws == 1 else pooled)
    blank = np.full(len(data), np.nan)
    columns = {"sample": data.samples.index, "phase": found.phase, "lower": blank, "upper": blank}
    columns |= {
        "offset": circular.difference(found.phase, data.time, model.period),
        "genes_used": np.count_nonzero(~np.isnan(values), axis=1),
        "status": found.status,
    }
    return Prediction(pd.DataFrame(columns | found.columns), data.samples, model, notes)


def panel_of(
    data: Dataset, model: Model, *, orthologues: bool = False
) -> tuple[np.ndarray, tuple[str, ...]]:
    """The data's values for the model's genes, and notes on how they were matched."""
    species = data.find_species()
    if species and model.species and species != model.species and not orthologues:
        raise InputError(
            f"The data are {species} and the model is for {model.species}. "
            "Use a model of the same species, or map genes across with --orthologues."
        )
    values, match = data.panel(model.genes, species=model.species, orthologues=orthologues)
    return values, (match.describe(),)


def estimate(model: Model, draws: Draws, *, any_spacing: bool = False) -> Estimate:
    """The model's estimate, with no phase for draws that the method cannot work from."""
    found = model.estimate(draws)
    status = found.status
    if model.draws_needed != 1:
        least = model.draws_needed or 3
        bunched = draws.bunching(model.period) > MOST_BUNCHED + 1e-9
        design = statuses(
            len(draws),
            {
                "draw time unknown": np.isnan(draws.time),
                f"needs {least} or more timed draws": draws.sizes[draws.group] < least,
                "draws are bunched in one part of the day": bunched & (not any_spacing),
            },
        )
        status = np.where(design == OK, status, design)
        for column in found.columns.values():
            column[design != OK] = np.nan
    return Estimate(np.where(status == OK, found.phase, np.nan), status, found.columns)
