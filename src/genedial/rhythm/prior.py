"""Another study's rhythms, as weights on the tests of this one."""

from pathlib import Path
from typing import TypeAlias

import numpy as np
import pandas as pd
from scipy import special

from genedial import circular
from genedial.errors import InputError
from genedial.io import read_table
from genedial.result import Result
from genedial.rhythm.fit.curves import GroupCurves
from genedial.rhythm.fit.inference import bilinear
from genedial.rhythm.sets import rows_of

Prior: TypeAlias = str | Path | pd.DataFrame | Result

_MOST_EVIDENCE = 4  # −log10 p
_CONCENTRATION = 2  # of the peaks of two studies about each other: an SD of about 3 h in 24
_SURPRISE = 0.2  # the share of a gene's weight that is kept for any other peak


def read_prior(prior: Prior) -> pd.DataFrame:
    """Each gene's strongest row: its ``gene``, ``p_value`` and ``peak``."""
    prior = read_table(prior) if isinstance(prior, str | Path) else prior
    table = prior.table if isinstance(prior, Result) else prior
    if not {"gene", "p_value", "peak"} <= set(table) or "change" in table:
        raise InputError(
            "`prior=` takes the table that `rhythms` gave for another study, without `compare=`. "
            "It has the columns gene, p_value and peak."
        )
    found = table[["p_value", "peak"]].apply(pd.to_numeric, errors="coerce")
    found["gene"] = table.get("symbol", table["gene"])
    found = found.dropna().sort_values("p_value", kind="stable").drop_duplicates("gene")
    if found.empty or not found["p_value"].between(0, 1).all():
        raise InputError("The p-values of `prior=` must be numbers from 0 to 1.")
    return found


def prior_weights(prior: pd.DataFrame, wave: GroupCurves) -> tuple[np.ndarray, str]:
    """More weight for a gene that cycled before, and peaks at the same time; and a note.

    The weights average 1 if no gene cycles here, whatever the prior says, since the peak of noise
    is uniform and independent of its p-value. So a wrong prior costs power and nothing else.
    """
    found = rows_of(prior["gene"].astype(str).tolist(), wave.design.data)
    source = np.full(len(wave.level), -1)
    for row, columns in reversed(list(enumerate(found.columns))):
        source[list(columns)] = row
    tested = ~np.isnan(wave.p_value)
    if not (known := tested & (source >= 0)).any():
        raise InputError(f"`prior=` has none of the genes that were tested. {found.describe()}")
    p_value, peak = prior[["p_value", "peak"]].to_numpy(float)[source].T
    evidence = -np.log10(np.maximum(p_value, 10.0**-_MOST_EVIDENCE))
    weights = np.where(known, 0.25 + evidence, np.median(0.25 + evidence[known]))

    precision = np.linalg.inv(
        np.where(tested[:, None, None], wave.full_rank_covariance[:, :2, :2], np.eye(2))
    )
    own, expected = wave.coefficients[:, :2], circular.to_unit(peak / wave.period, 1)
    lengths = bilinear(own, precision, own) * bilinear(expected, precision, expected)
    cosine = bilinear(own, precision, expected) / np.sqrt(lengths + 1e-300)
    concentration = np.where(known, _CONCENTRATION * np.minimum(evidence / 2, 1), 0)
    agreement = np.exp(concentration * cosine) / special.i0(concentration)
    note = (
        f"The q-values favour genes that cycle, with a like peak, in the prior study, which has "
        f"{known.sum():,} of those tested. That is valid only if it shares no sample with this one."
    )
    return weights / weights[tested].mean() * (_SURPRISE + (1 - _SURPRISE) * agreement), note
