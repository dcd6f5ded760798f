"""The ring that one group's genes trace over a day, on that group's own levels."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from genedial import circular
from genedial.cycle.grid import GRID, grid_basis, log_mean, tempered, von_mises
from genedial.health.panel import ClockGenes

_TAILS = 6.0  # Student's degrees of freedom, so that each sample has a noise of its own
_PHASE_SD = 1.0 / 24  # between a working clock and its group's, at the same hour
_OFF_SCHEDULE = 0.03  # the share of working clocks that are at any other hour
_FAR = 4 / 24
_SHAPE_SD = 0.35  # how far a gene's curve differs between tissues, as a share of its amplitude
_LEAST_VARIANCE = 0.05**2
_ROUNDS = 6
_MOST_SAMPLES = 400


@dataclass(frozen=True)
class Ring:
    """Values are level + gain × curve(phase) + noise.

    Unlike the model's cycle it allows no shift of a whole sample, which would hide a flat arm.

    Attributes
    ----------
    offset
        How far the group's clocks are ahead of their sampling times, as a fraction of the cycle.
        NaN if the times are not to be used.
    """

    level: np.ndarray
    curve: np.ndarray
    variance: np.ndarray
    offset: float

    @property
    def points(self) -> np.ndarray:
        """Grid × genes, about the levels."""
        return grid_basis(len(self.curve) // 2).T @ self.curve

    def misfit(self, panel: ClockGenes, gain: float = 1.0) -> np.ndarray:
        """Squared standardised distances, samples × grid."""
        precision = np.isfinite(panel.values) * panel.weight[:, None] / self.variance
        x, points = np.nan_to_num(panel.values - self.level), gain * self.points
        own = (precision * x**2).sum(axis=1, keepdims=True)
        return np.maximum(own + precision @ points.T**2 - 2 * (precision * x) @ points.T, 0)

    def log_density(self, panel: ClockGenes, misfit: np.ndarray) -> np.ndarray:
        """Of each sample at each phase, but for a constant."""
        present = np.isfinite(panel.values)
        power = (_TAILS + present.sum(axis=1, keepdims=True)) / 2
        return -(present @ np.log(self.variance))[:, None] / 2 - power * np.log1p(misfit / _TAILS)

    def log_prior(self, panel: ClockGenes) -> np.ndarray:
        """Of each phase, given the sampling time; against 0 for any phase alike."""
        expected = panel.phase + self.offset
        if np.isnan(expected).all():
            return np.zeros((len(panel), 1))
        near = len(GRID) * von_mises(np.nan_to_num(expected), _PHASE_SD)
        return np.log((1 - _OFF_SCHEDULE) * near + _OFF_SCHEDULE) * panel.timed[:, None]

    def log_likelihoods(self, panel: ClockGenes, gains: Iterable[float]) -> np.ndarray:
        """Samples × gains, at any phase."""
        prior = self.log_prior(panel)
        logs = (self.log_density(panel, self.misfit(panel, gain)) + prior for gain in gains)
        return np.hstack(list(map(log_mean, logs)))

    def log_likelihood(self, panel: ClockGenes, gains: Iterable[float] = (1.0,)) -> np.ndarray:
        """Of each sample, at any of these gains."""
        return log_mean(self.log_likelihoods(panel, gains))[:, 0]

    def posterior(self, panel: ClockGenes) -> np.ndarray:
        """Of each sample's phase, given its sampling time."""
        return tempered(self.log_density(panel, self.misfit(panel)) + self.log_prior(panel))

    def best_phase(self, panel: ClockGenes) -> np.ndarray:
        """From the values alone."""
        return GRID[self.misfit(panel).argmin(axis=1)]

    def residuals(self, panel: ClockGenes) -> np.ndarray:
        """From the likeliest point, given the sampling time; 0 for a gap."""
        likeliest = self.points[self.posterior(panel).argmax(axis=1)]
        return np.nan_to_num(panel.values - self.level - likeliest)

    def off_schedule(self, panel: ClockGenes) -> np.ndarray:
        """The samples that are surely at another hour than their sampling time implies."""
        far = circular.distance(GRID, panel.phase[:, None] + self.offset, 1.0) > _FAR
        return (self.posterior(panel) * far).sum(axis=1) > 0.9

    def places(self, deviations: np.ndarray) -> np.ndarray:
        """Rows of deviations from their levels, as complex numbers; the ring is the unit circle."""
        weighed = self.curve[:2] / (self.variance + np.median(self.variance))
        axes = np.linalg.pinv(self.curve[:2] @ weighed.T) @ [1, 1j]
        return np.nan_to_num(deviations) @ weighed.T @ axes

    def outliers(self, panel: ClockGenes) -> np.ndarray:
        """The samples that are far from all of the ring, and from its inside too."""
        genes = np.isfinite(panel.values).sum(axis=1)
        misfit = np.min([self.misfit(panel, gain).min(axis=1) for gain in (0, 0.5, 1, 1.4)], axis=0)
        return misfit / genes > (3 + 10 / genes) * max(1.0, float(np.median(misfit / genes)))


def fit_ring(panel: ClockGenes, offset: float, rounds: int = _ROUNDS) -> Ring:
    """By EM. The prior is the model's curves, with a free gain for each arm."""
    panel = panel.thinned(_MOST_SAMPLES)
    cycle, present = panel.cycle, np.isfinite(panel.values)
    level = (np.median if present.all() else np.nanmedian)(panel.values, axis=0)
    x = np.nan_to_num(panel.values - level)
    variance = (x**2).mean(axis=0) + _LEAST_VARIANCE
    gain = np.sqrt(np.median(x**2, axis=0).sum() / (cycle.rhythmic_variance.sum() + 1e-12))
    ring = Ring(level, gain * cycle.curve, variance / 2, offset)
    prior, basis = ring.log_prior(panel), grid_basis(len(cycle.curve) // 2).T
    for _ in range(rounds):
        misfit = ring.misfit(panel)
        posterior = tempered(ring.log_density(panel, misfit) + prior)
        # Student's weights: a sample far from the ring moves it little.
        posterior *= (_TAILS + present.sum(axis=1, keepdims=True)) / (_TAILS + misfit)
        posterior *= panel.weight[:, None]
        weight, expected = posterior.sum(axis=1), posterior @ basis
        guessed = ring.level + expected / weight[:, None] @ ring.curve
        values = np.where(present, panel.values, guessed)
        mean, centre = weight @ values / weight.sum(), expected.sum(axis=0) / weight.sum()
        x = values - mean
        gram = (basis.T * posterior.sum(axis=0)) @ basis - weight.sum() * np.outer(centre, centre)
        products = expected.T @ x
        curve = _curves(panel, gram, products, ring.variance)
        squares = weight @ x**2 - (curve * (2 * products - gram @ curve)).sum(axis=0)
        # Two samples' worth of the usual variance steadies a gene that happens to fit well.
        variance = (squares + 2 * np.median(squares) / len(panel)) / max(weight.sum() - 1, 1)
        ring = Ring(mean - centre @ curve, curve, variance + _LEAST_VARIANCE, offset)
    return ring


def _curves(
    panel: ClockGenes, gram: np.ndarray, products: np.ndarray, variance: np.ndarray
) -> np.ndarray:
    """Each gene's least squares, pulled toward the model's curve at its arm's gain."""
    model, precision = panel.cycle.curve, 1 / np.diag(panel.cycle.noise)
    match = panel.arms @ (precision * (model * products).sum(axis=0))
    size = panel.arms @ (precision * (model * (gram @ model)).sum(axis=0))
    gain = np.maximum((match + 1) / (size + 1), 0) @ panel.arms
    amplitude = gain * np.abs(panel.wave)
    ridge = variance / (_SHAPE_SD * (amplitude + amplitude.mean() / 2) + 0.01) ** 2
    normal = gram + ridge[:, None, None] * np.eye(len(gram))
    return np.linalg.solve(normal, (products + ridge * gain * model).T[..., None])[..., 0].T
