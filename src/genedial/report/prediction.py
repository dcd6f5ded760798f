"""The page of a prediction."""

import numpy as np

from genedial import circular
from genedial.clocks import Prediction
from genedial.clocks.timeteller import TimeTellerModel
from genedial.plot import phases
from genedial.report import timeteller
from genedial.report.page import Exhibit, Page

_FEW = 6


def page(result: Prediction) -> Page:
    table, model = result.table, result.model
    answer, tables = _answer(result), {"Phases": table}
    caption = f"Each sample's phase, for the first {phases.MOST_ARCS} at most."
    exhibits = [Exhibit("phases", phases.arcs(result), caption)]
    if table["offset"].count() > _FEW:
        caption = "How far each sample's clock is ahead of the time at which it was taken."
        exhibits.append(Exhibit("offsets", phases.offsets(result), caption))
    elif table["phase"].count() > phases.MOST_ARCS:
        exhibits.append(
            Exhibit("histogram", phases.histogram(result), "The phases of all samples.")
        )
    if result.data is not None and table["offset"].notna().any():
        chronotypes = result.chronotypes()
        if chronotypes.mean_offset is not None:
            tables["Chronotypes"] = chronotypes.to_frame()
            exhibits += timeteller.chronotype_exhibits(chronotypes)
    if isinstance(model, TimeTellerModel):
        exhibits += timeteller.theta_exhibits(
            table, result.samples, threshold=model.theta_threshold, period=model.period
        )
        if result.data is not None:
            exhibits += timeteller.curve_exhibits(
                model, result.data, orthologues=result.orthologues
            )
    return Page(
        "What time is it in this tissue?",
        answer,
        exhibits,
        tables,
        [*model.card.limits, *result.notes],
    )


def _answer(result: Prediction) -> list[str]:
    table, model = result.table, result.model
    told = table.dropna(subset="phase")
    answer = [
        f"{len(told):,} of {len(table):,} samples have a phase from the {model.method} model, in "
        f"hours (time reference: {model.time_reference})."
    ]
    if len(table) <= _FEW:
        for row in told.itertuples():
            arc = f" (90% interval {row.lower:.1f} to {row.upper:.1f} h)" if row.lower >= 0 else ""
            answer.append(f"{row.sample} is at {row.phase:.1f} h{arc}.")
    elif told["lower"].notna().any():
        widths = circular.arc_length(told["lower"], told["upper"], model.period)
        answer.append(f"The typical 90% interval is {np.nanmedian(widths):.1f} h wide.")
    offsets = told["offset"].dropna().to_numpy()
    if len(offsets) and circular.resultant(offsets, model.period) > 0.5:
        lead = float(circular.difference(circular.mean(offsets, model.period), 0, model.period))
        answer.append(
            f"On average the phase is {abs(lead):.1f} h {'ahead of' if lead > 0 else 'behind'} the "
            "time of sampling. Studies differ by an hour or two for other reasons, so compare "
            "subjects within one study."
        )
    return answer
