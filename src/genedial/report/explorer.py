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
    """One group's samples and, by gene, its fitted wave."""

    name: str
    time: np.ndarray
    samples: Sequence[str]
    points: np.ndarray  # samples × genes, in log2
    level: np.ndarray
    coefficients: np.ndarray  # genes × (cos, sin, cos 2·, sin 2·, …)
    period: float | np.ndarray  # one for all genes, or one for each
    part: str = ""  # it is drawn for the rows that have this in the column ``by``

    def plain(self, rows: np.ndarray) -> dict:
        """All but the points, for the samples at ``rows``."""
        return {
            "name": str(self.name),
            "part": self.part,
            "time": _rounded(self.time[rows], 6),
            "samples": [str(name) for name in np.asarray(self.samples)[rows]],
            "level": _rounded(self.level),
            "coefficients": _rounded(self.coefficients, 3),
            "period": _rounded(np.broadcast_to(self.period, len(self.level))),
        }


def explorer(
    table: pd.DataFrame, genes: pd.Index, panels: Sequence[Panel], **settings: object
) -> dict[str, str]:
    """What the template needs, from a table with a ``gene`` column and panels of ``genes``.

    The head of ``explorer.js`` lists the ``settings``.
    """
    low = np.fmin.reduce([np.fmin.reduce(panel.points) for panel in panels])
    high = np.fmax.reduce([np.fmax.reduce(panel.points) for panel in panels])
    low, step = np.nan_to_num(low), np.fmax(high - low, 1e-6) / (_BLANK - 1)
    # Samples are evenly thinned over time where the page would be huge.
    stride = 1 + sum(panel.points.size for panel in panels) // (_MOST_POINTS + 1)
    shown = [(panel, np.argsort(panel.time, kind="stable")[::stride]) for panel in panels]
    values = np.vstack([panel.points[rows] for panel, rows in shown])
    places = np.nan_to_num(np.rint((values - low) / step), nan=_BLANK)

    digits, gene_of_row = 4, _gene_of_row(table["gene"].to_numpy(), genes.to_numpy()).tolist()
    if table.size > _MOST_CELLS:
        table, digits = table.loc[:, ~table.columns.str.contains("_(?:lower|upper)$")], 3
    names, others = table.get("symbol", table["gene"])[: len(genes)], _OTHER_NAMES.lower().split()
    found = zip(others, match(others, names.astype(str)).columns, strict=True)
    content = settings | {
        "columns": [[str(name), _cells(column, digits)] for name, column in table.items()],
        "geneOfRow": gene_of_row,
        "otherNames": [[name, gene_of_row[rows[0]]] for name, rows in found if rows],
        "genes": list(map(str, genes)),
        "low": _rounded(low, 5),
        "step": _rounded(step),
        "panels": [panel.plain(rows) for panel, rows in shown],
        "thinned": stride > 1,
        "colours": COLOURS,
    }
    script = (files(__package__) / "explorer.js").read_text("utf-8")
    return {
        "content": _packed(json.dumps(content, separators=(",", ":"), allow_nan=False).encode()),
        "points": _packed(places.astype(np.uint8).T.tobytes()),  # each a place in its gene's range
        "script": script,
        "hash": base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    }


def _gene_of_row(named: np.ndarray, genes: np.ndarray) -> np.ndarray:
    """Names may repeat, so a table that lists the genes in turn is read by position."""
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
