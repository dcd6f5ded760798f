"""From a likelihood on the grid to a phase and an interval that holds it 90% of the time."""

from typing import Annotated

import numpy as np
from pydantic import Field

from genedial import circular
from genedial.cycle.grid import GRID, STEPS, tempered, von_mises
from genedial.cycle.priors import Share
from genedial.record import Record

RADII = np.linspace(0, 0.5, STEPS // 2 + 1)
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
        The posterior mass that an arc needs for 90% coverage, with one, two and more draws.
    """

    temperature: Annotated[float, Field(ge=0.5, le=100)]
    scatter: Annotated[float, Field(ge=0.01, le=1)]
    levels: tuple[Share, Share, Share]

    def posterior(self, log_likelihood: np.ndarray) -> np.ndarray:
        """Probabilities on the grid, a row per series."""
        return tempered(log_likelihood, self.temperature) @ von_mises(GRID, self.scatter)

    def level(self, draws: int) -> float:
        return self.levels[min(draws, 3) - 1]


def arcs(posterior: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's circular mean, and the mass within each of ``RADII`` of that mean.

    Working from the Fourier series makes both exact between the points of the grid.
    """
    moments = (posterior @ _WAVES.view(float)).view(complex)
    angle = np.angle(moments[:, :1])
    about_mean = moments * np.cumprod(np.broadcast_to(np.exp(-1j * angle), moments.shape), axis=1)
    mass = 2 * RADII + np.ascontiguousarray(about_mean.real) @ _ARC_INTEGRALS
    return circular.wrap(angle[:, 0] / (2 * np.pi), 1.0), mass


def radius(mass: np.ndarray, level: float) -> np.ndarray:
    """The radius at which each row's mass reaches the level."""
    after = (mass >= level).argmax(axis=1)
    low, high = (mass[np.arange(len(mass)), index] for index in (after - 1, after))
    return RADII[after] - RADII[1] * (high - level) / (high - low)
