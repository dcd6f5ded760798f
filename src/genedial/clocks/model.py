"""What every fitted model holds. A model is frozen, needs only NumPy, and is what gets saved."""

from typing import Annotated, Any, ClassVar, Literal, Self

import pandas as pd
from pydantic import Field

from genedial.circular import DAY
from genedial.clocks.draws import PhaseEstimate
from genedial.cycle.draws import Draws
from genedial.data import Dataset
from genedial.errors import InputError
from genedial.genes import Match
from genedial.record import Record, Shape
from genedial.result import Result

ONE_STUDY = "Calibrated on one study, so its intervals can be too narrow on another."

# The share of the resamples that chose each gene, for every gene that any of them chose.
Frequency = Annotated[dict[str, Annotated[float, Field(gt=0, le=1)]], Field(default_factory=dict)]


def with_frequency(panel: pd.DataFrame, frequency: Frequency) -> pd.DataFrame:
    return panel.assign(frequency=panel["gene"].map(frequency).fillna(0.0)) if frequency else panel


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
    figure: ClassVar[str] = "phases:panel"
    page: ClassVar[str] = "model:page"
    pools: ClassVar[bool] = False  # whether it uses further draws that it does not need

    genes: Annotated[tuple[str, ...], Field(min_length=1), Shape("genes")]
    period: Annotated[float, Field(gt=0)] = DAY
    species: Literal["human", "mouse", "arabidopsis"] | None = None
    time_reference: str = "clock"
    card: Card = Field(default_factory=Card)
    _notes: tuple[str, ...] = ()  # not saved, since they may name samples

    @property
    def notes(self) -> tuple[str, ...]:
        """The notes of training, if the model has just been trained; then its limits."""
        return (*self._notes, *self.card.limits)

    def noting(self, *notes: str) -> Self:
        """A copy with these further notes from its training."""
        copy = self.model_copy()
        copy._notes = tuple(dict.fromkeys([*self._notes, *notes]))
        return copy

    @property
    def draws_needed(self) -> int | None:
        """1; or 2, spread round the day; or None for a whole time course."""
        return 1

    @property
    def from_melatonin_onset(self) -> bool:
        """Whether phase 0 is melatonin onset, so that a timed sample gives the hour of that."""
        named = self.time_reference.casefold()
        other = any(word in named for word in ("peak", "max", "mid", "offset"))
        return self.period == DAY and not other and ("melatonin" in named or "dlmo" in named)

    @property
    def core(self) -> "Model":
        """The part of the model that reads a small panel; all of it, but for an atlas."""
        return self

    @property
    def healthy(self) -> Any:
        """The core's ``Reference``, with its healthy ``cycle``; None if the method has none."""
        return getattr(self.core, "reference", None)

    def core_columns(self) -> slice:
        """Where the core's genes are among the model's."""
        return slice(len(self.core.genes))

    def narrowed(self, data: Dataset, *, orthologues: bool = False) -> Self:
        """The model without any of its parts that these data cannot use."""
        return self

    def estimate(self, draws: Draws) -> PhaseEstimate:
        """The phase of each row. Callers have matched the panel, and check the draws' spacing."""
        raise NotImplementedError

    def able_to(self, option: str) -> Any:
        """This model, if it is a dial model or an atlas, which alone have that option's methods."""
        if not self.core.pools:
            raise InputError(f"{option} needs a dial model or an atlas, and this is {self.method}.")
        return self

    def describe_match(self, match: Match) -> str:
        """A note on how the panel was found in the data; empty if it is plain."""
        plain = set(match.how) <= {"name", "Ensembl id", "Entrez id"}
        return "" if plain else match.describe()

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
            f"The {self.method} model has {len(self.genes):,} genes, and was trained on "
            f"{card.samples:,} samples of {card.subjects:,} subject{'s' * (card.subjects != 1)}."
        )
        return [made, *(f"{test}: {figure}." for test, figure in card.held_out.items())]

    @property
    def table(self) -> pd.DataFrame:
        return self.to_frame()

    # A record cannot extend Result, whose members would become fields of the file.
    plot, _repr_html_ = Result.plot, Result._repr_html_

    def __repr_args__(self) -> list[tuple[str, Any]]:
        return [("genes", len(self.genes)), ("time_reference", self.time_reference)]
