"""Columns of the sheet that split the samples, and that the analysis was not told of."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from genedial.data import Dataset
from genedial.errors import InputError, listing
from genedial.rhythm.design.samples import codes_of, series_of, varies_within
from genedial.stats.groups import centred_by

_MOST_GROUPS, _POLLED_GENES, _FEWEST_GENES = 100, 500, 20
_MOST_EXPLAINED, _MOST_NUMBERED = 0.5, 6
_UNSAID = re.compile(r"subject|rep(licate)?s?|day|cycle|date", re.IGNORECASE)


def pooled(data: Dataset, named: Sequence[str], groups: Sequence[str]) -> list[str]:
    """Name the columns whose groups share one fit, and refuse one that would swamp the rhythms.

    A column counts if its groups span several times. ``named`` are the columns that the
    analysis allows for, and ``groups`` those of them that it fits apart.
    """
    sheet, found = data.samples, []
    apart, series = codes_of(data, *groups), series_of(data, groups)[0]
    known = {"time", "series", *named, *data.defaulted}
    for name in (name for name in sheet if name not in known):
        codes, kinds = pd.factorize(sheet[name].to_numpy(object))
        if not 1 < len(kinds) <= min(_MOST_GROUPS, len(data) / 3) or _measured(kinds):
            continue
        codes[codes < 0] = len(kinds)
        splits = varies_within(apart, codes).any()
        splits &= not any(np.array_equal(codes_of(data, one), codes) for one in named)  # a copy
        if not (splits and varies_within(codes, data.time).mean() > 0.9):
            continue
        what = f"{name} ({listing(kinds, 4)})"
        if (share := _explained(data, series, codes, named)) > _MOST_EXPLAINED:
            raise InputError(
                f"The samples differ by {what}, which explains {share:.0%} of a typical gene's "
                f"variance. Give `by={name!r}` for an answer in each, `compare={name!r}` to test "
                f"their difference, or `covariates={name!r}` to adjust for it."
            )
        if not _UNSAID.fullmatch(str(name)):
            found.append(what)
    if not found:
        return []
    return [
        f"One fit is shared across {listing(found)}. `by=COLUMN` gives an answer for each group, "
        "and `compare=COLUMN` tests their difference."
    ]


def _measured(kinds: np.ndarray) -> bool:
    """Whether a column holds measurements, such as ages, and not labels."""
    numbers = pd.to_numeric(kinds, errors="coerce").astype(float)
    return bool(np.isfinite(numbers).all() and len(kinds) > _MOST_NUMBERED)


def _explained(data: Dataset, series: np.ndarray, codes: np.ndarray, named: Sequence[str]) -> float:
    """The median share of the variance about the series' levels that these groups take away."""
    if not varies_within(series, codes).any():
        return 0  # each group has levels of its own already
    values = data.values[:, :: 1 + len(data.genes) // _POLLED_GENES]
    values = values[:, np.fmax.reduce(values) > np.fmin.reduce(values)]
    # A batch that is adjusted for may be the same split under another name.
    labels = [name for name in named if not _measured(data.samples[name].dropna().unique())]
    known = codes_of(data, *labels) * (series.max() + 1) + series
    variances = []
    for key in (known, known * (codes.max() + 1) + codes):
        group = pd.factorize(key)[0]
        if values.shape[1] < _FEWEST_GENES or group.max() + 1 > len(group) / 2:
            return 0
        squares = np.nansum(centred_by(values, group) ** 2, axis=0)
        variances.append(squares / (len(group) - group.max() - 1) + 1e-12)
    return float(1 - np.median(variances[1] / variances[0]))
