"""The outcome of held-out validation."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from genedial import circular
from genedial.data import Dataset
from genedial.evaluate.metrics import Accuracy
from genedial.result import Result

WALL_CLOCK = "wall-clock"


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation(Result):
    """Each method's phases for samples that it never saw, and how good they are.

    Attributes
    ----------
    table
        For each method in turn, a row per sample of ``data``: ``method sample time phase lower
        upper error status``, and any that a method adds.
    truth
        What each sample's phase is judged against.
    designs
        The draws that each method was given, in words.
    comparisons
        Rank tests of error between methods, studies and conditions.
    spacings, panel_sizes
        The accuracy at each spacing of two draws, and at each size of dial's panel, if asked for.
    """

    figure = "accuracy:error_distributions"
    page = "evaluation:page"

    table: pd.DataFrame
    data: Dataset
    truth: np.ndarray
    period: float
    accuracies: dict[str, Accuracy]
    designs: dict[str, str]
    comparisons: pd.DataFrame
    spacings: pd.DataFrame
    panel_sizes: pd.DataFrame
    notes: tuple[str, ...]

    def of(self, method: str) -> pd.DataFrame:
        """One method's rows."""
        return self.table[self.table["method"] == method].reset_index(drop=True)

    def coverage(self, method: str) -> float:
        """The share of the method's 90% arcs that hold the truth; NaN if it gives none."""
        rows = self.of(method)
        given = rows["lower"].notna().to_numpy() & ~np.isnan(self.truth)
        held = circular.on_arc(self.truth, rows["lower"], rows["upper"], self.period)
        return float(np.asarray(held)[given].mean()) if given.any() else np.nan

    def scores(self) -> pd.DataFrame:
        """The headline metrics, a row per method."""
        columns = ["design", "median_error", "mean_error", "nauc", "within_2h", "coverage", "blank"]
        table = pd.DataFrame.from_dict(self.summary(), orient="index")[columns]
        return table.rename_axis("method").reset_index()

    def summary(self) -> dict[str, dict[str, Any]]:
        """The metrics, tests and sweeps, by method."""
        summary = {}
        for method, found in self.accuracies.items():
            about = {"coverage": self.coverage(method), "design": self.designs[method]}
            summary[method] = found.summary() | about
            for name in ("comparisons", "spacings", "panel_sizes"):
                table = getattr(self, name)
                rows = table[table["method"].isin([method, "all"])].drop(columns="method")
                summary[method][name] = rows.to_dict("records")
        return summary

    def describe(self) -> list[str]:
        """The result in words, a sentence per method."""
        return [
            f"{method} ({self.designs[method]}): median error {a.median_error:.2f} h, "
            f"mean {a.mean_error:.2f} h, {a.within_2h:.0%} within 2 h, nAUC {a.nauc:.3f}."
            for method, a in self.accuracies.items()
        ]
