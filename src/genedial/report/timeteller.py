"""The figures that a TimeTeller model adds to a page."""

import numpy as np
import pandas as pd

from genedial.clocks.matching import panel_of
from genedial.clocks.reading import estimate
from genedial.clocks.timeteller import Curves, TimeTellerModel
from genedial.cycle.draws import Draws
from genedial.data import Dataset
from genedial.plot import marks, style
from genedial.plot.timeteller import likelihoods, phase_against_theta, theta_by_group
from genedial.report.page import Page

_MOST_CURVES = 6
_MOST_GROUPS = 20


def theta(
    page: Page, table: pd.DataFrame, sheet: pd.DataFrame, period: float, limit: float | None = None
) -> None:
    """Θ by group, and phase against Θ, beside the model's ``limit``."""
    table = table[table["theta"].notna()]
    if table.empty:
        return
    most = min(_MOST_GROUPS, len(sheet) // 2)
    groups = marks.grouping(sheet, "condition", "study", "subject", most=most)
    groups = None if groups is None else groups.loc[table["sample"]]
    page.draw("theta", theta_by_group, table["theta"], groups, threshold=limit)
    flat, points = table["phase"].isna().sum(), (table["phase"], table["theta"], groups)
    note = f"Samples with a flat likelihood ({flat:,}) have no phase." * bool(flat)
    page.draw(
        "phase-theta", phase_against_theta, *points, threshold=limit, period=period, note=note
    )


def curves(page: Page, model: TimeTellerModel, data: Dataset, *, orthologues: bool = False) -> None:
    """The likelihood curves of a few samples, from the lowest Θ to the highest."""
    values = panel_of(data, model, orthologues=orthologues)[0]
    draws = Draws.pooled(values, data.time, data.series_codes())
    theta = estimate(model, draws).columns["theta"]
    ranked = np.argsort(theta, kind="stable")[: np.isfinite(theta).sum()]
    if not len(ranked):
        return
    rows = ranked[np.linspace(0, len(ranked) - 1, min(len(ranked), _MOST_CURVES)).astype(int)]
    with_series = np.flatnonzero(np.isin(draws.group, draws.group[rows]))
    loglik = model.curves(draws.take(with_series)).loglik[np.searchsorted(with_series, rows)]
    titles = [f"{style.label(data.samples.index[row], 22)}: Θ = {theta[row]:.2g}" for row in rows]
    shown, note = Curves(loglik, model.period), "They run from the lowest Θ to the highest."
    page.draw("likelihoods", likelihoods, shown, titles, data.time[rows], note=note)
