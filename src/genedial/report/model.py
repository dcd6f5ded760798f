"""The page of a trained model."""

from genedial.clocks import Model
from genedial.clocks.timeteller import TimeTellerModel
from genedial.plot import phases, timeteller
from genedial.report.page import Page

_UNMEASURED = "Training says little of accuracy: measure it with genedial evaluate."


def page(model: Model) -> Page:
    answer = [*model.describe(), f"Its time reference is {model.time_reference}."]
    tables = {"Panel": model.to_frame().sort_values("weight", ascending=False)}
    page = Page("A phase model", answer, tables, [] if model.card.held_out else [_UNMEASURED])
    page.draw("panel", phases.panel, model)
    if isinstance(model, TimeTellerModel):
        note = f"This is the local projection of {model.cycle.knots[0] * model.period:.3g} h."
        page.draw("cycle", timeteller.cycle, model, note=note * (len(model.cycle.projections) > 1))
    return page
