"""One group's samples and fitted waves, as figures need them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from genedial import circular
from genedial.rhythm.design import Design
from genedial.rhythm.fit.waves import WaveFit
from genedial.stats.groups import means_by


@dataclass(frozen=True, eq=False, kw_only=True)
class GroupCurves(WaveFit):
    """A group's waves with their samples, and each gene's period. A scan's errors are NaN."""

    design: Design
    period: np.ndarray

    @property
    def time(self) -> np.ndarray:
        return self.design.time

    @property
    def samples(self) -> pd.Index:
        return self.design.data.samples.index

    def curve(self, gene: int, time: np.ndarray) -> np.ndarray:
        """The wave of the gene at this position."""
        return self.level[gene] + self._terms(gene, time) @ self.coefficients[gene]

    def margin(self, gene: int, time: np.ndarray) -> np.ndarray:
        """Half the width of the 95% band about that wave, time by time."""
        centre = self._terms(gene, self.time).mean(axis=0)
        terms, covariance = self._terms(gene, time) - centre, self.covariance[gene]
        variance = np.einsum("ti,ij,tj->t", terms, covariance, terms)
        if self.subjects is None:  # subjects' levels are taken out of the points too
            variance += max(self.level_variance[gene] - centre @ covariance @ centre, 0)
        return self.critical[gene] * np.sqrt(variance)

    def points(self, genes: int | np.ndarray | slice = slice(None)) -> np.ndarray:
        """Normalised values, samples × genes, with every series moved to the level of the wave."""
        values, series = self.design.values[:, genes], self.design.series
        if series.max() == 0:
            return values
        turns = np.multiply.outer(self.time, 1 / self.period[genes])
        terms = circular.harmonics(turns, self.coefficients.shape[1] // 2, 1)
        waves = self.level[genes] + (terms * self.coefficients[genes]).sum(axis=-1)
        return values - np.nan_to_num(means_by(values - waves, series))[series]

    def _terms(self, gene: int, time: np.ndarray) -> np.ndarray:
        return circular.harmonics(time, self.coefficients.shape[1] // 2, self.period[gene])
