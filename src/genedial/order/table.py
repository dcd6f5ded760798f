"""The table of an ordering, which is that of ``predict``."""

import numpy as np
import pandas as pd

from genedial import circular
from genedial.clocks.draws import OK
from genedial.cycle.cohort import widened
from genedial.cycle.grid import GRID, von_mises
from genedial.cycle.posterior import arcs, radius
from genedial.data import Dataset
from genedial.order.placement import Placement

_LEVEL = 0.9


def table_of(
    data: Dataset, placement: Placement, posterior: np.ndarray, own_genes: int, period: float
) -> pd.DataFrame:
    """The samples as read alone, with the cohort's phases and arcs in place where it has any."""
    alone, used = placement.alone, placement.used & (placement.coverage != "bunched")
    phase = alone.phase.copy()
    half = circular.arc_length(alone.columns["lower"], alone.columns["upper"], period) / period / 2
    if used.any():
        mean, mass = arcs(posterior @ von_mises(GRID, placement.scatter))
        phase[used], half[used] = mean * period, radius(mass, _LEVEL)
    phase = circular.wrap(phase + placement.shift * period, period)
    lower, upper = widened(phase, phase, half + placement.margin, period)
    time = data.time if placement.time_reference else np.nan
    columns = {
        "sample": data.samples.index,
        "phase": phase,
        "lower": lower,
        "upper": upper,
        "offset": circular.difference(phase, time, period),
        "genes_used": placement.genes_used + own_genes * used,
        "status": np.where(used, OK, alone.status),
        "draws": 1,
    }
    return pd.DataFrame(columns | {k: v for k, v in alone.columns.items() if k not in columns})


def with_blanks(table: pd.DataFrame, samples: pd.Index, status: np.ndarray) -> pd.DataFrame:
    """With a row too for each sample that ``status`` kept out."""
    table = table.set_axis(np.flatnonzero(status == OK)).reindex(range(len(samples)))
    return table.assign(
        sample=samples,
        genes_used=table["genes_used"].fillna(0).astype(int),
        status=table["status"].where(status == OK, status),
        draws=1,
    )
