"""From a likelihood on the grid to a phase and an interval that holds it 90% of the time."""

from typing import Annotated

import numpy as np
from pydantic import Field

from genedial import circular
from genedial.cycle.grid import GRID, STEPS, blur, tempered
from genedial.cycle.priors import Share
from genedial.record import Record

RADII = np.linspace(0, 0.5, STEPS // 2 + 1)
BUNCHED = 3  # the last of the designs
_CLOSE = 0.8  # a mean resultant length: two draws five hours apart
_ORDERS = np.arange(1, STEPS // 3 + 1)
_WAVES = np.exp(2j * np.pi * np.outer(GRID, _ORDERS))
_ARC_INTEGRALS = np.sin(2 * np.pi * np.outer(_ORDERS, RADII)) * (2 / np.pi / _ORDERS)[:, None]


class Calibration(Record):
    """How the raw posterior is widened, as learned on held-out subjects and studies.

    Attributes
    ----------
    temperature
        What the log-likelihood is divided by.
    scatter
        The SD of the truth about the tissue's own phase, as a fraction of the cycle. More draws
        do not reduce it.
    levels
        The posterior mass that an arc needs for 90% coverage, with one, two and more draws; and
        then, if it was learned, with draws that are bunched in the day and so share their errors.
    """

    temperature: Annotated[float, Field(ge=0.5, le=100)]
    scatter: Annotated[float, Field(ge=0.01, le=1)]
    levels: Annotated[tuple[Share, ...], Field(min_length=3, max_length=4)]

    def posterior(self, log_likelihood: np.ndarray) -> np.ndarray:
        """Probabilities on the grid, a row per series."""
        return tempered(log_likelihood, self.temperature) @ blur(self.scatter)

    def level(self, lag: np.ndarray) -> np.ndarray:
        """For each series, given its draws' times (series × draws) as fractions of the cycle."""
        levels = (*self.levels, self.levels[min(lag.shape[1], 3) - 1])
        return np.take(levels, designs(lag))


def designs(lag: np.ndarray) -> np.ndarray:
    """Each series' place in a calibration's ``levels``."""
    if (count := lag.shape[1]) == 1:
        return np.zeros(len(lag), int)
    bunching = np.abs(np.exp(2j * np.pi * lag).mean(axis=1))
    return np.where(bunching > _CLOSE, BUNCHED, min(count, 3) - 1)


def arcs(posterior: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's circular mean, and the mass within each of ``RADII`` of that mean.

    Working from the Fourier series makes both exact between the points of the grid.
    """
    moments = (posterior @ _WAVES.view(float)).view(complex)
    angle = np.angle(moments[:, :1])
    about_mean = moments * np.cumprod(np.broadcast_to(np.exp(-1j * angle), moments.shape), axis=1)
    mass = 2 * RADII + np.ascontiguousarray(about_mean.real) @ _ARC_INTEGRALS
    return circular.wrap(angle[:, 0] / (2 * np.pi), 1.0), mass


def radius(mass: np.ndarray, level: float | np.ndarray) -> np.ndarray:
    """The radius at which each row's mass reaches its level."""
    after = (mass >= np.reshape(level, (-1, 1))).argmax(axis=1)
    low, high = (mass[np.arange(len(mass)), index] for index in (after - 1, after))
    return RADII[after] - RADII[1] * (high - level) / (high - low)
