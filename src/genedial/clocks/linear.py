"""Models that read (cos, sin) of the phase as a weighted sum of genes."""

from collections.abc import Callable
from dataclasses import replace
from typing import Annotated, Any, Self

import numpy as np
import pandas as pd

from genedial import circular
from genedial.clocks.screening import LEAST_GENES
from genedial.clocks.weighted import WeightedModel
from genedial.cycle.draws import Draws
from genedial.record import Array, Shape
from genedial.stats.harmonic import Waves

_BLOCK = 2**16  # values


class LinearModel(WeightedModel):
    """The phase is the direction of ``intercept + deviations @ coefficients``.

    Attributes
    ----------
    spread
        The SD of each gene in training, once normalised as the method does.
    """

    coefficients: Annotated[Array, Shape("genes", 2)]
    intercept: Annotated[Array, Shape(2)]
    spread: Annotated[Array, Shape("genes")]

    @classmethod
    def of(cls, genes: pd.Index, waves: Waves, coefficients: np.ndarray, **more: Any) -> Self:
        """The model of these coefficients, with its heaviest genes first."""
        order = np.argsort(-np.hypot(*coefficients.T) * waves.spread, kind="stable")
        kept = {name: row[order] for name, row in vars(waves).items() if name in cls.model_fields}
        return cls(genes=tuple(genes[order]), coefficients=coefficients[order], **kept, **more)

    def _deviations(self, draws: Draws) -> np.ndarray:
        """Rows × genes, normalised so that 0 says nothing of the time. NaN is missing."""
        raise NotImplementedError

    def _importance(self) -> np.ndarray:
        return np.hypot(*self.coefficients.T) * self.spread

    def _read(self, draws: Draws) -> tuple[np.ndarray, np.ndarray]:
        deviations = self._deviations(draws)
        used = ~np.isnan(deviations)
        point = np.where(used, deviations, 0) @ self.coefficients
        phase = circular.from_unit(point + self.intercept, self.period)
        return np.where(np.hypot(*point.T) > 1e-9, phase, np.nan), used

    def to_frame(self) -> pd.DataFrame:
        """``gene weight peak``, and the gene's coefficients for ``cos`` and ``sin``."""
        return super().to_frame().assign(cos=self.coefficients[:, 0], sin=self.coefficients[:, 1])


class ZScoredModel(LinearModel):
    """A linear model of samples that are each z-scored across all of the model's genes.

    Attributes
    ----------
    level
        Each gene's mean z-score in training.
    """

    level: Annotated[Array, Shape("genes")]

    def _deviations(self, draws: Draws) -> np.ndarray:
        # Without some genes, the rest no longer have mean 0 and SD 1. They are given the mean
        # and SD that they had in training, which needs most of them.
        present = ~np.isnan(draws.values)
        count = present.sum(axis=1).astype(float)
        count[(count * 2 <= len(self.genes)) | (count < LEAST_GENES)] = np.nan
        mean = present @ self.level / count
        sd = np.sqrt(np.maximum(present @ (self.level**2 + self.spread**2) / count - mean**2, 0))
        return z_scores(draws.values) * sd[:, None] + mean[:, None] - self.level


def gene_by_gene(transform: Callable[[Draws], np.ndarray], draws: Draws) -> np.ndarray:
    """``transform(draws)`` in Fortran order, a few genes at a time so that its copies are small."""
    result = np.empty(draws.values.shape, order="F")
    width = max(_BLOCK // len(draws), 1)
    for start in range(0, draws.values.shape[1], width):
        genes = slice(start, start + width)
        result[:, genes] = transform(replace(draws, values=draws.values[:, genes]))
    return result


def z_scores(values: np.ndarray) -> np.ndarray:
    """Each row less its mean, over its SD (divisor N). NaN stays NaN; a flat row gives zeros."""
    missing = np.isnan(values)
    gaps = np.nonzero(missing) if missing.any() else (np.empty(0, int),) * 2
    count = np.maximum(values.shape[1] - np.bincount(gaps[0], minlength=len(values)), 1)
    z = values.astype(float)
    z[gaps] = 0
    z -= (z.sum(axis=1) / count)[:, None]
    z[gaps] = 0
    sd = np.sqrt(np.einsum("ij,ij->i", z, z) / count)
    z *= 1 / np.where(sd > 1e-9, sd, np.inf)[:, None]
    z[gaps] = np.nan
    return z
