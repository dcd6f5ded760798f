"""The page of a clock check."""

from genedial.clocks.timeteller import TimeTellerModel
from genedial.health import Check
from genedial.plot import health
from genedial.report import timeteller
from genedial.report.page import Exhibit, Page


def page(result: Check) -> Page:
    table, model, answer = result.table, result.model, result.describe()
    exhibits = []
    if any(result.findings):
        caption = (
            "Each group on its own levels. A working clock goes round the ring, and a broken one "
            "stays near the centre. Noise scatters both."
        )
        exhibits.append(Exhibit("ring", health.ring(result), caption))
        caption = "In a working clock, genes that peak together rise together, and the rest fall."
        exhibits.append(Exhibit("correlations", health.correlations(result), caption))
    if result.groups["amplitude_ratio"].notna().any():
        caption = "Each group's amplitude, with its 95% interval."
        exhibits.append(Exhibit("amplitudes", health.amplitudes(result), caption))
    if table["score"].notna().any():
        caption = "0 is the reference's amplitude, and 1 a flat clock."
        exhibits.append(Exhibit("scores", health.scores(result), caption))
    if isinstance(model, TimeTellerModel):
        exhibits += timeteller.theta_exhibits(
            table, result.data.samples, threshold=model.theta_threshold, period=model.period
        )
    groups = result.groups.dropna(axis=1, how="all")
    tables = {"Groups": groups, "Samples": table}
    caveats = ["This is a research tool, not a diagnostic.", *result.notes, *model.card.limits]
    return Page("Is the clock working?", answer, exhibits, tables, caveats)
