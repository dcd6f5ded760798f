"""What was understood of an input, and how good its samples are."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from genedial import circular, io
from genedial.data import Data
from genedial.errors import InputError, listing
from genedial.io.inspection import Reading
from genedial.quality.result import Quality
from genedial.quality.screening import screen, screen_libraries


@dataclass(frozen=True, eq=False, repr=False)
class Inspection(Reading):
    """How an input was read, and the ``quality`` of its samples."""

    figure = "quality:overview"
    page = "quality:inspection_page"

    quality: Quality

    def describe(self) -> list[str]:
        return [*super().describe(), *self.quality.describe()]

    def summary(self) -> dict[str, Any]:
        """The size, orientation, scale, identifiers, design, missing values and suspects."""
        suspects = self.data.samples.index[self.quality.suspect]
        return super().summary() | {"suspects": listing(suspects, 12)}


def inspect(data: Data, **options: Any) -> Inspection:
    """Describe an input as analyses understand it, and screen its samples.

    Parameters
    ----------
    data
        A file or folder, even one whose scale is ambiguous; or a Dataset, DataFrame or AnnData.
    **options
        As for ``read``.

    Returns
    -------
    Inspection
        If the scale is ambiguous, only libraries are judged.

    Examples
    --------
    >>> seen = genedial.quality.inspect(genedial.simulate(subjects=4).to_dataset())
    >>> seen.summary()["samples"], int(seen.quality.suspect.sum())
    (24, 0)
    """
    seen, period = io.inspect(data, **options), None
    with suppress(InputError):  # the notes already say why these are not hours
        seen.data.require_hours()
        period = circular.DAY
    ambiguous = seen.raw.scale == "auto"
    quality = screen_libraries(seen.data) if ambiguous else screen(seen.data, period=period)
    return Inspection(seen.data, seen.raw, seen.notes, quality)
