"""The part of a page in which a reader looks up any gene. ``explorer.js`` draws it."""

import base64
import gzip
import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.resources import files

import numpy as np
import pandas as pd

from genedial.genes import match
from genedial.plot.style import COLOURS

_MOST_POINTS = 8_000_000  # a byte each
_MOST_CELLS = 1_500_000  # of a table that keeps its intervals and a fourth digit
_BLANK = 255
# Clock genes go by several names, and a reader may type any of them.
_OTHER_NAMES = "Arntl Bmal1 Arntl2 Bmal2 Bhlhe40 Dec1 Bhlhe41 Dec2 Nfil3 E4bp4 Ciart Chrono"


@dataclass(frozen=True)
class Panel:
    """One group's samples and, by gene, its fitted wave.

    Attributes
    ----------
    points
        Samples × genes, in log2.
    coefficients
        Genes × (cos, sin, cos 2·, sin 2·, …).
    period
        One for all genes, or one for each.
    part
        The panel is drawn for the rows that have this in the explorer's column ``by``.
    """

    name: str
    time: np.ndarray
    samples: Sequence[str]
    points: np.ndarray
    level: np.ndarray
    coefficients: np.ndarray
    period: float | np.ndarray
    part: str = ""


@dataclass(frozen=True)
class Explorer:
    """A table with a ``gene`` column, and the panels, whose genes are ``genes``.

    Attributes
    ----------
    x, y
        The columns of the plot that can be clicked, at first. P-values are drawn as −log10.
    by
        A column, such as the tissue, whose groups are drawn apart.
    nights
        The spans of every ``cycle`` to shade.
    """

    table: pd.DataFrame
    genes: Sequence[str]
    panels: Sequence[Panel]
    time_label: str = "Time (h)"
    x: str = "amplitude"
    y: str = "p_value"
    by: str | None = None
    fdr: float = 0.05
    nights: Sequence[tuple[float, float]] = ()
    cycle: float = 24

    def script(self) -> str:
        return (files(__package__) / "explorer.js").read_text("utf-8")

    def script_hash(self) -> str:
        """What lets this script run, and no other."""
        digest = hashlib.sha256(self.script().encode()).digest()
        return f"sha256-{base64.b64encode(digest).decode()}"

    def content(self) -> str:
        """All but the points, as packed JSON."""
        low, step = self._scale()
        table, digits = self.table, 4
        if table.size > _MOST_CELLS:
            table, digits = table.loc[:, ~table.columns.str.contains("_(?:lower|upper)$")], 3
        names = table.get("symbol", table["gene"])[: len(self.genes)].astype(str)
        others, genes = _OTHER_NAMES.lower().split(), self._gene_of_row().tolist()
        found = zip(others, match(others, names).columns, strict=True)
        panels = [
            {
                "name": str(panel.name),
                "part": panel.part,
                "time": _rounded(panel.time[rows], 6),
                "samples": [str(name) for name in np.asarray(panel.samples)[rows]],
                "level": _rounded(panel.level),
                "coefficients": _rounded(panel.coefficients, 3),
                "period": _rounded(np.broadcast_to(panel.period, len(self.genes))),
            }
            for panel, rows in self._shown()
        ]
        content = {
            "columns": [[str(name), _cells(column, digits)] for name, column in table.items()],
            "geneOfRow": genes,
            "otherNames": [[name, genes[rows[0]]] for name, rows in found if rows],
            "genes": list(map(str, self.genes)),
            "low": _rounded(low, 5),
            "step": _rounded(step),
            "panels": panels,
            "thinned": sum(len(p["time"]) for p in panels) < sum(len(p.time) for p in self.panels),
            "timeLabel": self.time_label,
            "axes": [self.x, self.y],
            "by": self.by,
            "fdr": self.fdr,
            "nights": [[start, end, self.cycle] for start, end in self.nights],
            "colours": COLOURS,
        }
        return _packed(json.dumps(content, separators=(",", ":"), allow_nan=False).encode())

    def points(self) -> str:
        """Genes × samples as packed bytes, each a place in its gene's range."""
        low, step = self._scale()
        values = np.vstack([panel.points[rows] for panel, rows in self._shown()])
        places = np.nan_to_num(np.rint((values - low) / step), nan=_BLANK)
        return _packed(places.astype(np.uint8).T.tobytes())

    def _shown(self) -> list[tuple[Panel, np.ndarray]]:
        """Each panel with its samples; evenly thinned over time where the page would be huge."""
        size = sum(panel.points.size for panel in self.panels)
        stride = 1 + size // (_MOST_POINTS + 1)
        return [(panel, np.argsort(panel.time, kind="stable")[::stride]) for panel in self.panels]

    def _scale(self) -> tuple[np.ndarray, np.ndarray]:
        low = np.fmin.reduce([np.fmin.reduce(panel.points) for panel in self.panels])
        high = np.fmax.reduce([np.fmax.reduce(panel.points) for panel in self.panels])
        return np.nan_to_num(low), np.fmax(high - low, 1e-6) / (_BLANK - 1)

    def _gene_of_row(self) -> np.ndarray:
        """Names may repeat, so a table that lists the genes in turn is read by position."""
        named, genes = self.table["gene"].to_numpy(), np.asarray(self.genes)
        in_turn = np.arange(len(named)) % len(genes)
        if (named == genes[in_turn]).all():
            return in_turn
        place = {gene: position for position, gene in enumerate(genes.tolist())}
        return np.array([place[gene] for gene in named])


def _cells(column: pd.Series, digits: int) -> list:
    if column.dtype.kind in "fiu":
        return _rounded(column.to_numpy(float, na_value=np.nan), digits)
    return column.astype(object).where(column.notna(), "").map(str).tolist()


def _rounded(values: np.ndarray, digits: int = 4) -> list:
    """A flat list with so many significant digits, and None for what JSON cannot hold."""
    numbers = np.ravel(values).tolist()
    return [float(f"{x:.{digits}g}") if x - x == 0 else None for x in numbers]


def _packed(content: bytes) -> str:
    return base64.b64encode(gzip.compress(content, 4, mtime=0)).decode()
