"""The page of a prediction."""

from genedial.clocks import Prediction
from genedial.clocks.chronotype import Chronotypes
from genedial.clocks.timeteller import TimeTellerModel
from genedial.plot import chronotype, phases
from genedial.report import timeteller
from genedial.report.page import Page, limits

_FEW = 6
_POOLED = "Pooled draws share one offset, so they agree with each other by construction. "
_ONSET = "Times taken are by the clock, so phase equals time if melatonin's onset is at midnight."


def page(result: Prediction) -> Page:
    table, model = result.table, result.model
    title = "What time is it in this tissue?"
    page = Page(title, result.describe(), {"Phases": table}, limits(model))
    first = f"These are the first {phases.MOST_ARCS}." * (len(table) > phases.MOST_ARCS)
    note = _POOLED * bool((table["draws"] > 1).any()) + _ONSET * ("dlmo" in table)
    page.draw("phases", phases.arcs, result, note=f"{first} {note}")
    if table["offset"].count() > _FEW:
        page.draw("offsets", phases.offsets, result, note=note)
    elif table["phase"].count() > phases.MOST_ARCS:
        page.draw("histogram", phases.histogram, result)
    if result.data is not None and table["offset"].notna().any():
        chronotypes = result.chronotypes()
        if chronotypes.mean_offset is not None:
            _add_chronotypes(page, chronotypes)
    if isinstance(model, TimeTellerModel):
        timeteller.theta(page, table, result.samples, model.period, model.theta_threshold)
        if result.data is not None:
            timeteller.curves(page, model, result.data, orthologues=result.orthologues)
    return page


def chronotypes_page(result: Chronotypes) -> Page:
    return _add_chronotypes(Page("Who is early, and who is late?", result.describe(), {}), result)


def _add_chronotypes(page: Page, result: Chronotypes) -> Page:
    page.tables["Chronotypes"] = result.table
    if len(result.table[["offset", "gene_shift"]].dropna()):
        page.draw("chronotypes", chronotype.offset_against_genes, result)
    return page
