"""The page of a survival analysis."""

from genedial.plot import survival as plot
from genedial.report.page import Exhibit, Page
from genedial.survival import Survival


def page(result: Survival) -> Page:
    """The curves, the hazard ratios and what limits them."""
    tables = {
        "Cox models": result.to_frame(),
        "Classes": result.class_frame(),
        "Survival at the chosen times": result.survival_at(),
        "Log-rank tests": result.log_rank,
    }
    if result.response:
        tables["Response by class"] = result.response.rates
    return Page(
        title=f"Survival by {result.score}",
        answer=result.describe(),
        exhibits=_exhibits(result),
        tables={heading: table for heading, table in tables.items() if len(table)},
        caveats=[
            "This is a research tool, not a diagnostic. A link with survival does not show a "
            "cause, and concordance is measured on the patients that each model was fitted to.",
        ],
    )


def _exhibits(result: Survival) -> list[Exhibit]:
    curves = "Kaplan–Meier curves with 95% bands. In a small class, ticks mark censored patients."
    ratios = "Cox models of all patients. Right of 1, the event comes sooner."
    if len(result.table) > plot.MOST_FOREST_ROWS:
        ratios += f" A forest plot stops at {plot.MOST_FOREST_ROWS} rows."
    exhibits = [
        Exhibit("kaplan-meier", plot.kaplan_meier(result), curves),
        Exhibit("forest", plot.forest(result), ratios),
    ]
    if result.table["group"].nunique() > 1:
        caption = (
            "The score within each subgroup. An effect that is clear in one and not in another "
            "need not differ between them."
        )
        exhibits.append(Exhibit("subgroups", plot.forest(result, subgroups=True), caption))
    if result.response:
        caption = "Response to treatment in each class, with 95% intervals."
        exhibits.append(Exhibit("response", plot.response(result), caption))
    if len(plot.power_rows(result)):
        caption = (
            "Power of a larger study with the same follow-up, if the true effect is the one seen "
            "here. It is for planning, and is no evidence for the effect."
        )
        exhibits.append(Exhibit("power", plot.power(result), caption))
    return exhibits
