"""Partial least squares regression on z-scored samples, or on the difference of two."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Annotated, ClassVar

import numpy as np
from pydantic import Field

from genedial import circular
from genedial.clocks.estimator import Clock
from genedial.clocks.linear import ZScoredModel, gene_by_gene, z_scores
from genedial.clocks.screening import require_rhythm, round_the_day, well_measured
from genedial.clocks.training_set import Training
from genedial.cycle.draws import Draws
from genedial.stats.groups import means_by


class PlsrModel(ZScoredModel):
    """A fitted PLSR. It lists every training gene, since all take part in the z-scores."""

    method = "plsr"


class DifferentialPlsrModel(ZScoredModel):
    """A fitted differential PLSR."""

    method = "differential-plsr"

    @property
    def draws_needed(self) -> int:
        return 2

    def _deviations(self, draws: Draws) -> np.ndarray:
        return _less_opposite(replace(draws, values=super()._deviations(draws)), self.period)


@dataclass(kw_only=True)
class Plsr(Clock):
    """Tell the time from one sample, z-scored across all its genes.

    Parameters
    ----------
    components
        How many latent components the regression has.
    panel_size
        How many genes, those of largest coefficient in a first fit, the second fit uses.

    References
    ----------
    Laing et al. (2017).

    Examples
    --------
    >>> data = genedial.simulate(subjects=8, genes=19).to_dataset()
    >>> genedial.clocks.Plsr().fit(data).score(data) > 0.8
    True
    """

    model_type: ClassVar[type[ZScoredModel]] = PlsrModel

    components: Annotated[int, Field(ge=2, le=100)] = 5
    panel_size: Annotated[int, Field(ge=2)] = 100

    def _fit(self, training: Training) -> ZScoredModel:
        z = z_scores(training.data.values)
        waves = training.waves(z)
        require_rhythm(waves)
        coefficients, intercept = self._regress(z, training.phase)
        intercept += waves.level @ coefficients
        return PlsrModel.of(training.data.genes, waves, coefficients, intercept=intercept)

    def _regress(self, x: np.ndarray, phase: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Coefficients, which are 0 outside the panel, and the intercept. Centres x in place."""
        y, centre = circular.to_unit(phase, self.period), x.mean(axis=0)
        x -= centre
        size = np.hypot(*partial_least_squares(x, y, self.components).T)
        panel = np.argsort(-size)[: self.panel_size]
        coefficients = np.zeros((len(size), 2))
        coefficients[panel] = partial_least_squares(x[:, panel], y, self.components)
        return coefficients, y.mean(axis=0) - centre @ coefficients


@dataclass(kw_only=True)
class DifferentialPlsr(Plsr):
    """Tell the time from the difference between two z-scored draws about half a cycle apart.

    Each draw is paired with the one in its series that is nearest to that. The settings and the
    reference are those of ``Plsr``.

    Examples
    --------
    >>> data = genedial.simulate(subjects=8, genes=19).to_dataset()
    >>> genedial.clocks.DifferentialPlsr().fit(data).score(data) > 0.8
    True
    """

    model_type = DifferentialPlsrModel

    def _usable(self, training: Training) -> Training:
        return round_the_day(well_measured(training))

    def _fit(self, training: Training) -> ZScoredModel:
        z, phase = z_scores(training.data.values), training.phase
        draws = replace(training.draws(), values=z)
        x = gene_by_gene(partial(_less_opposite, period=self.period), draws)
        change = training.waves(x, means=len(x) // 2)  # each pair is there twice
        require_rhythm(change)
        coefficients, intercept = self._regress(x, phase)
        waves = replace(training.waves(z), peak=change.peak)
        return self.model_type.of(training.data.genes, waves, coefficients, intercept=intercept)


def partial_least_squares(x: np.ndarray, y: np.ndarray, components: int) -> np.ndarray:
    """PLS2 coefficients, genes × responses, for a centred ``x``.

    This is Dayal and MacGregor's kernel form. It gives the coefficients of NIPALS but deflates
    only XᵀY, so a wide ``x`` is neither copied nor rewritten.
    """
    products = x.T @ y
    least = 1e-10 * np.linalg.norm(products)
    rotations, loadings = np.zeros((2, components, x.shape[1]))
    coefficients = np.zeros_like(products)
    for component in range(components):
        if np.linalg.norm(products) <= least:
            break  # fewer genes or samples than components
        weights = products @ np.linalg.eigh(products.T @ products)[1][:, -1]
        rotation = weights - (loadings @ weights) @ rotations
        scores = x @ rotation
        length = np.linalg.norm(scores)
        rotations[component], loadings[component] = rotation / length, scores @ x / length
        response = rotations[component] @ products
        products -= np.outer(loadings[component], response)
        coefficients += np.outer(rotations[component], response)
    return coefficients


def _less_opposite(draws: Draws, period: float) -> np.ndarray:
    """Each row less the mean of its group's draws at the time nearest to half a cycle away."""
    # One number line holds every group, each with room for a cycle before and after its own.
    first = np.full(len(draws.sizes), np.inf)
    np.fmin.at(first, draws.group, draws.time)
    turn = np.nan_to_num((draws.time - first[draws.group]) / period).round(7) % 1
    slots, slot = np.unique((draws.group * 4 + turn).round(7), return_inverse=True)
    line = np.concatenate([slots, slots + 1])
    order = np.argsort(line)
    midpoints = (line[order][1:] + line[order][:-1]) / 2
    # Of two times equally near, take the earlier, whatever the rounding.
    opposite = order[np.searchsorted(midpoints, slots + 0.5 - 1e-6)] % len(slots)
    return draws.values - means_by(draws.values, slot)[opposite[slot]]
