"""The page of a prediction."""

from genedial.clocks import Prediction
from genedial.clocks.chronotype import Chronotypes
from genedial.clocks.timeteller import TimeTellerModel
from genedial.plot import phases
from genedial.report import timeteller
from genedial.report.page import Exhibit, Page

_FEW = 6


def page(result: Prediction) -> Page:
    table, model = result.table, result.model
    tables = {"Phases": table}
    caption = f"Each sample's phase, for the first {phases.MOST_ARCS} at most."
    exhibits = [Exhibit("phases", phases.arcs(result), caption)]
    if table["offset"].count() > _FEW:
        caption = "How far each sample's clock is ahead of the time at which it was taken."
        exhibits.append(Exhibit("offsets", phases.offsets(result), caption))
    elif table["phase"].count() > phases.MOST_ARCS:
        exhibits.append(Exhibit("histogram", phases.histogram(result), "All samples' phases."))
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
    title = "What time is it in this tissue?"
    return Page(title, result.describe(), exhibits, tables, model.card.limits)


def chronotypes_page(result: Chronotypes) -> Page:
    exhibits, tables = timeteller.chronotype_exhibits(result), {"Chronotypes": result.table}
    return Page("Who is early, and who is late?", result.describe(), exhibits, tables, [])
