"""The page of a clock check."""

from genedial.clocks.timeteller import TimeTellerModel
from genedial.health import Check
from genedial.plot import health
from genedial.report import timeteller
from genedial.report.page import Exhibit, Page


def page(result: Check) -> Page:
    table, model, answer = result.table, result.model, result.describe()
    caption = (
        "How badly a healthy clock explains each sample. By chance, 1 healthy in 20 is called."
    )
    exhibits = [Exhibit("scores", health.scores(result), caption)]
    if len(kinds := table["departure"].value_counts()):
        answer.append(
            f"Kinds of departure: {', '.join(f'{n:,} {kind}' for kind, n in kinds.items())}."
        )
        caption = "The genes that are most often among a disrupted sample's three furthest out."
        exhibits.append(Exhibit("drivers", health.drivers(result), caption))
    if result.groups["amplitude_ratio"].notna().any():
        caption = "Each group's clock against the reference group's, with 95% intervals."
        exhibits.append(Exhibit("amplitude-shift", health.swings(result), caption))
    if isinstance(model, TimeTellerModel):
        exhibits += timeteller.theta_exhibits(
            table, result.data.samples, threshold=model.theta_threshold, period=model.period
        )
    groups = {"Groups": result.groups.dropna(axis=1, how="all")} if len(result.groups) else {}
    caveats = ["This is a research tool, not a diagnostic.", *result.notes, *model.card.limits]
    return Page("Is the clock working?", answer, exhibits, groups | {"Samples": table}, caveats)
