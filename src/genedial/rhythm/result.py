"""What an analysis of rhythms returns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from genedial.data import Dataset
from genedial.errors import InputError, listing
from genedial.genes import match
from genedial.result import Result
from genedial.rhythm.compare import sharing
from genedial.rhythm.compare.contrasts import Contrast
from genedial.rhythm.fit.curves import GroupCurves
from genedial.rhythm.settings import Settings
from genedial.rhythm.table import change_counts, ranked


@dataclass(frozen=True, eq=False, repr=False)
class Rhythms(Settings, Result):
    """The result of ``rhythms``.

    Attributes
    ----------
    table
        A row per gene in the input's order, repeated for each group of ``by``, each condition
        that is compared, and each series that is scanned.
    period
        The period tested; in a scan of one series, the one found. Otherwise NaN.
    courses
        By group, the normalised values and fitted waves of all genes.
    contrasts, overall
        In a comparison, what is set against what, and for each the ``shift`` and
        ``amplitude_ratio`` of all the genes that cycle, with intervals.
    enrichment
        With ``sets``, a row per gene set.
    by, parts
        The table's column of the groups that were analysed apart, and each one's own result.
    periods
        In a scan, a row per series: its ``period`` or the ``status`` that says why there is none,
        how many ``genes`` cycle near it, and the quartiles of their own periods.
    spectra
        In a scan, by series: the share of variance that a wave of each period explains.
    """

    figure: ClassVar[str] = "rhythms:overview"
    page: ClassVar[str] = "rhythms:page"

    table: pd.DataFrame
    answer: tuple[str, ...]
    notes: tuple[str, ...]
    courses: Mapping[str, GroupCurves]
    contrasts: tuple[Contrast, ...] = ()
    overall: pd.DataFrame | None = None
    enrichment: pd.DataFrame | None = None
    by: str | None = None
    parts: Mapping[str, "Rhythms"] = field(default_factory=dict)
    periods: pd.DataFrame | None = None
    spectra: Mapping[str, pd.Series] = field(default_factory=dict)

    @property
    def data(self) -> Dataset:
        """The samples of the first course, which have the genes and scale of them all."""
        return next(iter(self.courses.values())).design.data

    @property
    def genes(self) -> pd.Index:
        return self.data.genes

    @property
    def names(self) -> pd.Index:
        """Each gene's symbol, or else its own name."""
        return self.data.names

    @property
    def waves(self) -> Mapping[str, GroupCurves]:
        """The courses that have one period and errors; none in a scan."""
        return self.courses if self.periods is None else {}

    @property
    def reference(self) -> str | None:
        """In a comparison, what the first condition is set against."""
        return self.contrasts[0].reference if self.contrasts else None

    def describe(self) -> list[str]:
        return list(self.answer)

    def hits(self) -> pd.DataFrame:
        """The rows that pass the false discovery rate, strongest first."""
        return self.table.iloc[ranked(self.table, self.fdr)]

    def position(self, gene: str) -> int:
        """Where a gene is in ``genes``; of several rows that measure it, the strongest."""
        return int(self.positions([gene])[0])

    def positions(self, genes: Sequence[str]) -> np.ndarray:
        """``position`` for each of ``genes``, named as in the input or by symbol."""
        found = match(genes, self.names).columns
        p_value = self.table["p_value"].fillna(2).to_numpy().reshape(-1, len(self.genes)).min(0)
        rows = [
            self.genes.get_indexer_for([gene]) if gene in self.genes else np.array(matched)
            for gene, matched in zip(genes, found, strict=True)
        ]
        if missing := [gene for gene, some in zip(genes, rows, strict=True) if not len(some)]:
            names = listing(map(repr, missing))
            raise InputError(f"There is no gene {names}; the genes are {listing(self.genes)}.")
        return np.array([some[p_value[some].argmin()] for some in rows])

    def own_rhythms(self) -> dict[str, pd.DataFrame]:
        """By group, the ``q_value``, ``peak`` and ``amplitude`` of each gene's rhythm in it."""
        columns = ["q_value", "peak", "amplitude"]
        if not self.contrasts:
            return {name: part.table[columns] for name, part in (self.parts or {"": self}).items()}
        return {
            name: pd.DataFrame(fit.columns(self.period) | {"q_value": fit.q_value})[columns]
            for name, fit in self.waves.items()
        }

    def wide(self) -> pd.DataFrame:
        """A row per gene, with the ``q_value``, ``peak`` and ``amplitude`` of each group's rhythm.

        ``cycles_in`` counts the groups in which it cycles. With two to six groups, ``shared``
        says which have the same rhythm, as in ``A = B; C``, and ``shared_weight`` how clearly
        that grouping beats the others, from 0 to 1.
        """
        if len(self.waves) < 2:
            raise InputError("A table of genes × groups needs `by=` or `compare=`, and one period.")
        own, table = self.own_rhythms(), self.table.head(len(self.genes)).filter(["gene", "symbol"])
        table["cycles_in"] = np.sum([rows["q_value"] <= self.fdr for rows in own.values()], axis=0)
        if len(own) <= sharing.MOST_GROUPS:
            table["shared"], table["shared_weight"] = sharing.sharing(self.waves, self._samples)
        return pd.concat(
            [table, *(rows.add_suffix(f"_{name}") for name, rows in own.items())], axis=1
        )

    def summary(self) -> dict[str, Any]:
        """The settings, the counts of genes, the overall changes and, in a scan, the periods."""
        facts: dict[str, Any] = {
            "method": self.method,
            "period": self.period,
            "time_unit": self.time_unit,
            "fdr": self.fdr,
            "samples": self._samples,
            "genes": len(self.genes),
            "tested": int(self.table["p_value"].notna().sum()),
            "rhythmic" if self.reference is None else "different": len(self.hits()),
        }
        if self.parts:
            return facts | {"by": {name: part.summary() for name, part in self.parts.items()}}
        if self.overall is not None:
            facts["reference"] = self.reference
            facts["changes"] = change_counts(self.table).to_dict("index")
            facts["overall"] = self.overall.set_index("condition").to_dict("index")
        if self.periods is not None:
            facts["series"] = self.periods.to_dict("records")
        return facts

    @property
    def _samples(self) -> int:
        return sum(len(course.time) for course in self.courses.values())
