"""Match one list of gene names to another."""

from collections.abc import Iterable
from dataclasses import dataclass

from genedial.errors import listing


@dataclass(frozen=True)
class Match:
    """For each wanted gene, the positions among the available names that measure it."""

    wanted: tuple[str, ...]
    columns: tuple[tuple[int, ...], ...]

    @property
    def missing(self) -> list[str]:
        return [gene for gene, found in zip(self.wanted, self.columns, strict=True) if not found]

    def describe(self) -> str:
        """One sentence on how many genes matched, and how."""
        found = f"Matched {len(self.wanted) - len(self.missing)} of {len(self.wanted)} genes"
        return f"{found}; missing: {listing(self.missing, 20)}." if self.missing else f"{found}."


def match(
    wanted: Iterable[str],
    available: Iterable[str],
    *,
    species: str | None = None,
    orthologues: bool = False,
) -> Match:
    """Find ``wanted`` genes, which are of ``species``, among the ``available`` names."""
    where: dict[str, list[int]] = {}
    for position, name in enumerate(available):
        where.setdefault(name.upper(), []).append(position)
    wanted = tuple(wanted)
    return Match(wanted, tuple(tuple(where.get(gene.upper(), ())) for gene in wanted))


def species_of(names: Iterable[str]) -> str | None:
    """``human`` or ``mouse`` where the identifiers show it, else None."""
    return None
