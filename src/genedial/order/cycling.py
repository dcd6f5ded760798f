"""Which genes cycle on the inferred phases.

A gene that helped to place the samples would seem to cycle on those places. So the genes are
split into folds, and each fold is tested on phases inferred from the other folds.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from genedial import circular
from genedial.data import Dataset
from genedial.genes import same_gene
from genedial.parallel import Rng
from genedial.rhythm.analysis import rhythms
from genedial.stats.fdr import q_values

_FOLDS = 5


def timed(data: Dataset, hours: np.ndarray) -> Dataset:
    """The samples with these times in place of their own."""
    sheet = data.samples.assign(time=hours)
    return replace(data, samples=sheet, defaulted=data.defaulted - {"time"}, in_hours=True)


def cycling_genes(
    data: Dataset,
    phase: np.ndarray,
    phase_without: Callable[[np.ndarray], np.ndarray],
    panel: list[list[int]],
    *,
    period: float,
    covariates: list[str],
    hidden: np.ndarray,
    rng: Rng,
    jobs: int,
) -> pd.DataFrame:
    """The table of ``rhythms``, with the larger p-value of those with and without ``hidden``.

    ``phase_without`` takes a mask of the columns to leave out.
    """
    gene = same_gene(data.names, species=data.species)[0]
    fold = np.arange(gene.max() + 1) % _FOLDS
    for place, columns in enumerate(panel):  # so that no fold takes most of the clock with it
        fold[gene[columns]] = place % _FOLDS
    needed = dict.fromkeys(["time", "subject", "series", "study", *covariates])
    factors = {f"hidden factor {place + 1}": factor for place, factor in enumerate(hidden.T)}
    data = replace(data, samples=data.samples[list(needed)].assign(**factors))
    test, parts = partial(rhythms, period=period, keep_suspects=True, rng=rng, jobs=jobs), []
    for left_out in (fold[gene] == number for number in np.unique(fold)):
        found = phase_without(left_out)
        found += circular.mean(phase - found, 1.0)
        cohort = timed(data, circular.wrap(found, 1.0) * period)
        table = test(cohort, covariates=covariates).table.reset_index(drop=True)
        if factors:  # both must agree, since a factor that is found amiss makes rhythms too
            other = test(cohort, covariates=[*covariates, *factors]).table
            table["p_value"] = np.maximum(table["p_value"], other["p_value"].to_numpy())
        parts.append(table[left_out])
    table = pd.concat(parts).sort_index()
    return table.assign(q_value=q_values(table["p_value"].to_numpy()))


def untested(data: Dataset, why: str) -> pd.DataFrame:
    """The table of ``rhythms``, with nothing in it but why."""
    blank = dict.fromkeys(["p_value", "q_value", "peak", "amplitude", "mesor"], np.nan)
    return pd.DataFrame({"gene": data.genes, **blank, "status": why})
