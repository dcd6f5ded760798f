"""The table of genes, and what is said of it."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from genedial.data import Dataset
from genedial.errors import listing
from genedial.rhythm.design.normalisation import FEWEST_READS
from genedial.rhythm.fit.regression import OK, UNEXPRESSED
from genedial.stats.fdr import q_values

CHANGES = ("gained", "lost", "changed", "same", "arrhythmic", "undecided")


def tabulate(
    data: Dataset, p_value: np.ndarray, status: np.ndarray, columns: Mapping[str, Any]
) -> pd.DataFrame:
    """The standard columns, which ``columns`` may fill or replace, and then the rest of those."""
    named = {"gene": data.genes} | ({} if data.symbols is None else {"symbol": data.symbols})
    standard = {"p_value": p_value, "q_value": None if "q_value" in columns else q_values(p_value)}
    standard |= dict.fromkeys(["peak", "amplitude", "mesor"]) | {"status": status}
    return pd.DataFrame({**named, **standard, **columns})


def weighted_q_values(p_value: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Benjamini and Hochberg's adjustment with a weight for each test (Genovese et al. 2006).

    It holds the false discovery rate if the weights of the null tests average 1 at most, and are
    independent of their p-values. A gene that fails its own test is never a discovery.
    """
    return np.maximum(np.minimum(q_values(p_value / weights), 1), p_value)


def hits(table: pd.DataFrame, fdr: float) -> pd.DataFrame:
    return table.iloc[_ranked(table, fdr)]


def change_counts(table: pd.DataFrame) -> pd.DataFrame:
    """How many genes are in each class of change, by condition."""
    groups = table.groupby("condition", sort=False)["change"]
    counts = {name: found.value_counts().reindex(CHANGES, fill_value=0) for name, found in groups}
    return pd.DataFrame(counts).T.rename_axis(index="condition", columns=None)


def strongest(table: pd.DataFrame, fdr: float) -> str:
    """A sentence that names the strongest genes that pass, to follow another."""
    names = (
        table["symbol" if "symbol" in table else "gene"].array[_ranked(table, fdr)[:100]].tolist()
    )
    return f" Strongest: {listing(list(dict.fromkeys(names))[:6])}." if len(names) else ""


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


def _ranked(table: pd.DataFrame, fdr: float) -> np.ndarray:
    """The positions of the rows that pass, strongest first."""
    rows = np.flatnonzero(table["q_value"].to_numpy() <= fdr)
    rows = rows[np.asarray(table["status"].array[rows] == OK)]
    p_value, amplitude = (table[name].to_numpy()[rows] for name in ("p_value", "amplitude"))
    return rows[np.lexsort([-amplitude, p_value])]
