"""The likelihood of a cell's counts at each phase.

A gene's count is negative binomial about total × rate × exp(amplitude × curve(phase)). Weighing a
Poisson likelihood by each gene's overdispersion keeps it linear in the counts, so all that a cell
says of its phase is two numbers, its *score*, which one sparse product gives.
"""

from dataclasses import dataclass

import numpy as np

from genedial import circular
from genedial.cycle.grid import GRID

UNIT = circular.to_unit(GRID, 1.0)


@dataclass(frozen=True)
class CountCurves:
    """The rhythmic genes of one kind of cell.

    Attributes
    ----------
    genes
        Their positions among the model's genes.
    curve
        Their coefficients of the cosine and the sine of the phase, in natural logarithms.
    weight
        The worth of each gene's count, as a share of a Poisson count's.
    dispersion
        The squared coefficient of variation of each gene's rate between cells.
    shared
        What genes that vary together add to the variance of a cell's place in the cycle's plane.
    """

    genes: np.ndarray
    curve: np.ndarray
    weight: np.ndarray
    dispersion: np.ndarray
    shared: float = 0.0

    def loadings(self, genes: int) -> np.ndarray:
        """What turns cells × all the model's genes of counts into scores."""
        loadings = np.zeros((genes, 2), np.float32)
        loadings[self.genes] = (self.curve * self.weight).T
        return loadings

    def moments(self, rates: np.ndarray) -> "ScoreMoments":
        """Those of cells in which the model's genes have these shares of the counts."""
        rates, loadings = rates[self.genes], self.curve * self.weight
        slope = (loadings * rates) @ self.curve.T
        excess = (loadings * self.dispersion * rates**2) @ loadings.T
        counting = (loadings * rates) @ loadings.T
        return ScoreMoments(loadings @ rates, slope, counting, excess + self.shared * slope @ slope)

    def expected(self, rates: np.ndarray, amplitude: float, density: np.ndarray) -> np.ndarray:
        """The weighted count at each phase, per count of the cell.

        ``rates`` are those of a population whose phases have this ``density`` on the grid.
        """
        fold = np.exp((amplitude * UNIT @ self.curve).astype(np.float32))
        return fold @ (self.weight * rates[self.genes] / (density @ fold))


@dataclass(frozen=True)
class ScoreMoments:
    """How the score of a cell with N counts behaves.

    Its mean is N × (``mean`` + ``slope`` @ the cell's step from its population's place in the
    cycle's plane), and its covariance is N × ``counting`` + N² × ``excess``.
    """

    mean: np.ndarray
    slope: np.ndarray
    counting: np.ndarray
    excess: np.ndarray

    def variance(self, totals: np.ndarray) -> np.ndarray:
        """The variance of each cell's score, summed over its two parts, per count."""
        return np.trace(self.counting) + totals * np.trace(self.excess)

    def temperature(self, totals: np.ndarray) -> np.ndarray:
        """How far the likelihood overstates what each cell shows: more for the deeper cells."""
        return (self.variance(totals) + 1e-12) / (np.trace(self.slope) + 1e-12)


def count_log_likelihood(
    scores: np.ndarray, totals: np.ndarray, amplitude: float, expected: np.ndarray
) -> np.ndarray:
    """Cells × the grid, up to a constant for each cell."""
    terms = np.vstack([amplitude * UNIT.T, expected.mean() - expected])
    return np.column_stack([scores, totals]) @ terms
