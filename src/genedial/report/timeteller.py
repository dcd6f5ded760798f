"""The figures that a TimeTeller model, or a table of chronotypes, adds to a page."""

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.figure import Figure

from genedial import circular
from genedial.clocks.chronotype import Chronotypes
from genedial.clocks.matching import panel_of
from genedial.clocks.reading import estimate
from genedial.clocks.timeteller import Curves, TimeTellerModel
from genedial.cycle.draws import Draws
from genedial.data import Dataset
from genedial.plot import style, timeteller
from genedial.plot.chronotype import offset_against_genes
from genedial.report.page import Exhibit

_MOST_CURVES = 6
_MOST_GROUPS = 20


def model_exhibits(model: TimeTellerModel) -> list[Exhibit]:
    """The cycle that the model has learned."""
    hour = model.cycle.knots[0] * model.period
    local = model.cycle.projections.shape[0] > 1
    view = f"the local projection of {hour:.3g} h" if local else "its one global projection"
    caption = (
        f"The model's cycle in {view}. Dots are the training times, with ellipses of one standard "
        "deviation. Times whose ellipses overlap are hard to tell apart."
    )
    return [Exhibit("cycle", timeteller.cycle(model), caption)]


def theta_exhibits(
    table: pd.DataFrame,
    samples: pd.DataFrame,
    *,
    threshold: float | None = None,
    period: float = circular.DAY,
) -> list[Exhibit]:
    """Θ by group, and phase against Θ; nothing if no sample has a Θ."""
    table = table[table["theta"].notna()]
    if table.empty:
        return []
    most = min(_MOST_GROUPS, len(samples) // 2)
    usual = (name for name in ("condition", "study", "subject") if name in samples)
    by = next((name for name in usual if 1 < samples[name].nunique() <= most), None)
    groups = None if by is None else samples[by].loc[table["sample"]]
    spread = timeteller.theta_by_group(table["theta"], groups, threshold=threshold)
    if groups is not None and groups.nunique() > len(style.COLOURS):
        groups = None
    phases = timeteller.phase_against_theta(
        table["phase"], table["theta"], groups, threshold=threshold, period=period
    )
    flat = table["phase"].isna().sum()
    on_spread = (
        f"Θ of each sample{f' by {by}' if by else ''}, with medians and quartiles. Θ is the width "
        "of the likelihood: a disturbed clock raises it, but so does a new platform or tissue."
    )
    on_phases = (
        "Phase against Θ. Some phases are harder to tell than others, so compare Θ between "
        "samples of like phase."
    ) + f" Samples with a flat likelihood ({flat:,}) have no phase." * bool(flat)
    return [Exhibit("theta", spread, on_spread), Exhibit("phase-theta", phases, on_phases)]


def curve_exhibits(
    model: TimeTellerModel, data: Dataset, *, orthologues: bool = False
) -> list[Exhibit]:
    """The likelihood curves of a few samples, from the lowest Θ to the highest."""
    values = panel_of(data, model, orthologues=orthologues)[0]
    draws = Draws.pooled(values, data.time, data.series_codes())
    theta = estimate(model, draws).columns["theta"]
    ranked = np.argsort(theta, kind="stable")[: np.isfinite(theta).sum()]
    if not len(ranked):
        return []
    rows = ranked[np.linspace(0, len(ranked) - 1, min(len(ranked), _MOST_CURVES)).astype(int)]
    with_series = np.flatnonzero(np.isin(draws.group, draws.group[rows]))
    loglik = model.curves(draws.take(with_series)).loglik[np.searchsorted(with_series, rows)]
    titles = [f"{style.label(data.samples.index[row], 22)}: Θ = {theta[row]:.2g}" for row in rows]
    caption = (
        "Likelihood curves, from the sample with the lowest Θ to the one with the highest. The "
        "phase is the peak, and Θ is the share of the cycle in which the curve is over its "
        "threshold."
    )
    grid = _curve_grid(Curves(loglik, model.period), titles, data.time[rows])
    return [Exhibit("likelihoods", grid, caption)]


def chronotype_exhibits(result: Chronotypes) -> list[Exhibit]:
    """Offsets against gene shifts, for a model of any method; nothing if no subject has both."""
    if result.table[["offset", "gene_shift"]].dropna().empty:
        return []
    caption = (
        "Each subject's offset against the shift of its own genes' cosinor peaks. On the dashed "
        "line, the offset is explained by a shift of the whole clock: a chronotype."
    )
    return [Exhibit("chronotypes", offset_against_genes(result), caption)]


def _curve_grid(curves: Curves, titles: list[str], times: np.ndarray) -> Figure:
    columns = min(len(titles), 3)
    rows = -(-len(titles) // columns)
    figure = style.figure((max(3.0 * columns, 6.4), 2.3 * rows + 0.5))
    legend: dict[str, Artist] = {}
    for row, title in enumerate(titles):
        ax = figure.add_subplot(rows, columns, row + 1, sharey=figure.axes[0] if row else None)
        timeteller.likelihood(curves, row, time=times[row], ax=ax).set_title(title, fontsize=10)
        handles, labels = ax.get_legend_handles_labels()
        legend |= dict(zip(labels, handles, strict=True))
    figure.legend(handles=legend.values(), loc="outside lower center", ncols=4, frameon=False)
    return figure
