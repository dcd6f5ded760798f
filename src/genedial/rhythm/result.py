"""What an analysis of rhythms returns."""

from collections.abc import Mapping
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
from genedial.rhythm.curves import GroupCurves
from genedial.rhythm.fit.cosinor import describe
from genedial.rhythm.table import change_counts, hits
from genedial.stats.fdr import q_values


@dataclass(frozen=True, eq=False, repr=False)
class Rhythms(Result):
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
    method: str
    period: float
    time_unit: str
    fdr: float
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
    def reference(self) -> str | None:
        """In a comparison, what the first condition is set against."""
        return self.contrasts[0].reference if self.contrasts else None

    def describe(self) -> list[str]:
        return list(self.answer)

    def hits(self) -> pd.DataFrame:
        """The rows that pass the false discovery rate, strongest first."""
        return hits(self.table, self.fdr)

    def position(self, gene: str) -> int:
        """Where a gene is in ``genes``; of several rows that measure it, the strongest."""
        found = np.flatnonzero(self.genes == gene).tolist()
        found = found or list(match([gene], self.names).columns[0])
        if not found:
            raise InputError(f"There is no gene {gene!r}; the genes are {listing(self.genes)}.")
        p_value = self.table["p_value"].fillna(2).to_numpy().reshape(-1, len(self.genes))
        return int(found[p_value[:, found].min(axis=0).argmin()])

    def wide(self) -> pd.DataFrame:
        """A row per gene, with the ``q_value``, ``peak`` and ``amplitude`` of each group's rhythm.

        ``cycles_in`` counts the groups in which it cycles. With two to six groups, ``shared``
        says which have the same rhythm, as in ``A = B; C``, and ``shared_weight`` how clearly
        that grouping beats the others, from 0 to 1.
        """
        waves = {name: course.fit for name, course in self.courses.items() if course.fit}
        if len(waves) < 2:
            raise InputError("A table of genes × groups needs `by=` or `compare=`, and one period.")
        columns, q = {}, {}
        for name, wave in waves.items():
            own = self.parts[name].table if name in self.parts else describe(wave, self.period)
            q[name] = np.asarray(own["q_value"] if name in self.parts else q_values(wave.p_value))
            columns[f"q_value_{name}"] = q[name]
            columns |= {f"{key}_{name}": own[key] for key in ("peak", "amplitude")}
        table = self.table.head(len(self.genes)).filter(["gene", "symbol"])
        table["cycles_in"] = np.sum([values <= self.fdr for values in q.values()], axis=0)
        if len(waves) <= sharing.MOST_GROUPS:
            table["shared"], table["shared_weight"] = sharing.sharing(waves, self._samples)
        return table.join(pd.DataFrame(columns))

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
