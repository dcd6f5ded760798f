"""The page of single cells."""

from genedial.cells import CellPhases
from genedial.plot import cells as figures
from genedial.report.page import Exhibit, Page


def page(result: CellPhases) -> Page:
    phases = (
        f"Each population's phase and 90% arc (black), for {figures.MOST_POPULATIONS} at most. The "
        "dots are cells' best phases, which are drawn toward their donor's: their scatter is not "
        "the spread."
    )
    synchrony = (
        "Right of the dotted line, cells are out of step with each other; below the other, each "
        "is weak. Bars are 90% intervals, and a cross with no point is a spread that is unknown."
    )
    exhibits = [
        Exhibit("populations", figures.populations(result), phases),
        Exhibit("synchrony", figures.synchrony(result), synchrony),
    ]
    tables = {"Populations": result.groups, "Cells": result.table}
    return Page("What time is it in these cells?", result.describe(), exhibits, tables)
