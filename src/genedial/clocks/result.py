"""The phases that a model gives."""

from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import numpy as np
import pandas as pd

from genedial import circular
from genedial.clocks.chronotype import Chronotypes, chronotypes
from genedial.clocks.findings import Findings, clock_time
from genedial.clocks.model import Model
from genedial.data import Dataset
from genedial.errors import InputError
from genedial.io import write_files
from genedial.result import Result

_MOST_LISTED = 6


@dataclass(frozen=True, eq=False, repr=False)
class Prediction(Result):
    """The phase of each sample.

    Attributes
    ----------
    table
        ``sample phase lower upper offset genes_used status draws``, and any that the model adds.
    samples
        The sample sheet, in the order of the table.
    data
        The input, unless it came in pieces.
    """

    figure = "phases:arcs"
    page = "prediction:page"

    table: pd.DataFrame
    samples: pd.DataFrame
    data: Dataset | None
    model: Model
    orthologues: bool
    notes: tuple[str, ...]

    @property
    def phase(self) -> np.ndarray:
        """Hours after the model's time reference; NaN where ``status`` says why there is none."""
        return self.table["phase"].to_numpy()

    def chronotypes(self) -> Chronotypes:
        """Each subject's consistent offset, set against the peaks of its own genes."""
        if self.data is None:
            raise InputError("Chronotypes need all samples at once, and this input came in pieces.")
        about = self.model.core.model_dump(include={"genes", "period", "species"})
        return chronotypes(self.table, self.data, orthologues=self.orthologues, **about)

    def write_pages(self, folder: str | Path) -> None:
        """Write a plain HTML page for each subject into a folder."""
        write_files(resolve_name("genedial.report.subjects:subject_pages")(self, Path(folder)))

    def summary(self) -> dict[str, Any]:
        return {
            "method": self.model.method,
            "time_reference": self.model.time_reference,
            "samples": len(self.table),
            "statuses": self.table["status"].value_counts().to_dict(),
        }

    def describe(self) -> list[str]:
        table, model = self.table, self.model
        findings = Findings(told := table.dropna(subset="phase"), model)
        answer = [
            f"{len(told):,} of {len(table):,} samples have a phase from the {model.method} model, "
            f"in hours (time reference: {model.time_reference})."
        ]
        if len(table) <= _MOST_LISTED:
            for row in told.itertuples():
                arc = f" (90% interval {row.lower:.1f} to {row.upper:.1f} h)" * (row.lower >= 0)
                answer.append(f"{row.sample} is at {row.phase:.1f} h{arc}.")
        elif told["lower"].notna().any():
            widths = model.period * findings.width
            answer.append(f"The typical 90% interval is {np.nanmedian(widths):.1f} h wide.")
        column = "dlmo" if "dlmo" in told else "offset"
        hours = findings.telling(column)
        if not len(hours := hours[~np.isnan(hours)]):
            return answer
        mean = circular.mean(hours, model.period)
        if column == "dlmo":
            answer.append(f"On average melatonin onset is at {clock_time(mean)}.")
        elif circular.resultant(hours, model.period) > 0.5:
            lead = np.round(circular.difference(mean, 0, model.period), 1)
            side = f"{abs(lead)} h {'ahead of' if lead > 0 else 'behind'}" if lead else "at"
            answer.append(f"On average the phase is {side} the time of sampling.")
        return answer
