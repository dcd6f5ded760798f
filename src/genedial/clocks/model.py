"""What every fitted model holds. A model is frozen, needs only NumPy, and is what gets saved."""

from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, Literal, Self

import numpy as np
import pandas as pd
from pydantic import BaseModel, ConfigDict, Field, PlainSerializer, PlainValidator, model_validator

from genedial.circular import DAY
from genedial.clocks.draws import Draws, Estimate
from genedial.errors import InputError


def _frozen_array(numbers: Any) -> np.ndarray:
    array = np.array(numbers, order="C")
    if array.dtype.kind not in "fiu" or not np.isfinite(array).all():
        raise ValueError("must hold finite numbers only")
    array = array.astype(float)
    array.flags.writeable = False
    return array


Array = Annotated[np.ndarray, PlainValidator(_frozen_array), PlainSerializer(np.ndarray.tolist)]


@dataclass(frozen=True)
class Shape:
    """An array field's axes: fixed lengths, or names that must agree across one record."""

    axes: tuple[str | int, ...]

    def __init__(self, *axes: str | int) -> None:
        object.__setattr__(self, "axes", axes)


class Record(BaseModel):
    """A frozen, validated part of a model file."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    @model_validator(mode="after")
    def _check_shapes(self) -> Self:
        lengths: dict[str | int, int] = {}
        for name, about in type(self).model_fields.items():
            for shape in (item for item in about.metadata if isinstance(item, Shape)):
                found = np.shape(getattr(self, name))
                wanted = tuple(
                    axis if isinstance(axis, int) else lengths.setdefault(axis, length)
                    for axis, length in zip(shape.axes, found, strict=False)
                )
                if found != wanted or len(found) != len(shape.axes):
                    raise ValueError(f"{name} has the wrong shape")
        return self


class Card(Record):
    """Where a model came from, and how far to trust it."""

    title: str = ""
    made_with: str = ""
    settings: dict[str, Any] = Field(default_factory=dict)
    studies: tuple[str, ...] = ()
    subjects: int = 0
    samples: int = 0
    credit: tuple[str, ...] = ()
    held_out: dict[str, str] = Field(default_factory=dict)
    limits: tuple[str, ...] = ()


class Model(Record):
    """A fitted phase model. Each method adds its own parameters and ``estimate``.

    Attributes
    ----------
    genes
        The panel: the genes that the model reads, as its training data spelled them.
    time_reference
        What phase 0 means: midnight (``clock``), lights on (``ZT``), melatonin onset, …
    """

    method: ClassVar[str]
    page: ClassVar[str] = "model:page"

    genes: Annotated[tuple[str, ...], Field(min_length=1), Shape("genes")]
    period: Annotated[float, Field(gt=0)] = DAY
    species: Literal["human", "mouse"] | None = None
    time_reference: str = "clock"
    card: Card = Field(default_factory=Card)

    @property
    def draws_needed(self) -> int | None:
        """1; or 2, spread round the day; or None for a whole time course."""
        return 1

    def estimate(self, draws: Draws) -> Estimate:
        """The phase of each row. Callers have matched the panel, and check the draws' spacing."""
        raise NotImplementedError

    def estimate_with_clock(self, draws: Draws) -> Estimate:
        """``estimate``, with the hour of each draw as a prior."""
        raise InputError(f"--clock-prior needs a dial model, and this one is {self.method}.")

    def for_cohort(self, draws: Draws) -> "tuple[Model, str]":
        """This model moved onto the platform of one study's draws, and a note on how that went."""
        raise InputError(f"--cohort needs a dial model, and this one is {self.method}.")

    def to_frame(self) -> pd.DataFrame:
        """The panel, a row per gene; methods add ``weight`` (its share of the model) and more."""
        return pd.DataFrame({"gene": self.genes})

    def summary(self) -> dict[str, Any]:
        """The model's card, with its method and panel."""
        about = self.model_dump(include={"genes", "period", "species", "time_reference"})
        return {"method": self.method, **about, **self.card.model_dump()}

    def describe(self) -> list[str]:
        """The model in words."""
        card = self.card
        made = (
            f"A {self.method} model of {len(self.genes):,} genes, trained on {card.samples:,} "
            f"samples of {card.subjects:,} subject{'s' * (card.subjects != 1)}."
        )
        return [made, *(f"{test}: {figure}." for test, figure in card.held_out.items())]

    def __repr_args__(self) -> list[tuple[str, Any]]:
        return [("genes", len(self.genes)), ("time_reference", self.time_reference)]
