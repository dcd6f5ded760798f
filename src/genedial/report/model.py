"""The page of a trained model."""

from genedial.clocks import Model
from genedial.clocks.timeteller import TimeTellerModel
from genedial.plot import phases
from genedial.report import timeteller
from genedial.report.page import Exhibit, Page

_UNMEASURED = "Training says little of accuracy: measure it with genedial evaluate."


def page(model: Model) -> Page:
    caption = (
        f"The panel's genes of most weight (up to {phases.MOST_GENES}). The hour beside a bar is "
        "when that gene points to its highest value."
    )
    exhibits = [Exhibit("panel", phases.panel(model), caption)]
    if isinstance(model, TimeTellerModel):
        exhibits += timeteller.model_exhibits(model)
    return Page(
        "A phase model",
        [*model.describe(), f"Its time reference is {model.time_reference}."],
        exhibits,
        {"Panel": model.to_frame().sort_values("weight", ascending=False)},
        [] if model.card.held_out else [_UNMEASURED],
    )
