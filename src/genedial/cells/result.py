"""The phases of single cells, and of their populations."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from genedial import circular
from genedial.clocks.model import Model
from genedial.result import Result

_MOST_LISTED = 8


@dataclass(frozen=True, eq=False, repr=False)
class CellPhases(Result):
    """The phase of each cell, and the phase and spread of each population.

    Attributes
    ----------
    table
        A row for each cell, with the columns that ``predict`` gives to samples.
    groups
        A row for each population: its labels, ``phase lower upper spread cells``, the interval of
        the spread, the cells' ``amplitude`` with its interval, ``donors``, ``call`` and ``tissue``.
    population
        Each cell's row in ``groups``.
    """

    figure = "cells:populations"
    page = "cells:page"

    table: pd.DataFrame
    groups: pd.DataFrame
    population: np.ndarray
    model: Model
    notes: tuple[str, ...]
    _pools: Any

    @property
    def phase(self) -> np.ndarray:
        """Hours after the model's time reference; NaN where ``status`` says why there is none."""
        return self.table["phase"].to_numpy()

    @property
    def names(self) -> list[str]:
        """A name for each population, from its labels."""
        labels = self.groups.iloc[:, : self.groups.columns.get_loc("phase")].to_numpy(object)
        texts = [[f"{v:g}" if isinstance(v, float) else str(v) for v in row] for row in labels]
        return [", ".join(row) or "All cells" for row in texts]

    def compare(self, column: str) -> pd.DataFrame:
        """Compare the two values of a column, within each cell type, with donors as the units.

        Parameters
        ----------
        column
            ``condition``, ``genotype``, ``treatment``, the cell type, or one named in ``by``.

        Returns
        -------
        DataFrame
            For each ``measure``, the ``difference`` of the second value from the first, its 90%
            interval and ``p_value``. ``shift`` is how many hours later the clock runs; ``spread``
            and ``amplitude`` are within donors. With under two donors a side there is no test.

        Examples
        --------
        >>> from genedial.simulate.cells import cells
        >>> data = cells(60, subjects=3, cell_types=["liver", "kidney"], genes=1000).to_dataset()
        >>> genedial.predict(data, "mouse").compare("cell_type")["measure"].tolist()
        ['shift', 'spread', 'amplitude']
        """
        from genedial.cells.comparison import compare

        return compare(self._pools, column)

    def summary(self) -> dict[str, Any]:
        return {
            "method": self.model.method,
            "time_reference": self.model.time_reference,
            "samples": len(self.table),
            "statuses": self.table["status"].value_counts().to_dict(),
            "populations": len(self.groups),
            "calls": self.groups["call"].value_counts().to_dict(),
        }

    def describe(self) -> list[str]:
        told, model = ~np.isnan(self.phase), self.model
        answer = [
            f"{told.sum():,} of {len(told):,} cells have a phase from the {model.method} model, "
            f"in hours (time reference: {model.time_reference})."
        ]
        if told.any():
            widths = circular.arc_length(self.table["lower"], self.table["upper"], model.period)
            answer.append(f"A cell's typical 90% interval is {np.median(widths[told]):.1f} h wide.")
        if len(self.groups) > _MOST_LISTED:
            calls = ", ".join(f"{n:,} {call}" for call, n in self.summary()["calls"].items())
            return [*answer, f"Of {len(self.groups):,} populations: {calls}."]
        return answer + list(map(_sentence, self.names, self.groups.itertuples()))


def _sentence(name: str, row: Any) -> str:
    phase = f"at {row.phase:.1f} h ({row.lower:.1f} to {row.upper:.1f})"
    spread = f"spread {row.spread:.1f} h ({row.spread_lower:.1f} to {row.spread_upper:.1f})"
    phase = "no common phase" if np.isnan(row.phase) else phase
    spread = "spread unknown" if np.isnan(row.spread) else spread
    return f"{name}: {phase}, {spread}; {row.call}."
