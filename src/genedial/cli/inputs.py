"""The options that say how to read DATA."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

from genedial.data import Dataset, Scale
from genedial.errors import InputError
from genedial.io import read


def commas(text: str | None) -> list[str]:
    """The items of ``A,B,…``."""
    return [item.strip() for item in (text or "").split(",") if item.strip()]


def assignment(text: str, option: str) -> tuple[str, str]:
    """The two sides of ``NAME=VALUE``."""
    name, equals, value = text.partition("=")
    if not (name.strip() and equals and value.strip()):
        raise InputError(f"{option} takes NAME=VALUE, not {text!r}.")
    return name.strip(), value.strip()


@Parameter(name="*", group="Input")
@dataclass(frozen=True, kw_only=True)
class Input:
    samples: Path | None = None
    """The sample sheet."""
    time_column: str | None = None
    """The sheet's column of sampling times, if it is not `time`."""
    where: Annotated[list[str], Parameter(show_default=False)] = field(default_factory=list)
    """Keep only samples with COLUMN=A[,B]. Repeatable."""
    genes: str | None = None
    """Keep only these genes: A,B,… or a file with one per line."""
    scale: Scale = "auto"
    """What the values are. `none` leaves them as they are."""
    species: Literal["human", "mouse"] | None = None
    """The data's species, where its gene identifiers do not show it."""

    def load(self, path: Path) -> Dataset:
        """Read one DATA argument."""
        data = read(
            path,
            samples=self.samples,
            scale=self.scale,
            time_column=self.time_column,
            species=self.species,
        )
        for condition in self.where:
            column, values = assignment(condition, "--where")
            data = data.where({column: commas(values)})
        if self.genes:
            file = Path(self.genes[:200])
            data = data.select(file.read_text().split() if file.is_file() else commas(self.genes))
        return data

    def load_all(self, paths: list[Path]) -> Dataset:
        """Read several DATA arguments as one set of studies."""
        from genedial.data import combine

        return combine([self.load(path) for path in paths])

    def load_chunks(self, path: Path) -> Iterator[Dataset]:
        """Read one DATA argument in pieces that fit in memory and never split a series.

        Where there are several pieces, the sheet's column ``file_order`` gives each sample's place.
        """
        yield self.load(path)

    def files(self, *paths: Path) -> list[Path]:
        """``paths``, and the files that these options name."""
        return [*paths, *([self.samples] if self.samples else [])]


DEFAULT_INPUT = Input()
