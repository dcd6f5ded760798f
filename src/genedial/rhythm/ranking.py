"""Rank genes as candidates for a panel that tells the time."""

from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from genedial.circular import DAY
from genedial.data import Data
from genedial.errors import InputError
from genedial.io import as_dataset
from genedial.rhythm.design import complete, design_of
from genedial.rhythm.fit.cosinor import cosinor
from genedial.rhythm.fit.jtk import jtk
from genedial.rhythm.fit.synchrony import synchronicity


def rank_genes(
    data: Data,
    time: ArrayLike | None = None,
    *,
    samples: pd.DataFrame | None = None,
    period: float = DAY,
) -> pd.DataFrame:
    """Rank genes by rhythmicity and synchronicity, allowing for each series' own level.

    Parameters
    ----------
    data, samples
        As for ``rhythms``.
    time
        Each sample's time or phase, in hours; by default, the sheet's. NaN leaves a sample out.
    period
        The length of the cycle, in hours.

    Returns
    -------
    DataFrame
        Indexed by gene, best first. ``score`` is the mean of the gene's ranks by ``cosinor_p``,
        ``jtk_p`` and, with three series or more, ``synchronicity``. ``amplitude`` is in log2 and
        ``missing`` is a share of the samples. Genes that cannot be tested come last.

    References
    ----------
    Vlachou et al., TimeTeller, choose their panel by these three measures.

    Examples
    --------
    >>> ranked = genedial.rhythm.rank_genes(genedial.simulate(subjects=4).to_dataset())
    >>> "Dbp" in ranked.index[:20]
    True
    """
    data = as_dataset(data, samples=samples)
    time = data.time if time is None else np.asarray(time, float)
    if time.shape != (len(data),):
        raise InputError(f"There are {len(data):,} samples, but {time.size:,} times.")
    design = design_of(complete(replace(data, samples=data.samples.assign(time=time)))[0])
    wave = cosinor(design, period)
    if np.isnan(wave.p_value).all():
        raise InputError(
            "No gene can be tested for a rhythm, so none can be chosen. That takes four samples "
            "or more, at three times of the cycle or more."
        )
    p_values = {"cosinor_p": wave.p_value, "jtk_p": jtk(design, period)["p_value"]}
    synchrony = synchronicity(design, period)
    evidence = [part for part in (*p_values.values(), -synchrony) if not np.isnan(part).all()]
    score = np.mean([pd.Series(part).rank(na_option="bottom") for part in evidence], axis=0)
    columns = {
        "score": np.where(np.isnan(wave.p_value), np.nan, score),
        **p_values,
        "synchronicity": synchrony,
        "amplitude": np.hypot(*wave.coefficients.T),
        "missing": np.isnan(design.values).mean(axis=0),
    }
    table = pd.DataFrame(columns, index=data.genes.rename("gene"))
    return table.sort_values(["score", "amplitude"], ascending=[True, False], kind="stable")
