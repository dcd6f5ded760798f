"""What a screen found."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from genedial.data import Dataset
from genedial.errors import listing
from genedial.result import Result

Findings: TypeAlias = dict[int, tuple[str, str]]  # a status and its reason, by sample position

STATUSES = ("failed", "shallow", "outlier", "wrong group", "wrong time")
_MOST_EXPLAINED = 6


@dataclass(frozen=True, eq=False, repr=False)
class Quality(Result):
    """The quality of each sample of ``data``.

    Attributes
    ----------
    table
        A row per sample. ``status`` is ``ok``, ``failed``, ``shallow``, ``outlier``, ``wrong
        group`` or ``wrong time``, and ``reason`` says why. ``reads`` and ``detected`` are its
        depth and its genes; ``isolation`` is its distance from its neighbours over the usual one;
        ``read_time`` is the time that its rhythmic genes show. What was not measured is blank.
    keep_suspects
        Whether the samples that are named keep their weight.
    """

    figure = "quality:overview"
    page = "quality:page"

    table: pd.DataFrame
    data: Dataset
    period: float | None = None
    keep_suspects: bool = False

    @cached_property
    def suspect(self) -> np.ndarray:
        """Which samples are named, whether or not they are kept."""
        return (self.table["status"] != "ok").to_numpy(bool)

    @property
    def weights(self) -> np.ndarray:
        """1 for a sample to use, and 0 for one to leave out."""
        return np.ones(len(self.table)) if self.keep_suspects else 1.0 - self.suspect

    @property
    def notes(self) -> tuple[str, ...]:  # type: ignore[override]
        """The samples named and what becomes of them. The Dataset's own notes are not repeated."""
        if not self.suspect.any():
            return ()
        named = self._named()
        if self.keep_suspects:
            fate = "kept, as asked"
        else:
            fate = f"left out (`keep_suspects=True` keeps {'it' if len(named) == 1 else 'them'})"
        return (f"{self._count()} suspect, and {fate}.", *named)

    def describe(self) -> list[str]:
        if not self.suspect.any():
            return [f"No sample of the {len(self.table):,} is suspect."]
        return [f"{self._count()} suspect.", *self._named()]

    def summary(self) -> dict[str, Any]:
        names, status = self.table["sample"], self.table["status"]
        by_status = {kind.replace(" ", "_"): names[status == kind].tolist() for kind in STATUSES}
        return {"samples": len(names), "suspects": int(self.suspect.sum()), **by_status}

    def _count(self) -> str:
        count = self.suspect.sum()
        return f"{count:,} of {len(self.table):,} samples {'is' if count == 1 else 'are'}"

    def _named(self) -> list[str]:
        rows = self.table[self.suspect]
        if len(rows) <= _MOST_EXPLAINED:
            return [f"{row.sample} {row.reason}." for row in rows.itertuples()]
        names = {kind: rows.loc[rows["status"] == kind, "sample"] for kind in STATUSES}
        return [f"{k.capitalize()}: {listing(some, 20)}." for k, some in names.items() if len(some)]
