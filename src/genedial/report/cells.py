"""The page of single cells."""

from genedial.cells import CellPhases
from genedial.plot import cells
from genedial.report.page import Page


def page(result: CellPhases) -> Page:
    tables = {"Populations": result.groups, "Cells": result.table}
    page = Page("What time is it in these cells?", result.describe(), tables)
    page.draw("populations", cells.populations, result)
    page.draw("synchrony", cells.synchrony, result)
    return page
