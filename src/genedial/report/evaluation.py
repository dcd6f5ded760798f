"""The page of a held-out validation."""

import pandas as pd

from genedial.evaluate import Evaluation
from genedial.evaluate.result import WALL_CLOCK
from genedial.plot import accuracy
from genedial.report import timeteller
from genedial.report.page import Exhibit, Page

_BANDS = "Bands are 95% intervals from resampling subjects."


def page(result: Evaluation) -> Page:
    caption = "The share of held-out samples within each error; higher and further left is better."
    exhibits = [Exhibit("errors", accuracy.error_distributions(result), caption)]
    for method in result.accuracies:
        drawn = accuracy.predicted_against_true(result, method)
        caption = f"{method}: held-out phases. The dark band is 2 h either way, the light one 4 h."
        exhibits.append(Exhibit(f"predicted-{method}", drawn, caption))
    if len(result.spacings):
        caption = f"Error by the spacing of two draws. {_BANDS}"
        exhibits.append(Exhibit("spacing", accuracy.by_spacing(result), caption))
    if len(result.panel_sizes):
        caption = f"Error by panel size, with the genes chosen inside each fold. {_BANDS}"
        exhibits.append(Exhibit("panel-size", accuracy.by_panel_size(result), caption))
    if "theta" in result.table:
        exhibits += timeteller.theta_exhibits(
            result.table, result.data.samples, period=result.period
        )
    tables = {
        "Accuracy": result.scores(),
        "Comparisons of error": result.comparisons,
        "By spacing": result.spacings,
        "By panel size": result.panel_sizes,
        "Samples": result.table,
    }
    tables = {heading: table for heading, table in tables.items() if len(table)}
    answer = [_verdict(result), *result.describe()]
    caveat = "Genes picked beforehand from these same samples would flatter every method."
    return Page("How accurate is each method?", answer, exhibits, tables, [caveat])


def _verdict(result: Evaluation) -> str:
    method = pd.Series({name: a.mean_error for name, a in result.accuracies.items()}).idxmin()
    best = result.accuracies[method]
    several = len(result.accuracies) > 1
    lead = f"{method} has the lowest mean error," if several else "The mean error is"
    bounds = best.intervals.get("mean_error")
    interval = f" (95% interval {bounds[0]:.2f} to {bounds[1]:.2f} h)" if bounds else ""
    chance = "better than" if best.p_value <= 0.05 else "not shown to be better than"
    tests = result.comparisons.set_index("groups")["p_value"]
    no_gain = method == WALL_CLOCK or tests.get(f"{method} against {WALL_CLOCK}", 0) > 0.05
    return (
        f"{lead} {best.mean_error:.2f} h{interval} on held-out samples. "
        f"That is {chance} chance (p = {best.p_value:.2g})."
        + " No method is shown to beat the wall clock."
        * bool(no_gain)
    )
