"""Which names measure each wanted gene, and how they came to match."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Self

import pandas as pd

from genedial.errors import listing


@dataclass(frozen=True)
class Match:
    """For each wanted gene, the positions among the available names that measure it.

    Attributes
    ----------
    how
        For each wanted gene: ``name``, ``Ensembl id``, ``Entrez id``, ``former symbol``,
        ``alias``, ``repaired date``, ``orthologue`` or ``shared probe``; empty if it is missing.
    found_as
        For each wanted gene, the first available name that measures it; empty if it is missing.
    ambiguous
        Names that could have supplied a missing gene, with the genes that each could mean.
    obstacle
        Why nothing could match, if that is so.
    """

    wanted: tuple[str, ...]
    columns: tuple[tuple[int, ...], ...]
    how: tuple[str, ...] = ()
    found_as: tuple[str, ...] = ()
    ambiguous: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    obstacle: str = ""

    @property
    def missing(self) -> list[str]:
        """The wanted genes that nothing measures."""
        return [gene for gene, found in zip(self.wanted, self.columns, strict=True) if not found]

    def first(self, count: int) -> Self:
        """The match of the first wanted genes alone."""
        parts = ("wanted", "columns", "how", "found_as")
        return replace(self, ambiguous={}, **{name: getattr(self, name)[:count] for name in parts})

    def completed_by_name(self, names: pd.Index) -> Self:
        """The same, with the missing genes sought letter for letter in the columns' other names."""
        columns, how, found_as = list(self.columns), list(self.how), list(self.found_as)
        # Probe numbers can equal Entrez ids, so numbers count only if nothing else matched.
        numbers = not any(self.columns)
        named = pd.Series(names).groupby(names).indices if names.isin(self.missing).any() else {}
        for at, gene in enumerate(self.wanted):
            if not columns[at] and gene in named and (numbers or not gene.isdigit()):
                columns[at], how[at], found_as[at] = tuple(named[gene].tolist()), "name", gene
        return replace(self, columns=tuple(columns), how=tuple(how), found_as=tuple(found_as))

    def to_frame(self) -> pd.DataFrame:
        """A row per wanted gene: ``gene found_as how rows``."""
        rows = [len(found) for found in self.columns]
        return pd.DataFrame(
            {"gene": self.wanted, "found_as": self.found_as, "how": self.how, "rows": rows}
        )

    def describe(self) -> str:
        """One sentence on how many genes matched, and how."""
        missing = self.missing
        count = f"Matched {len(self.wanted) - len(missing):,} of {len(self.wanted):,} genes"
        if self.obstacle:
            return f"{count}: {self.obstacle}."
        routes = Counter(filter(None, self.how))
        ways = ", ".join(f"{n:,} by {how}{self._examples(how)}" for how, n in routes.most_common())
        parts = [f"{count}: {ways}" if set(routes) - {"name"} else count]
        if averaged := sum(len(found) > 1 for found in self.columns):
            parts.append(f"{averaged:,} averaged over several rows")
        if missing:
            parts.append(f"missing: {listing(missing, 20)}")
        if self.ambiguous:
            unsettled = (f"{name} ({' or '.join(genes)})" for name, genes in self.ambiguous.items())
            parts.append(f"ambiguous, so not used: {listing(unsettled)}")
        return "; ".join(parts) + "."

    def _examples(self, route: str) -> str:
        if route in ("name", "Ensembl id", "Entrez id"):
            return ""
        genes = zip(self.wanted, self.found_as, self.how, strict=True)
        return f" ({listing((f'{a} as {b}' for a, b, how in genes if how == route), 3)})"
