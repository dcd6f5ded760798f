"""The table of genes, and what is said of it."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from genedial.data import Dataset
from genedial.errors import listing
from genedial.genes import symbols_of
from genedial.rhythm.design.normalisation import FEWEST_READS
from genedial.rhythm.fit.waves import OK, UNEXPRESSED
from genedial.stats.fdr import q_values

CHANGES = ("gained", "lost", "changed", "same", "arrhythmic", "undecided")
_POLLED_GENES = 200

Table: TypeAlias = dict[str, Any] | pd.DataFrame  # columns by name


def with_symbols(data: Dataset) -> Dataset:
    """Name the genes that came as identifiers, unless those are only a few strays."""
    if data.symbols is not None:
        return data
    polled = data.genes[:: 1 + len(data.genes) // _POLLED_GENES]
    if np.mean(symbols_of(polled, species=data.species) != polled) < 0.1:
        return data
    return replace(data, symbols=symbols_of(data.genes, species=data.species))


def tabulate(
    data: Dataset, p_value: np.ndarray, status: np.ndarray, columns: Mapping[str, Any]
) -> dict[str, Any]:
    """The standard columns, which ``columns`` may fill or replace, and then the rest of those."""
    named = {"gene": data.genes} | ({} if data.symbols is None else {"symbol": data.symbols})
    standard = {"p_value": p_value, "q_value": None if "q_value" in columns else q_values(p_value)}
    standard |= dict.fromkeys(["peak", "amplitude", "mesor"]) | {"status": status}
    return {**named, **standard, **columns}


def weighted_q_values(p_value: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Benjamini and Hochberg's adjustment with a weight for each test (Genovese et al. 2006).

    It holds the false discovery rate if the weights of the null tests average 1 at most, and are
    independent of their p-values. A gene that fails its own test is never a discovery.
    """
    return np.maximum(np.minimum(q_values(p_value / weights), 1), p_value)


def change_counts(table: pd.DataFrame) -> pd.DataFrame:
    """How many genes are in each class of change, by condition."""
    groups = table.groupby("condition", sort=False)["change"]
    counts = {name: found.value_counts().reindex(CHANGES, fill_value=0) for name, found in groups}
    return pd.DataFrame(counts).T.rename_axis(index="condition", columns=None)


def ranked(table: Table, fdr: float) -> np.ndarray:
    """The positions of the rows that pass, strongest first."""
    q_value, status, p_value, amplitude = (
        np.asarray(table[name]) for name in ("q_value", "status", "p_value", "amplitude")
    )
    rows = np.flatnonzero(q_value <= fdr)
    rows = rows[status[rows] == OK]
    return rows[np.lexsort([-amplitude[rows], p_value[rows]])]


def strongest(table: Table, fdr: float) -> str:
    """A sentence that names the strongest genes that pass, to follow another."""
    names = table["symbol" if "symbol" in table else "gene"][ranked(table, fdr)[:100]].tolist()
    return f" Strongest: {listing(list(dict.fromkeys(names))[:6])}." if names else ""


def untested(table: pd.DataFrame) -> list[str]:
    """A sentence on the rows that have no test, if there are any."""
    if not (blank := np.isnan(table["p_value"].to_numpy())).any():
        return []
    counts = Counter(table["status"].array[blank].tolist())
    why = {UNEXPRESSED: f"{UNEXPRESSED}: under {FEWEST_READS} reads in most samples"}
    reasons = ", ".join(
        f"{count:,} ({why.get(status, status)})" for status, count in counts.most_common()
    )
    return [f"Rows not tested: {reasons}."]
