"""The page of a survival analysis."""

from genedial.plot import survival as plot
from genedial.report.page import Page
from genedial.survival import Survival

_CAVEAT = (
    "This is a research tool, not a diagnostic. A link with survival does not show a cause, and "
    "concordance is measured on the patients that each model was fitted to."
)


def page(result: Survival) -> Page:
    tables = {
        "Cox models": result.to_frame(),
        "Classes": result.class_frame(),
        "Survival at the chosen times": result.survival_at(),
        "Log-rank tests": result.log_rank,
        "Response by class": result.response and result.response.rates,
    }
    page = Page(f"Survival by {result.score}", result.describe(), tables, [_CAVEAT])
    page.draw("kaplan-meier", plot.kaplan_meier, result)
    page.draw("forest", plot.forest, result)
    if result.table["group"].nunique() > 1:
        note = "An effect that is clear in one subgroup and not in another need not differ."
        page.draw("subgroups", plot.forest, result, subgroups=True, note=note)
    page.draw("response", plot.response, result)
    page.draw("power", plot.power, result)
    return page
