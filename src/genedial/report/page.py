"""A page of results, and its rendering as one HTML file that needs no network."""

import io
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from importlib.resources import files

import jinja2
import matplotlib
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from genedial import __version__
from genedial.report.explorer import Explorer

MOST_ROWS = 200


@dataclass(frozen=True)
class Exhibit:
    """A figure, with the name of its file and a caption that says how to read it."""

    name: str
    drawing: Axes | Figure
    caption: str

    def to_bytes(self, format: str) -> bytes:
        """The figure as ``svg``, ``pdf`` or ``png``."""
        figure = self.drawing.get_figure(root=True)
        assert figure is not None
        buffer = io.BytesIO()
        style: dict = {"svg.fonttype": "none", "svg.hashsalt": self.name, "pdf.fonttype": 42}
        with matplotlib.rc_context(style):
            dpi = 150 if format == "svg" else 300
            figure.savefig(buffer, format=format, dpi=dpi, metadata={"Creator": "genedial"})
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
        Tables by heading. Only the first rows of a long one are shown.
    caveats
        What limits the answer for this input.
    explorer
        Every gene's samples and curves, for a reader whose browser runs scripts.
    """

    title: str
    answer: Sequence[str]
    exhibits: Sequence[Exhibit] = ()
    tables: Mapping[str, pd.DataFrame] = field(default_factory=dict)
    caveats: Sequence[str] = ()
    explorer: Explorer | None = None

    def to_html(self, provenance: Mapping[str, str] | None = None) -> str:
        """The page, ending with what is needed to repeat the analysis."""
        environment = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
        environment.filters["cell"] = _cell
        template = environment.from_string((files(__package__) / "page.html").read_text("utf-8"))
        provenance = {"genedial": __version__, **(provenance or {})}
        return template.render(page=self, provenance=provenance, most_rows=MOST_ROWS)


def _cell(value: object) -> str:
    if pd.isna(value):
        return ""
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 1e4 else f"{value:.4g}"
    return str(value)
