"""The page of an ordered cohort."""

import numpy as np
import pandas as pd

from genedial import circular
from genedial.order import Ordering
from genedial.plot import order as figures
from genedial.report.explorer import Panel, explorer
from genedial.report.page import Page
from genedial.rhythm.table import with_symbols
from genedial.stats.harmonic import least_squares


def page(result: Ordering) -> Page:
    title, tables = "Where in the day are these samples?", {"Phases": result.table}
    page = Page(title, result.describe(), tables, explorer=lambda: _explorer(result))
    page.draw("dial", figures.dial, result)
    page.draw("curves", figures.curves, result)
    return page


def _explorer(result: Ordering) -> dict | None:
    if not result.in_cohort.any():
        return None
    data, phase = result.data.take(result.in_cohort), result.phase[result.in_cohort]
    terms = np.column_stack([np.ones(len(phase)), circular.to_unit(phase, result.period)])
    fit = least_squares(terms, data.values)
    names = list(data.samples.index)
    panel = Panel("cohort", phase, names, data.values, fit[0], fit[1:].T, result.period)
    table, axes = result.rhythms, ("amplitude", "p_value")
    if table is None or table["p_value"].isna().all():
        # These phases came from the same genes, so the waves describe them and test nothing.
        peak, axes = circular.from_unit(fit[1:].T, result.period), ("peak", "amplitude")
        table = pd.DataFrame({"gene": data.genes, "symbol": with_symbols(data).names, "peak": peak})
        table = table.assign(amplitude=np.hypot(*fit[1:]), mesor=fit[0])
    return explorer(table, data.genes, [panel], time="Inferred phase (h)", axes=axes)
