"""The page of a clock check."""

from genedial.clocks.timeteller import TimeTellerModel
from genedial.health import Check
from genedial.plot import health
from genedial.report import timeteller
from genedial.report.page import Page, limits


def page(result: Check) -> Page:
    model, tables = result.model, {"Groups": result.groups, "Samples": result.table}
    caveats = ["This is a research tool, not a diagnostic.", *limits(model)]
    page = Page("Is the clock working?", result.describe(), tables, caveats)
    if any(result.findings):
        page.draw("ring", health.ring, result)
        page.draw("correlations", health.correlations, result)
    page.draw("amplitudes", health.amplitudes, result)
    if result.table["score"].notna().any():
        page.draw("scores", health.scores, result)
    if isinstance(model, TimeTellerModel):
        timeteller.theta(
            page, result.table, result.data.samples, model.period, model.theta_threshold
        )
    return page
