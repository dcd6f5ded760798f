"""A page of results, and its rendering as one HTML file that needs no network."""

import inspect
import io
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from typing import Any

import jinja2
import matplotlib
import pandas as pd
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure

from genedial import __version__
from genedial.plot.style import NothingToDrawError

MOST_ROWS = 200


@dataclass(frozen=True)
class Exhibit:
    """A figure, with the name of its file and a caption that says how to read it."""

    name: str
    figure: Figure
    caption: str

    def to_bytes(self, format: str) -> bytes:
        """The figure as ``svg``, ``pdf`` or ``png``."""
        buffer, made_by = io.BytesIO(), {"Creator": "genedial"}
        style: dict = {"svg.fonttype": "none", "svg.hashsalt": self.name, "pdf.fonttype": 42}
        with matplotlib.rc_context(style):
            if format == "svg":  # savefig would draw it twice
                self.figure.set_dpi(150)
                FigureCanvasSVG(self.figure).print_svg(buffer, metadata=made_by)
            else:
                self.figure.savefig(buffer, format=format, dpi=300, metadata=made_by)
        return buffer.getvalue()

    def inline_svg(self) -> str:
        svg = self.to_bytes("svg").decode()
        return re.sub(r"<metadata>.*?</metadata>", "", svg[svg.index("<svg") :], flags=re.DOTALL)


@dataclass(frozen=True)
class Page:
    """What a report says. All text is plain, and is escaped when the page is rendered.

    Attributes
    ----------
    answer
        The result in plain words, a paragraph per item.
    tables
        Tables by heading. Empty tables and columns are left out, and long tables cut short.
    caveats
        What limits the answer for this input.
    explorer
        Makes every gene's samples and curves, for a reader whose browser runs scripts.
    """

    title: str
    answer: Sequence[str]
    tables: dict[str, Any]
    caveats: Sequence[str] = ()
    explorer: Callable[[], dict | None] = dict
    exhibits: list[Exhibit] = field(default_factory=list)

    def draw(self, name: str, plot: Callable, *of: Any, note: str = "", **options: Any) -> None:
        """Add a plot, if it has anything to show. Its docstring and ``note`` are the caption."""
        with suppress(NothingToDrawError):
            figure = plot(*of, **options).get_figure(root=True)
            caption = (inspect.getdoc(plot) or "").partition("\n\n")[0]
            self.exhibits.append(Exhibit(name, figure, " ".join(f"{caption} {note}".split())))

    def to_html(self, provenance: Mapping[str, str] | None = None) -> str:
        """The page, ending with what is needed to repeat the analysis."""
        tables = [
            (heading, _as_text(table.head(MOST_ROWS)), len(table))
            for heading, table in self.tables.items()
            if table is not None and len(table)
        ]
        facts = {"genedial": __version__, **(provenance or {})}
        return _template().render(page=self, tables=tables, facts=facts, explorer=self.explorer())


def limits(model: Any) -> list[str]:
    """A model's limits as one caveat, so that each "it" has a subject."""
    return [" ".join(["About the model:", *model.card.limits])] if model.card.limits else []


@cache
def _template() -> jinja2.Template:
    text = (files(__package__) / "page.html").read_text("utf-8")
    return jinja2.Template(text, autoescape=True, trim_blocks=True, lstrip_blocks=True)


def _as_text(table: pd.DataFrame) -> list[tuple]:
    """The columns that are not blank, each headed by its name."""
    columns = ([name, *map(_cell, column.tolist())] for name, column in table.items())
    return list(zip(*(column for column in columns if any(column[1:])), strict=True))


def _cell(value: object) -> str:
    if pd.isna(value):
        return ""
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 1e4 else f"{value:.4g}"
    return str(value)
