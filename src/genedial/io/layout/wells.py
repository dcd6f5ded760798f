"""Technical replicates of qPCR that disagree. Neither times nor groups are used to judge them."""

import numpy as np
import pandas as pd

from genedial.errors import listing

LEAST = 1.5  # cycles: wells closer than this always agree
SPREADS = 8  # in the run's own standard deviations between wells
LATE = 30  # beyond this cycle a well holds few molecules, which scatter twice as much


def concordant(wells: pd.DataFrame) -> tuple[np.ndarray, tuple[str, ...]]:
    """The ``ct`` of wells with a ``sample``, ``gene`` and ``well``, less strays; and notes."""
    wells = wells.reset_index(drop=True)
    kept, read = wells["ct"].to_numpy(float, copy=True), wells.dropna(subset="ct")
    sets = read.groupby(["sample", "gene"], sort=False)["ct"]
    gaps = sets.diff().abs().dropna()
    limit = max(LEAST, SPREADS * 1.4826 * gaps.median() / np.sqrt(2) if len(gaps) > 2 else 0)
    limits = limit * (1 + (sets.transform("min") > LATE))
    apart = sets.transform("max") - sets.transform("min") > limits
    if not apart.any():
        return kept, ()
    sound = read[~apart].groupby(["sample", "gene"])["ct"].mean().reset_index()
    usual = sound.groupby("gene")["ct"].median()
    loading = (sound["ct"] - sound["gene"].map(usual)).groupby(sound["sample"]).median()
    dropped, blank = [], []
    for (sample, gene), rows in read[apart].groupby(["sample", "gene"], sort=False):
        expected = usual.get(gene, np.nan) + loading.get(sample, 0)
        good = _trusted(rows["ct"].to_numpy(), expected, limits[rows.index[0]])
        kept[rows.index[~good]] = np.nan
        if not good.any():
            blank.append(f"{gene} in {sample} ({listing(f'{ct:.1f}' for ct in rows['ct'])})")
            continue
        beside = rows["ct"][good].mean()
        for well, ct in rows.loc[~good, ["well", "ct"]].to_numpy():
            dropped.append(f"{well} ({gene} in {sample}: Cq {ct:.1f} beside {beside:.1f})")
    said = {"Left out wells that contradict their replicates": dropped}
    said["Left blank, as the wells disagree"] = blank
    return kept, tuple(f"{what}: {listing(which)}." for what, which in said.items() if which)


def _trusted(ct: np.ndarray, expected: float, limit: float) -> np.ndarray:
    """The majority or, of two wells, one that is clearly nearer to what the run leads to expect."""
    if len(ct) > 2:
        near = np.abs(ct - np.median(ct)) <= limit
        return near & (near.sum() > 1)
    distance = np.abs(ct - expected)
    return distance + limit / 2 <= distance[::-1]
