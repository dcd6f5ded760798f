"""What the sheet and the caller say of each sample, as integer codes."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self, TypeAlias

import numpy as np
import pandas as pd

from genedial.data import Dataset
from genedial.data.columns import as_text
from genedial.errors import InputError
from genedial.stats.groups import combined

Groups: TypeAlias = str | Sequence[object] | np.ndarray | pd.Series | None

_KINDS = ("study", "tissue", "cell_type", "condition", "genotype")


@dataclass(frozen=True)
class Labels:
    """Each sample's group, the columns that tell the groups apart, and the sheet behind them."""

    codes: np.ndarray
    columns: list[pd.Series]
    data: Dataset

    @classmethod
    def of(cls, data: Dataset, columns: Iterable[pd.Series]) -> Self:
        """The groups that these columns make. One that divides them no further is not shown."""
        codes, shown = np.zeros(len(data), int), []
        for column in columns:
            if (finer := combined(codes, _codes(column))).max() > codes.max():
                codes = finer
                shown.append(column)
        return cls(codes, shown, data)

    @cached_property
    def sheet(self) -> dict[str, np.ndarray]:
        """Every column of the sheet as codes, with -1 for a blank."""
        return {str(name): _codes(cells) for name, cells in self.data.samples.items()}

    @cached_property
    def words(self) -> np.ndarray:
        """Samples × columns, empty where blank."""
        words = [[word or "" for word in as_text(column)] for column in self.columns]
        return np.array(words, object).reshape(len(words), len(self.codes)).T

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
    return Labels.of(data, columns)


def sizes(codes: np.ndarray) -> np.ndarray:
    """How many samples have each sample's code."""
    return np.bincount(codes - codes.min())[codes - codes.min()]


def _codes(cells: pd.Series) -> np.ndarray:
    return pd.factorize(np.asarray(cells.array))[0]
