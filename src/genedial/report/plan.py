"""The page of a plan."""

from genedial.plan import Plan
from genedial.plot import plan
from genedial.report.page import Page

_CAVEAT = (
    "These are averages. Genes move together, so one study can find half or twice as many, and a "
    "forecast from a small pilot is as uncertain."
)


def page(result: Plan) -> Page:
    tables = {"Designs, with the times of each group": result.table}
    page = Page("How many samples, and when", result.describe(), tables, [_CAVEAT])
    page.draw("discoveries", plan.discoveries, result)
    page.draw("power-by-peak", plan.power_by_peak, result)
    return page
