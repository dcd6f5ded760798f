"""A point for each gene, with those that stand out named."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from genedial import circular
from genedial.errors import InputError, listing
from genedial.plot import style
from genedial.plot.rhythms import marks
from genedial.rhythm import Rhythms
from genedial.rhythm.table import CHANGES

_MOST_NAMED = 14


def volcano(result: Rhythms, *, ax: Axes | None = None) -> Axes:
    """Each gene's evidence against its amplitude."""
    ax, rows = style.axes(ax), result.table.dropna(subset=["p_value", "amplitude"])
    rows = rows.assign(evidence=-np.log10(rows["p_value"].clip(1e-300)))
    found = rows["q_value"] <= result.fdr
    for some, colour in [(rows[~found], "#BBBBBB"), (rows[found], style.COLOURS[0])]:
        look: dict = style.points(0, len(rows)) | {"color": colour}
        ax.scatter(some["amplitude"], some["evidence"], **look)
    ax.set(xlabel=_amplitude(result), ylabel="−log10 p", xlim=(0, None), ylim=(0, None))
    named = _name(ax, rows[found], "amplitude", "evidence", rows["amplitude"] * rows["evidence"])
    ax.scatter(named["amplitude"], named["evidence"], **style.points(0, 300))
    return ax


def changes(result: Rhythms, *, condition: str | None = None, ax: Axes | None = None) -> Axes:
    """Amplitude in a condition (by default the first) against the reference's, by class."""
    rows, condition, reference = _rows(result, condition)
    ax, rows = style.axes(ax), rows[rows["change"].isin(CHANGES[:4])]
    for index, kind in enumerate(CHANGES[:4]):
        some, look = rows[rows["change"] == kind], style.points(index, len(rows))
        label = f"{kind} ({len(some):,})"
        ax.scatter(some["reference_amplitude"], some["amplitude"], label=label, **look)
    top = 1.08 * np.max(rows[["amplitude", "reference_amplitude"]].to_numpy(), initial=1e-3)
    ax.axline((0, 0), slope=1, color=style.GREY, linewidth=0.8, zorder=0)
    ax.set(xlim=(0, top), ylim=(0, top), aspect="equal")
    ax.set_xlabel(f"{_amplitude(result)} in {reference}")
    ax.set_ylabel(f"{_amplitude(result)} in {condition}")
    far = (rows["amplitude"] - rows["reference_amplitude"]).abs() + rows["amplitude"] / 2
    _name(ax, rows[rows["change"] != "same"], "reference_amplitude", "amplitude", far)
    style.legend(ax)
    return ax


def shifts(
    result: Rhythms,
    *,
    condition: str | None = None,
    dark: marks.Dark = "auto",
    ax: Axes | None = None,
) -> Axes:
    """How much later each gene that cycles on both sides peaks, over the overall shift's band."""
    rows, name, reference = _rows(result, condition)
    assert result.overall is not None
    moved = result.overall.iloc[rows.index[0] // len(result.genes)]
    both = rows[["rhythm_q_value", "reference_q_value"]].max(axis=1) <= result.fdr
    ax, rows = style.axes(ax), rows[both].dropna(subset="shift")
    found = rows["shift_q_value"] <= result.fdr
    for index, (some, label) in enumerate([(rows[~found], "other"), (rows[found], "shifted")]):
        look = style.points(index, len(some))
        ax.scatter(some["reference_peak"], some["shift"], label=f"{label} ({len(some):,})", **look)
    ax.axhline(0, color=style.GREY, linewidth=0.8, zorder=0)
    if not np.isnan(moved["shift"]):
        ax.axhspan(*moved[["shift_lower", "shift_upper"]], color="#009E73", alpha=0.2, zorder=0)
        ax.axhline(moved["shift"], color="#009E73", linewidth=1, zorder=0, label="overall")
    marks.cycle_axis(ax.xaxis, result, f"Peak in {reference}", dark)
    marks.shade(ax, result, dark)
    ax.set(xlim=(0, result.period), ylabel=f"Later in {name} ({style.label(result.time_unit)})")
    usual = np.nan_to_num(moved["shift"])
    far = pd.Series(circular.distance(rows["shift"], usual, result.period), rows.index)
    _name(ax, rows[found], "reference_peak", "shift", far)
    style.legend(ax)
    return ax


def _rows(result: Rhythms, condition: str | None) -> tuple[pd.DataFrame, str, str]:
    """The rows of one contrast, and the labels of its sides."""
    if not result.contrasts:
        raise InputError("This figure needs a comparison: give `compare=`.")
    if result.parts:
        raise InputError("This figure shows one group of `by=`: pass one of the result's `parts`.")
    references = {contrast.condition: contrast.reference for contrast in result.contrasts}
    condition = result.contrasts[0].condition if condition is None else condition
    if condition not in references:
        raise InputError(f"There is no condition {condition!r}; there are {listing(references)}.")
    rows = result.table[result.table["condition"] == condition]
    return rows, style.label(condition), style.label(references[condition])


def _amplitude(result: Rhythms) -> str:
    return "Amplitude" if result.data.scale == "none" else "Amplitude (log2)"


def _name(ax: Axes, rows: pd.DataFrame, x: str, y: str, importance: pd.Series) -> pd.DataFrame:
    rows = rows.loc[importance[rows.index].nlargest(_MOST_NAMED).index]
    points = zip(rows.get("symbol", rows["gene"]), rows[x], rows[y], strict=True)
    marks.name_points(ax, points, fontstyle="italic")
    return rows
