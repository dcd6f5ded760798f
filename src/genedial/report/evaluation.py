"""The page of a held-out validation."""

from genedial.errors import listing
from genedial.evaluate import Evaluation
from genedial.evaluate.result import WALL_CLOCK
from genedial.plot import accuracy
from genedial.report import timeteller
from genedial.report.page import Page


def page(result: Evaluation) -> Page:
    tables = {
        "Accuracy": result.scores(),
        "Comparisons of error": result.comparisons,
        "By spacing": result.spacings,
        "By panel size": result.panel_sizes,
        "Samples": result.table,
    }
    caveat = "Genes picked beforehand from these same samples would flatter every method."
    answer = [_verdict(result), *result.describe()]
    page = Page("How accurate is each method?", answer, tables, [caveat])
    page.draw("errors", accuracy.error_distributions, result)
    for method in result.accuracies:
        page.draw(f"predicted-{method}", accuracy.predicted_against_true, result, method)
    page.draw("spacing", accuracy.sweep, result.spacings)
    page.draw("panel-size", accuracy.sweep, result.panel_sizes, note="Each fold chose its genes.")
    if "theta" in result.table:
        timeteller.theta(page, result.table, result.data.samples, result.period)
    return page


def _verdict(result: Evaluation) -> str:
    methods = result.accuracies
    method, best = min(methods.items(), key=lambda item: item[1].mean_error)
    lead = f"{method} has the lowest mean error," if len(methods) > 1 else "The mean error is"
    bounds = best.intervals.get("mean_error")
    interval = f" (95% interval {bounds[0]:.2f} to {bounds[1]:.2f} h)" if bounds else ""
    chance = "better than" if best.p_value <= 0.05 else "not shown to be better than"
    tests = result.comparisons.set_index("groups")["p_value"]
    level = [set(pair.split(" against ")) for pair in tests.index[tests > 0.05]]
    ties = [name for name in methods if {method, name} in level]
    verdict = f"{lead} {best.mean_error:.2f} h{interval} on held-out samples. "
    verdict += f"That is {chance} chance (p = {best.p_value:.2g})."
    if WALL_CLOCK in (method, *ties):
        return f"{verdict} No method is shown to beat the wall clock."
    return verdict + f" It is not shown to beat {listing(ties)}." * bool(ties)
