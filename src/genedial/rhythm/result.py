"""What an analysis of rhythms returns."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from genedial import circular
from genedial.data import Dataset
from genedial.errors import InputError, listing
from genedial.genes import match
from genedial.result import Result
from genedial.rhythm.design import Design
from genedial.rhythm.regression import OK
from genedial.stats.fdr import q_values
from genedial.stats.groups import means_by

CHANGES = ("gained", "lost", "changed", "same", "undecided")


@dataclass(frozen=True, eq=False)
class GroupCurves:
    """One group's samples, and by gene the period, level and coefficients of its fitted wave."""

    design: Design
    period: np.ndarray
    level: np.ndarray
    coefficients: np.ndarray

    def curve(self, gene: int, time: np.ndarray) -> np.ndarray:
        """The wave of the gene at this position."""
        terms = circular.harmonics(time, self.coefficients.shape[1] // 2, self.period[gene])
        return self.level[gene] + terms @ self.coefficients[gene]

    def points(self, gene: int) -> np.ndarray:
        """The gene's values, with every series moved to the level of the wave."""
        values, series = self.design.values[:, gene], self.design.series
        offsets = means_by(values - self.curve(gene, self.design.time), series)
        return values - np.nan_to_num(offsets)[series]


@dataclass(frozen=True, eq=False, repr=False)
class Rhythms(Result):
    """The result of ``rhythms``.

    Attributes
    ----------
    table
        A row per gene in the input's order, repeated for each condition that is compared with the
        reference, or each series that is scanned.
    period
        The period tested; in a scan of one series, the one found. Otherwise NaN.
    answer, notes
        Sentences: the result in plain words, and what limits it for this input.
    courses
        The fitted waves by condition (the reference first) or series, for plots.
    reference
        In a comparison, the condition that the others are set against.
    periods
        In a scan, a row per series: its ``period`` or the ``status`` that says why there is none,
        how many ``genes`` cycle near it, and the quartiles of their own periods.
    spectra
        In a scan, by series: the share of variance that a wave of each period explains.
    """

    figure: ClassVar[str] = "rhythms:overview"
    page: ClassVar[str] = "rhythms:page"

    table: pd.DataFrame
    method: str
    period: float
    time_unit: str
    fdr: float
    answer: tuple[str, ...]
    notes: tuple[str, ...]
    courses: Mapping[str, GroupCurves]
    reference: str | None = None
    periods: pd.DataFrame | None = None
    spectra: Mapping[str, pd.Series] = field(default_factory=dict)

    def describe(self) -> list[str]:
        return list(self.answer)

    @property
    def data(self) -> Dataset:
        """The samples of the first course, which have the genes and scale of them all."""
        return next(iter(self.courses.values())).design.data

    @property
    def genes(self) -> pd.Index:
        return self.data.genes

    def hits(self) -> pd.DataFrame:
        """The rows that pass the false discovery rate, strongest first."""
        return hits(self.table, self.fdr)

    def position(self, gene: str) -> int:
        """Where a gene is in ``genes``; of several rows that measure it, the strongest."""
        found = np.flatnonzero(self.genes == gene).tolist()
        found = found or list(match([gene], self.data.names).columns[0])
        if not found:
            raise InputError(f"There is no gene {gene!r}; the genes are {listing(self.genes)}.")
        p_value = self.table["p_value"].fillna(2).to_numpy().reshape(-1, len(self.genes))
        return int(found[p_value[:, found].min(axis=0).argmin()])

    def summary(self) -> dict[str, Any]:
        """The settings, the counts of genes and, in a scan, each series' period."""
        facts: dict[str, Any] = {
            "method": self.method,
            "period": self.period,
            "time_unit": self.time_unit,
            "fdr": self.fdr,
            "samples": sum(len(course.design.time) for course in self.courses.values()),
            "genes": len(self.genes),
            "tested": int(self.table["p_value"].notna().sum()),
            "rhythmic" if self.reference is None else "different": len(self.hits()),
        }
        if self.reference is not None:
            counts = change_counts(self.table)
            facts |= {"reference": self.reference, "changes": counts.to_dict("index")}
        if self.periods is not None:
            facts["series"] = self.periods.to_dict("records")
        return facts


def tabulate(
    data: Dataset, p_value: np.ndarray, status: np.ndarray, columns: Mapping[str, Any]
) -> pd.DataFrame:
    """The standard columns, then the rest of ``columns``, then any symbols that probes have."""
    standard = {"gene": data.genes, "p_value": p_value, "q_value": q_values(p_value)}
    standard |= dict.fromkeys(["peak", "amplitude", "mesor"]) | {"status": status}
    named = {} if data.symbols is None else {"symbol": data.symbols}
    return pd.DataFrame({**standard, **columns, **named})


def hits(table: pd.DataFrame, fdr: float) -> pd.DataFrame:
    found = table[(table["q_value"] <= fdr) & (table["status"] == OK)]
    return found.sort_values(["p_value", "amplitude"], ascending=[True, False], kind="stable")


def change_counts(table: pd.DataFrame) -> pd.DataFrame:
    """How many genes are in each class of change, by condition."""
    groups = table.groupby("condition", sort=False)["change"]
    counts = {name: [int((found == kind).sum()) for kind in CHANGES] for name, found in groups}
    return pd.DataFrame.from_dict(counts, "index", columns=CHANGES).rename_axis("condition")
