"""Which genes an alignment uses, and how much each counts."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TypeAlias

import numpy as np
import pandas as pd

from genedial.align.courses.series import Series
from genedial.align.options import AlignSettings, Weights
from genedial.align.path.warping import check_weights
from genedial.errors import InputError, listing
from genedial.genes import match

Groups: TypeAlias = Mapping[str, Sequence[str]]
_NORMALISED = {"centre": Series.centred, "standardise": Series.standardised}


def choose_genes(courses: list[Series], options: AlignSettings) -> tuple[list[Series], np.ndarray]:
    """The series on the genes that all of them measure and the filters keep, and their weights."""
    notes: list[str] = []
    weight = _weights(options.weights, courses[0].genes, notes)
    counts = np.array([(~np.isnan(series.values)).sum(axis=0) for series in courses])
    measured = ([len(s) if options.complete else 2 for s in courses] <= counts.T).all(axis=1)
    kept = np.flatnonzero(measured & (weight > 0))
    if not len(kept):
        how = "at every time" if options.complete else "at two times or more"
        names = listing(series.name for series in courses)
        raise InputError(f"The series share no genes: none is measured {how} in each of {names}.")
    if not measured.all():
        notes.append(f"{(~measured).sum():,} genes were left out for their missing values.")
    if options.variance_filter:
        kept = kept[_varying([s.values[:, kept] for s in courses], options.variance_filter)]
        notes.append(f"The variance filter kept {len(kept):,} genes.")
    chosen = [series.with_genes(kept) for series in courses]
    if normalised := _NORMALISED.get(options.normalise):
        chosen = list(map(normalised, chosen))
    if any(np.isnan(series.values).any() for series in chosen):
        notes.append("Where values are missing, distances are scaled up from the other genes.")
    return [replace(series, notes=(*series.notes, *notes)) for series in chosen], weight[kept]


def positions(names: Sequence[str], genes: pd.Index) -> np.ndarray:
    """Where these genes are among a series' genes; those absent are passed over."""
    return np.unique([k for found in match(names, genes).columns for k in found]).astype(int)


def _weights(weights: Weights, genes: pd.Index, notes: list[str]) -> np.ndarray:
    """A weight per gene; one that is not listed has 1."""
    result = np.ones(len(genes))
    if weights is None:
        return result
    given = pd.to_numeric(pd.Series(weights), errors="coerce")
    if given.isna().any():
        raise InputError(f"The weight of {listing(given.index[given.isna()])} is not a number.")
    found = match([str(name) for name in given.index], genes)
    if len(found.missing) == len(given):
        raise InputError("No gene with a weight is in the data.")
    if found.missing:
        notes.append(f"These have a weight but are not in the data: {listing(found.missing)}.")
    for columns, weight in zip(found.columns, given, strict=True):
        result[list(columns)] = weight
    return check_weights(result, len(genes))


def _varying(blocks: list[np.ndarray], quantile: float) -> np.ndarray:
    """The paper's filter, whose ranks are cut to three decimals."""
    variances = pd.DataFrame([np.nanvar(block, axis=0) for block in (*blocks, np.vstack(blocks))])
    ranks = (variances.rank(axis=1).to_numpy() - 1) / max(variances.shape[1] - 1, 1)
    keep = (np.floor(ranks * 1000) / 1000 > quantile).all(axis=0)
    if not keep.any():
        raise InputError(f"No gene passes a variance filter of {quantile:g} in every series.")
    return keep
