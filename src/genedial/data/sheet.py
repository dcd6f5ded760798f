"""A completed sample sheet: what is known of each sample, and choosing samples by it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from genedial.data import columns
from genedial.data.times import parse_times
from genedial.data.units import DAY_IN, require_hours, unit_name
from genedial.errors import InputError, listing
from genedial.stats.groups import combined


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Sheet:
    """The samples of a Dataset, without their values.

    Attributes
    ----------
    samples
        The sample sheet, indexed by sample. It always has ``time`` (NaN where unknown),
        ``subject``, ``series`` and ``study``.
    defaulted
        Which of those four the user's sheet did not give.
    notes
        What was understood or assumed on the way in, as sentences for the user.
    in_hours
        Whether the sheet spelled the unit of its times, as in ``30 min``; they are then in hours.
    on_clock
        Whether its times were written as times of day, such as 08:30, and so are not ZT.
    time_column, time_unit
        The sheet's own name for its times, and any unit that this name or the cells spell.
    zeitgeber
        ``ZT`` or ``CT``, if the sheet wrote its times so.
    """

    samples: pd.DataFrame
    defaulted: frozenset[str] = frozenset()
    notes: tuple[str, ...] = ()
    in_hours: bool = False
    on_clock: bool = False
    time_column: str = "time"
    time_unit: str | None = None
    zeitgeber: str | None = None

    def __len__(self) -> int:
        return len(self.samples)

    @property
    def sheet_fields(self) -> dict[str, Any]:
        """The fields that describe the samples, to put with other values; not the notes."""
        return {f.name: getattr(self, f.name) for f in fields(Sheet) if f.name != "notes"}

    @property
    def own_sheet(self) -> pd.DataFrame:
        """The sheet without the columns that are only our defaults."""
        return self.samples.drop(columns=list(self.defaulted))

    @property
    def time(self) -> np.ndarray:
        """When each sample was taken; NaN where unknown."""
        return self.samples["time"].to_numpy(float)

    def sheet_has(self, name: str) -> bool:
        """Whether the user's sheet has this column, rather than nothing or our default."""
        found = columns.spelling(self.samples, name)
        return found is not None and found not in self.defaulted

    def column(self, name: str) -> pd.Series:
        """A column of the sample sheet, in any letter case."""
        return self.samples[columns.find_column(self.samples, name)]

    def hours(self, name: str) -> np.ndarray:
        """A column of the sample sheet, read as times; NaN where blank."""
        return parse_times(self.column(name))

    def timed_in(self, unit: str) -> Self:
        """With times in this unit. Bare numbers are taken to be in it already."""
        if not self.in_hours:
            return self
        name = unit_name(unit) if unit_name(unit) in DAY_IN else "hours"
        samples = self.samples.assign(time=(self.time * DAY_IN[name] / 24).round(9))
        notes = self.notes if name == "hours" else (*self.notes, f"Times are given in {name}.")
        return replace(self, samples=samples, notes=notes, in_hours=False, time_unit=name)

    def require_hours(self) -> None:
        """Refuse bare times that look like minutes, days or another unit than hours."""
        if not self.in_hours:
            require_hours(self.time, self.time_unit)

    def series_codes(self) -> np.ndarray:
        """An integer per sample, 0, 1, …, shared by the samples of one series of one study."""
        return combined(self.samples["series"].to_numpy(), self.samples["study"].to_numpy())

    def take(self, rows: np.ndarray) -> Self:
        """The samples that a mask or an array of positions picks."""
        return replace(self, samples=self.samples.iloc[rows])

    def has(self, column: str, allowed: object) -> np.ndarray:
        """Which samples have this value, or one of these values, in a column of the sheet."""
        return columns.has(self.samples, column, allowed)

    def where(self, conditions: Mapping[str, object] | None = None, /, **more: object) -> Self:
        """The samples that meet every condition, as in ``where(condition=["WT", "KO"])``.

        A column's name that ends in ``!`` asks for any other value: ``where({"tissue!": "fat"})``.
        """
        conditions = {**(conditions or {}), **more}
        return self.take(columns.meeting(self.samples, conditions)) if conditions else self

    def exclude(self, names: Iterable[str] | None) -> Self:
        """Without these samples."""
        if not (names := columns.as_list(names)):
            return self
        named = columns.has(self.samples.index.to_frame(name="sample"), "sample", names)
        if named.all():
            raise InputError("`exclude=` leaves no sample.")
        note = f"Left out as asked: {listing(self.samples.index[named])}."
        return replace(self.take(~named), notes=(note, *self.notes))
