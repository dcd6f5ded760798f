"""The table of genes, and what is said of it."""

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
    found = table[(table["q_value"] <= fdr) & (table["status"] == OK)]
    return found.sort_values(["p_value", "amplitude"], ascending=[True, False], kind="stable")


def change_counts(table: pd.DataFrame) -> pd.DataFrame:
    """How many genes are in each class of change, by condition."""
    groups = table.groupby("condition", sort=False)["change"]
    counts = {name: found.value_counts().reindex(CHANGES, fill_value=0) for name, found in groups}
    return pd.DataFrame(counts).T.rename_axis(index="condition", columns=None)


def strongest(found: pd.DataFrame) -> str:
    """A sentence that names the first genes, to follow another."""
    names = found.get("symbol", found["gene"]).head(100).unique()[:6]
    return f" Strongest: {listing(names)}." if len(names) else ""


def untested(status: pd.Series) -> list[str]:
    """A sentence on the statuses of the rows that have no test, if there are any."""
    counts = status.value_counts()
    why = {UNEXPRESSED: f"{UNEXPRESSED}: under {FEWEST_READS} reads in most samples"}
    reasons = ", ".join(
        f"{count:,} ({why.get(status, status)})" for status, count in counts.items()
    )
    return [f"Rows not tested: {reasons}."] if reasons else []
