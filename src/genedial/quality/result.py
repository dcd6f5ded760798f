"""What a screen found."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from genedial.data import Dataset
from genedial.errors import listing
from genedial.quality.labels import Labels
from genedial.quality.libraries import Findings, genes_detected
from genedial.result import Result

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

    data: Dataset
    found: Findings
    keep_suspects: bool = False
    period: float | None = None
    labels: Labels | None = None
    isolation: np.ndarray | None = None
    read_time: np.ndarray | None = None

    @cached_property
    def table(self) -> pd.DataFrame:  # type: ignore[override]
        whole = self.data.whole
        reads = np.nan if whole.counts is None else whole.library_sizes
        columns = {"status": self.status, "reads": reads, "detected": genes_detected(whole)}
        if self.labels:
            group = [" ".join(words).strip() for words in self.labels.words]
            columns |= {"isolation": self.isolation, "group": group}
            columns |= {"time": whole.time, "read_time": self.read_time}
        reason = [self.found.get(row, ("", ""))[1] for row in range(len(whole))]
        return pd.DataFrame({"sample": whole.samples.index, **columns, "reason": reason})

    @cached_property
    def status(self) -> np.ndarray:
        """The table's ``status``, which is quicker to get than the table."""
        status = np.full(len(self.data), "ok", object)
        status[list(self.found)] = [kind for kind, _ in self.found.values()]
        return status

    @property
    def suspect(self) -> np.ndarray:
        """Which samples are named, whether or not they are kept."""
        return np.bincount(np.fromiter(self.found, int), minlength=len(self.data)) > 0

    @property
    def weights(self) -> np.ndarray:
        """1 for a sample to use, and 0 for one to leave out."""
        return np.ones(len(self.data)) if self.keep_suspects else 1.0 - self.suspect

    @property
    def notes(self) -> tuple[str, ...]:  # type: ignore[override]
        """The samples named and what becomes of them. The Dataset's own notes are not repeated."""
        if not self.found:
            return ()
        them = "it" if len(self.found) == 1 else "them"
        left_out = f"left out (`keep_suspects=True` keeps {them})"
        count, *named = self.describe()
        return (
            f"{count[:-1]}, and {'kept, as asked' if self.keep_suspects else left_out}.",
            *named,
        )

    def describe(self) -> list[str]:
        names, count = self.data.samples.index, len(self.found)
        if not count:
            return [f"No sample of the {len(names):,} is suspect."]
        if count <= _MOST_EXPLAINED:
            named = [f"{names[row]} {self.found[row][1]}." for row in sorted(self.found)]
        else:
            kinds = [kind for kind in STATUSES if kind in self.status]
            named = [f"{k.capitalize()}: {listing(names[self.status == k], 20)}." for k in kinds]
        verb = "is" if count == 1 else "are"
        return [f"{count:,} of {len(names):,} samples {verb} suspect.", *named]

    def summary(self) -> dict[str, Any]:
        names = self.data.samples.index
        named = {kind.replace(" ", "_"): names[self.status == kind].tolist() for kind in STATUSES}
        return {"samples": len(names), "suspects": len(self.found), **named}
