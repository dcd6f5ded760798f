"""Counts that came sparse, as single cells do, and stay so."""

from dataclasses import dataclass, field, fields, replace
from typing import Any, Self

import numpy as np

from genedial.data.dataset import Dataset
from genedial.data.matrix import dense, taken
from genedial.data.scale import log_counts


@dataclass(frozen=True, eq=False, repr=False)
class SparseDataset(Dataset):
    """A Dataset whose ``counts`` are a CSR matrix. ``values`` is made only if it is asked for."""

    values: np.ndarray = field(init=False)
    sparse = True

    def __post_init__(self) -> None:
        pass

    def __getattr__(self, name: str) -> np.ndarray:
        if name != "values":
            raise AttributeError(name)
        vars(self)["values"] = self._columns(slice(None))
        self.values.flags.writeable = False
        return self.values

    def with_values(self, values: np.ndarray) -> Dataset:
        rest = {part.name: getattr(self, part.name) for part in fields(self) if part.init}
        return Dataset(values, **rest).with_values(values)

    def _columns(self, columns: Any) -> np.ndarray:
        values = dense(self.counts[:, columns])
        log_counts(values, self.library_sizes)
        return values

    def _cut(self, kept: np.ndarray, axis: int, **changes: Any) -> Self:
        return replace(self, counts=taken(self.counts, kept, axis), **changes)
