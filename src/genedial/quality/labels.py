"""The groups that a sheet and a caller divide the samples into."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self, TypeAlias

import numpy as np
import pandas as pd

from genedial.data import Dataset
from genedial.data.columns import as_text
from genedial.errors import InputError

Groups: TypeAlias = str | Sequence[object] | np.ndarray | pd.Series | None

_KINDS = ("study", "tissue", "cell_type", "condition", "genotype")


@dataclass(frozen=True)
class Labels:
    """Each sample's group: a code, and its words (samples × columns, empty where blank)."""

    codes: np.ndarray
    words: np.ndarray

    @classmethod
    def of(cls, columns: Iterable[pd.Series], count: int) -> Self:
        """The groups that these columns make. One that divides them no further is not shown."""
        codes, shown = np.zeros(count, int), []
        for column in columns:
            own = pd.factorize(column)[0] + 1
            finer = np.unique(codes * (count + 1) + own, return_inverse=True)[1]
            if finer.max() > codes.max():
                codes = finer
                shown.append([word or "" for word in as_text(column)])
        return cls(codes, np.array(shown, object).reshape(len(shown), count).T)

    @property
    def complete(self) -> np.ndarray:
        """Which samples have no blank label."""
        return (self.words != "").all(axis=1)

    def same_as(self, other: Self) -> bool:
        """Whether both divide the samples alike."""
        return np.array_equal(pd.factorize(self.codes)[0], pd.factorize(other.codes)[0])

    def names(self) -> list[str]:
        return [" ".join(words).strip() for words in self.words]

    def contrast(self, row: int, other: int) -> tuple[str, str]:
        """The words in which two samples' labels differ."""
        differs = self.words[row] != self.words[other]
        return " ".join(self.words[row, differs]), " ".join(self.words[other, differs])


def group_labels(data: Dataset, groups: Groups) -> Labels:
    """The caller's groups, divided further by the sheet's tissue, condition and the like."""
    columns = [data.column(name) for name in _KINDS if data.sheet_has(name)]
    given = [] if groups is None else [groups] if isinstance(groups, str) else list(groups)
    if not isinstance(groups, str) and len(given) == len(data) > 1:
        columns.append(pd.Series(given))  # last, since the sheet's words say more than codes
    elif all(isinstance(name, str) for name in given):
        columns = [*(data.column(str(name)) for name in given), *columns]
    elif len(given) != len(data):
        raise InputError(f"`groups=` has {len(given):,} labels for {len(data):,} samples.")
    return Labels.of(columns, len(data))
