"""ZeitZeiger: maximum likelihood on sparse principal components of the genes' daily curves."""

from dataclasses import dataclass
from typing import Annotated, Self

import numpy as np
from pydantic import Field, model_validator

from genedial import circular
from genedial.clocks.estimator import Clock
from genedial.clocks.screening import require_rhythm
from genedial.clocks.training_set import Training
from genedial.clocks.weighted import WeightedModel
from genedial.cycle.draws import Draws
from genedial.errors import InputError
from genedial.record import Array, Shape
from genedial.stats.harmonic import least_squares

_GRID = 1440  # a minute apart in a day
_MOST_KNOTS = 23
_MOST_ROUNDS = 200
_LEAST_SD = 1e-6


class ZeitZeigerModel(WeightedModel):
    """A fitted ZeitZeiger.

    Attributes
    ----------
    curves
        Each gene's periodic spline, as coefficients of ``spline_basis``, in log2.
    loadings
        The components, scaled so that each has a residual SD of 1 in training.
    """

    method = "zeitzeiger"

    curves: Annotated[Array, Shape("genes", "pieces")]
    loadings: Annotated[Array, Shape("genes", "components")]

    @model_validator(mode="after")
    def _check_knots(self) -> Self:
        knots, components = self.curves.shape[1] - 1, self.loadings.shape[1]
        if not 2 <= components <= knots <= _MOST_KNOTS:
            raise ValueError("the number of knots or of components is out of range")
        return self

    def _importance(self) -> np.ndarray:
        amplitude = np.linalg.norm(np.diff(self.curves, append=self.curves[:, :1]), axis=1)
        return np.linalg.norm(self.loadings, axis=1) * amplitude

    def _read(self, draws: Draws) -> tuple[np.ndarray, np.ndarray]:
        # A component is linear in its genes, so a missing gene leaves both its score and its
        # curve. The basis sums to 1, which makes score − curve a spline too.
        used = ~np.isnan(draws.values)
        scores = np.where(used, draws.values, 0) @ self.loadings
        curves = np.tensordot(used, self.loadings[:, :, None] * self.curves[:, None], 1)
        residuals = scores[:, :, None] - curves
        basis = spline_basis(np.arange(_GRID) / _GRID, self.curves.shape[1])
        squares = np.einsum("nci,ncj->nij", residuals, residuals)
        misfit = np.tensordot(squares, np.einsum("ti,tj->ijt", basis, basis))
        return misfit.argmin(axis=1) * (self.period / _GRID), used


@dataclass(kw_only=True)
class ZeitZeiger(Clock):
    """Tell the time from one sample, measured as the training samples were.

    Parameters
    ----------
    knots
        How many knots the splines have inside the cycle, besides the one at its ends.
    times
        At how many times the splines are sampled to find the components.
    sumabsv
        The bound on the L1 norm of a component's loadings; smaller takes fewer genes.
    components
        How many sparse principal components the likelihood has.

    References
    ----------
    Hughey, Hastie and Butte (2016). The components are those of Witten, Tibshirani and Hastie's
    penalised matrix decomposition (2009).

    Examples
    --------
    >>> data = genedial.simulate(subjects=8, genes=19).to_dataset()
    >>> genedial.clocks.ZeitZeiger().fit(data).score(data) > 0.8
    True
    """

    model_type = ZeitZeigerModel

    knots: Annotated[int, Field(ge=2, le=_MOST_KNOTS)] = 3
    times: Annotated[int, Field(ge=3, le=100)] = 10
    sumabsv: Annotated[float, Field(ge=1)] = 2.0
    components: Annotated[int, Field(ge=2, le=_MOST_KNOTS)] = 2

    def _fit(self, training: Training) -> ZeitZeigerModel:
        values, basis = training.data.values, self._basis(training.phase)
        waves = training.waves(values)
        require_rhythm(waves)
        curves = least_squares(basis, values, ridge=0)
        residuals = basis @ curves
        residuals -= values
        sampled = spline_basis(np.arange(self.times) / self.times, self.knots + 1) @ curves
        sampled = (sampled - sampled.mean(axis=0)) / _sd(residuals)
        loadings = sparse_components(sampled, self.components, self.sumabsv)
        panel = np.flatnonzero(loadings.any(axis=1))
        panel = panel[np.argsort(-np.linalg.norm(loadings[panel], axis=1))]
        return ZeitZeigerModel(
            genes=tuple(training.data.genes[panel]),
            peak=waves.peak[panel],
            curves=curves.T[panel],
            loadings=loadings[panel] / _sd(residuals[:, panel] @ loadings[panel]),
        )

    def _basis(self, phase: np.ndarray) -> np.ndarray:
        if self.components > min(self.knots, self.times - 1):
            raise InputError("components can be at most knots, and must be less than times.")
        basis = spline_basis(circular.wrap(phase, self.period) / self.period, self.knots + 1)
        if np.linalg.matrix_rank(basis, rtol=1e-3) <= self.knots or len(phase) <= self.knots + 1:
            raise InputError(
                f"The training times are too few or too uneven for splines with {self.knots} "
                f"knots, which need {self.knots + 1} or more round the cycle. Lower knots."
            )
        return basis


def spline_basis(turn: np.ndarray, pieces: int) -> np.ndarray:
    """Periodic cubic B-splines on even knots, at these shares of a cycle, in a new last axis."""
    offset = circular.wrap(np.subtract.outer(turn * pieces, np.arange(pieces)), pieces)
    distance = np.stack([offset, pieces - offset])  # either way round the cycle
    cubes = np.maximum(2 - distance, 0) ** 3 - 4 * np.maximum(1 - distance, 0) ** 3
    return cubes.sum(axis=0) / 6


def sparse_components(matrix: np.ndarray, count: int, bound: float) -> np.ndarray:
    """Columns × components: unit loadings of L1 norm at most ``bound``, with orthogonal scores."""
    variances, left = np.linalg.eigh(matrix @ matrix.T)
    if variances[-count] <= 1e-12 * variances[-1]:
        raise InputError(f"The genes' curves have too few different shapes for {count} components.")
    found = []
    for start in left.T[::-1][:count] @ matrix:
        loading = start / np.linalg.norm(start)
        for _ in range(_MOST_ROUNDS):
            previous, loading = loading, _bounded(matrix @ loading @ matrix, bound)
            if np.abs(loading - previous).sum() < 1e-7:
                break
        score = matrix @ loading
        matrix = matrix - np.outer(score, score @ matrix / (score @ score))
        found.append(loading)
    return np.column_stack(found)


def _bounded(vector: np.ndarray, bound: float) -> np.ndarray:
    """The vector at unit length, soft-thresholded just enough to have an L1 norm within bound."""
    size = np.abs(vector)
    ranked = np.sort(size)[::-1]
    # With the k largest kept, the two norms are polynomials in the threshold: find k, then solve.
    k, cut = np.arange(1, len(size) + 1), np.append(ranked[1:], 0)
    total, squares = np.cumsum(ranked), np.cumsum(ranked**2)
    over = (total - k * cut) ** 2 > bound**2 * (squares - 2 * cut * total + k * cut**2)
    threshold = 0.0
    if (over := over & (k > bound**2)).any():
        kept = ranked[: over.argmax() + 1]
        threshold = kept.mean() - bound * kept.std() / np.sqrt(len(kept) - bound**2)
    shrunk = np.sign(vector) * np.maximum(size - min(threshold, ranked[0] * (1 - 1e-9)), 0)
    return shrunk / np.linalg.norm(shrunk)


def _sd(residuals: np.ndarray) -> np.ndarray:
    squares = np.einsum("ij,ij->j", residuals, residuals)
    return np.maximum(np.sqrt(squares / len(residuals)), _LEAST_SD)
