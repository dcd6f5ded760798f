"""What bears on the phases of these cells."""

import numpy as np
import pandas as pd

from genedial.cells.labels import PoolLabels
from genedial.cells.phases import VAGUE_ARC

NO_SIGNAL = "no sign of the time of day"
NO_TISSUE = "unlike any tissue"
_MUCH_AMBIENT = 0.05


def on_cells(
    table: pd.DataFrame,
    totals: np.ndarray,
    groups: pd.DataFrame,
    labels: PoolLabels,
    ambient: float,
    period: float,
) -> list[str]:
    """The notes, most important first. ``ambient`` is the largest share in any type of cell."""
    statuses, notes = table["status"].value_counts(), []
    if blank := statuses.get(NO_TISSUE):
        notes.append(
            f"{blank:,} of {len(table):,} cells get no phase, since their genes' levels are unlike "
            "those of any tissue. Check that the names of the genes go with the matrix."
        )
    if blank := statuses.get(NO_SIGNAL):
        depth = np.median(totals[table["status"] == NO_SIGNAL])
        notes.append(
            f"{blank:,} of {len(table):,} cells, with a median of {depth:,.0f} counts, show too "
            "little of the model's rhythms to get a phase."
        )
    arc = (table["upper"] - table["lower"]) / period % 1
    if (vague := np.count_nonzero(arc > VAGUE_ARC)) > len(table) / 20:
        notes.append(
            f"{vague:,} of {len(table):,} cells have too little signal to rule out a third of the "
            "day. Their phases are little better than a guess."
        )
    if labels.clusters is not None:
        notes.append(
            "No column names the cells' types, so they were split into "
            f"{labels.clusters.shape[1]} unlike kinds. A column cell_type is better."
        )
    if not labels.donor:
        notes.append(
            "No column names the donors, so intervals do not allow for differences between them. "
            "A column called subject or donor would, and would sharpen each cell's phase."
        )
    if pooled := np.count_nonzero(groups["donors"] > 1):
        notes.append(
            f"In {pooled:,} of {len(groups):,} populations the spread includes the differences "
            f"between donors. Add {labels.donor[-1]} to `by=` for that within each."
        )
    if ambient > _MUCH_AMBIENT:
        notes.append(
            f"Up to {ambient:.0%} of a cell type's counts look like ambient RNA from other types, "
            "and were allowed for."
        )
    if varying := labels.varying():
        notes.append(
            f"Cells with the same {' and '.join(varying)} inform each other's phases. So compare "
            "donors, and not cells, and take the spread from the table of populations."
        )
    return notes
