"""What every analysis returns."""

from collections.abc import Sequence
from html import escape
from pkgutil import resolve_name
from typing import Any, ClassVar

import pandas as pd

_ROWS_SHOWN = 6


class Result:
    """The members that every result has. Each is a frozen dataclass that extends this class.

    Attributes
    ----------
    table
        The main table, as the command writes it.
    notes
        What bears on this answer, most important first.
    """

    # Named, not imported, so that matplotlib loads only when something is drawn.
    figure: ClassVar[str]  # the function in genedial.plot, as "module:function"
    page: ClassVar[str]  # the function in genedial.report, likewise

    table: pd.DataFrame
    notes: Sequence[str]

    def describe(self) -> list[str]:
        """The answer, in sentences."""
        raise NotImplementedError

    def summary(self) -> dict[str, Any]:
        """The scalar results."""
        raise NotImplementedError

    def to_frame(self) -> pd.DataFrame:
        """A copy of the main table, indexed by its sample or gene where each occurs once."""
        frame = self.table.copy()
        for key in ("sample", "gene"):
            if key in frame and frame[key].is_unique:
                return frame.set_axis(pd.Index(frame[key]).rename(None))
        return frame

    def plot(self, **options: Any) -> Any:
        """The main figure, as a matplotlib Figure. ``options``, such as ``ax``, go to its plot."""
        drawing = resolve_name(f"genedial.plot.{self.figure}")(self, **options)
        return drawing.get_figure(root=True)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {len(self.table):,} rows: {self.describe()[0]}>"

    def _repr_html_(self) -> str:
        answer = "".join(f"<p>{escape(sentence)}</p>" for sentence in self.describe())
        notes = "".join(f"<li>{escape(note)}</li>" for note in self.notes)
        rows = self.table.to_html(max_rows=_ROWS_SHOWN, index=False, float_format="{:.3g}".format)
        return f"{answer}{rows}<ul>{notes}</ul>"
