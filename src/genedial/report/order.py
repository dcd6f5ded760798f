"""The page of an ordered cohort."""

import numpy as np
import pandas as pd

from genedial import circular
from genedial.order import Ordering
from genedial.plot import order as figures
from genedial.report.explorer import Explorer, Panel
from genedial.report.page import Exhibit, Page
from genedial.rhythm.table import with_symbols
from genedial.stats.harmonic import least_squares


def page(result: Ordering) -> Page:
    caption = (
        "Each sample's phase, and the 90% arcs of up to 24 of them. The distance from the "
        "centre only keeps them apart."
    )
    exhibits, tables = [Exhibit("dial", figures.dial(result), caption)], {"Phases": result.table}
    placed = result.in_cohort.any()
    if placed and (result.clock_genes or result.own_genes):
        caption = (
            "Genes that placed the samples. They fit these phases by construction, so their fit "
            "is no evidence of a cycle."
        )
        exhibits.append(Exhibit("curves", figures.curves(result), caption))
    explorer = _explorer(result) if placed else None
    title = "Where in the day are these samples?"
    return Page(title, result.describe(), exhibits, tables, explorer=explorer)


def _explorer(result: Ordering) -> Explorer:
    data, phase = result.data.take(result.in_cohort), result.phase[result.in_cohort]
    terms = np.column_stack([np.ones(len(phase)), circular.to_unit(phase, result.period)])
    fit = least_squares(terms, data.values)
    names = list(data.samples.index)
    panel = Panel("cohort", phase, names, data.values, fit[0], fit[1:].T, result.period)
    if result.rhythms is not None and result.rhythms["p_value"].notna().any():
        return Explorer(result.rhythms, list(data.genes), [panel], "Inferred phase (h)")
    # These phases came from the same genes, so the waves describe them and test nothing.
    peak, amplitude = circular.from_unit(fit[1:].T, result.period), np.hypot(*fit[1:])
    table = pd.DataFrame({"gene": data.genes, "symbol": with_symbols(data).names, "peak": peak})
    table = table.assign(amplitude=amplitude, mesor=fit[0])
    return Explorer(table, list(data.genes), [panel], "Inferred phase (h)", "peak", "amplitude")
