"""Self-contained HTML pages. Each analysis has a module here with a ``page`` function."""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from genedial.io import write_files

if TYPE_CHECKING:
    from genedial.report.page import Page

# By name, so that a run without a report never imports matplotlib.
_PAGES = {
    "Model": "model",
    "Prediction": "prediction",
    "Evaluation": "evaluation",
    "Check": "check",
    "Rhythms": "rhythms",
    "Survival": "survival",
    "Alignment": "align",
    "MultipleAlignment": "align",
    "Ranking": "align",
    "Delays": "align",
}


def page_of(result: object) -> "Page":
    """The page for the result of any analysis, or for a model."""
    for kind in type(result).__mro__:
        if kind.__name__ in _PAGES:
            return import_module(f"{__name__}.{_PAGES[kind.__name__]}").page(result)
    raise TypeError(f"There is no report for a {type(result).__name__}.")


def write_report(result: object, path: str | Path) -> None:
    """Write the HTML page for the result of any analysis, or for a model."""
    write_files({Path(path): page_of(result).to_html().encode()})
