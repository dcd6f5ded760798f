"""Models whose genes each have a weight, and that give a phase while most of it is present."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated, Self

import numpy as np
import pandas as pd
from pydantic import model_validator

from genedial import circular
from genedial.clocks.draws import PhaseEstimate, statuses
from genedial.clocks.model import Model
from genedial.clocks.screening import is_flat
from genedial.cycle.draws import Draws
from genedial.record import Array, Shape

FLAT = "flat sample"
TOO_FEW = "too few of the model's genes"
NO_SIGNAL = "the model's genes do not vary"

_BLOCK = 2**18  # values
_LARGEST = 1e30


class WeightedModel(Model):
    """A model that can do without some of its genes.

    Attributes
    ----------
    peak
        When each gene peaked in training, in hours.
    """

    peak: Annotated[Array, Shape("genes")]

    def _importance(self) -> np.ndarray:
        """How much each gene counts, on any scale."""
        raise NotImplementedError

    def _read(self, draws: Draws) -> tuple[np.ndarray, np.ndarray]:
        """Each row's phase (NaN if nothing points to one), and a mask of the values it rests on."""
        raise NotImplementedError

    @model_validator(mode="after")
    def _check_weights(self) -> Self:
        for name, value in self:
            if isinstance(value, np.ndarray) and (np.abs(value) > _LARGEST).any():
                raise ValueError(f"{name} is out of range")
        importance = self._importance()
        if (importance < 0).any() or not importance.any():
            raise ValueError("the genes' weights must be positive")
        return self

    def estimate(self, draws: Draws) -> PhaseEstimate:
        if self.draws_needed == 1:
            draws = Draws.alone(draws.values, draws.time)
        phase, (flat, enough) = np.empty(len(draws)), np.empty((2, len(draws)), bool)
        shares, least = self._quorum()
        for rows in _blocks(draws):
            block = draws.take(rows)
            # A failed sample must not pass for a deep trough, here or in the rest of its series.
            flat[rows] = is_flat(block.values)
            values = np.where(flat[rows, None], np.nan, block.values)
            phase[rows], used = self._read(replace(block, values=values))
            enough[rows] = (used @ shares > least).all(axis=1)
        reasons = {FLAT: flat, TOO_FEW: ~enough, NO_SIGNAL: np.isnan(phase)}
        return PhaseEstimate(phase, statuses(len(draws), reasons))

    def _quorum(self) -> tuple[np.ndarray, np.ndarray]:
        """Several weightings of the genes, and the total that a sample must exceed in each.

        That is half of all the weight, and a quarter of it along each axis of the dial: genes
        that peak at noon and midnight cannot tell dawn from dusk.
        """
        axes = circular.to_unit(np.arange(6), 12)
        along = np.abs(circular.to_unit(self.peak, self.period) @ axes.T)
        shares = self._importance()[:, None] * np.column_stack([np.ones(len(along)), along])
        return shares, shares.sum(axis=0) * [0.5 + 1e-9, *[0.25] * len(axes)]

    def to_frame(self) -> pd.DataFrame:
        """``gene``, its ``weight`` as a share of the model, and its ``peak`` in training."""
        importance = self._importance()
        return super().to_frame().assign(weight=importance / importance.sum(), peak=self.peak)


def _blocks(draws: Draws) -> Iterator[np.ndarray]:
    """The positions of a few rows at a time, with no group split."""
    order = np.argsort(draws.group, kind="stable")
    starts = np.cumsum(draws.sizes) - draws.sizes
    block = starts * max(draws.values.shape[1], 64) // _BLOCK
    yield from filter(len, np.split(order, starts[1:][np.diff(block) > 0]))
