"""Which way a small panel's log-like values run. ΔCt looks like log2, but falls as RNA rises."""

import numpy as np
import pandas as pd

from genedial.errors import InputError
from genedial.genes import gene_share

DELTA_CT = (
    'That falls as expression rises, and read as log2 it is 12 hours wrong. Give `scale="ct"` for '
    'ΔCt or ΔΔCt, `scale="log2"` for their negatives or other logs, or `scale="linear"` for '
    "2^−ΔΔCt."
)
_PLATE = 96  # genes
_ABUNDANT = "actb|gapdh|b2m|rplp0|ppia|rpl13a|eef1a1|(rn)?18s"


def could_be_delta_ct(values: np.ndarray, genes: pd.Index) -> bool:
    """Whether values that look like log2 are a panel that qPCR could have measured.

    One that also bears a mark of ΔCt or ΔΔCt is refused.
    """
    if not 2 <= len(genes) <= _PLATE or len(values) < 4 or gene_share(genes) < 0.5:
        return False
    table = pd.DataFrame(values)
    level, spread, low = table.mean(), table.std(), table.min()
    keepers = genes.str.fullmatch(_ABUNDANT, case=False)
    if (keepers & (level == level.min())).any() and level.median() > level.min() + 2:
        raise InputError(
            f"{genes[level.argmin()]}, an abundant gene, is lowest, as in ΔCt. {DELTA_CT}"
        )
    ratios = ((low <= 0) & (table.max() >= 0)).mean() > 0.8 and (low < 0).mean() > 0.3
    scaled = spread.max() <= 2 * spread.min() or abs(spread.max() - 1) <= 0.1
    if ratios and not (scaled and (level.abs() <= spread / 2).mean() > 0.8):  # not z-scores
        raise InputError(f"The genes all lie around zero, as in ΔΔCt. {DELTA_CT}")
    return True
