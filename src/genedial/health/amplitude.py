"""How strongly a group's genes move as the clock moves them, whatever their levels.

A clock is a loop, so both of its arms must move: its amplitude is the geometric mean of theirs,
each as a share of the model's. Independent noise adds nothing to either estimate of it.
"""

from dataclasses import dataclass

import numpy as np

from genedial import circular
from genedial.health.panel import ClockGenes
from genedial.stats.harmonic import least_squares
from genedial.stats.resampling import p_value

RESAMPLES = 1000
_LEAST_SUBJECTS = 6
_MOST_UNITS = 60
_PERMUTATIONS = 199
_LEAST_BALANCE = 0.4


@dataclass(frozen=True)
class Amplitude:
    """Arrays hold the estimate, and then resamples of it.

    Attributes
    ----------
    power
        The squared amplitude. Chance can make it negative.
    offset
        How far the clock is ahead of the sampling times, as a fraction of the cycle; or NaN.
    balanced
        Whether the arms are about as strong as each other.
    ordered
        Whether the genes go together as the clock's do.
    """

    power: np.ndarray
    offset: np.ndarray
    balanced: bool
    ordered: bool

    @property
    def ticks(self) -> bool:
        """Whether the amplitude is surely above 0."""
        return bool(np.quantile(self.power, 0.025) > 0)

    @property
    def whole(self) -> bool:
        """Whether this is a healthy clock in all but size."""
        return self.ticks and self.ordered and self.balanced


def from_times(panel: ClockGenes, seed: int) -> Amplitude:
    """Regress each arm on the sampling times, which must go round the day."""
    panel = panel.take(panel.timed)
    weights = panel.arms * panel.wave.conj() / np.diag(panel.cycle.noise)
    scores = _centred(panel) @ (weights / (weights @ panel.wave).real[:, None]).T
    terms = np.column_stack([np.ones(len(panel)), circular.to_unit(panel.phase, 1.0)])
    left, parts = _left_out(panel), np.hstack([scores.real, scores.imag])
    each_weight = np.repeat(left.T, parts.shape[1], axis=1)
    fits = least_squares(terms, np.tile(parts, len(left)), each_weight)
    real, imaginary = (fits[1] + 1j * fits[2]).reshape(len(left), 2, -1).swapaxes(0, 1)
    gains = _resampled(real + 1j * imaginary, np.random.default_rng(seed))
    angle = np.angle(gains.sum(axis=1))
    arms = (gains * np.exp(-1j * angle[0])).real
    weakest, strongest = arms.min(axis=1), arms.max(axis=1)
    power = weakest * np.abs(strongest)
    balanced = _balanced(power, strongest[0] ** 2 if len(panel.arms) > 1 else None)
    return Amplitude(power, -angle / (2 * np.pi), balanced, True)


def from_covariance(panel: ClockGenes, seed: int) -> Amplitude:
    """Read the covariance between the arms. It is less where samples cover only part of the day."""
    x, left, forms = _centred(panel), _left_out(panel), _forms(panel)
    left, rng = left / left.sum(axis=1, keepdims=True), np.random.default_rng(seed)
    means = left @ x
    powers = left @ ((x @ forms) * x).sum(axis=2).T - ((means @ forms) * means).sum(axis=2).T
    powers = _resampled(powers / (1 - (left**2).sum(axis=1, keepdims=True)), rng)
    balanced = _balanced(powers[:, 0], powers[0, 1:].max() if len(forms) > 1 else None)
    return Amplitude(powers[:, 0], np.full(len(powers), np.nan), balanced, _ordered(panel, x, rng))


def coverage(panel: ClockGenes, offsets: np.ndarray) -> np.ndarray:
    """The share of a clock's covariance that shows at these sampling times, at each offset."""
    if panel.timed.mean() < 0.5:
        return np.ones(len(offsets))
    x = circular.to_unit(offsets[:, None] + panel.phase[panel.timed], 1.0) @ panel.cycle.curve[:2]
    x -= x.mean(axis=1, keepdims=True)
    return np.maximum(((x @ _forms(panel)[0]) * x).sum(axis=2).mean(axis=1), 0)


def healthy_covariance(panel: ClockGenes) -> np.ndarray:
    """What the model's clock adds to the genes' covariance over a whole day."""
    return np.outer(panel.wave, panel.wave.conj()).real / 2


def _balanced(power: np.ndarray, stronger_arm: float | None) -> bool:
    """A panel of one arm passes if that arm ticks clearly."""
    if stronger_arm is None:
        return bool(np.quantile(power, 0.025) > power[0] / 4)
    return bool(power[0] > _LEAST_BALANCE * stronger_arm)


def _centred(panel: ClockGenes) -> np.ndarray:
    """Gaps are filled with the mean, and the rest enlarged to make up for them."""
    x = panel.values - panel.level
    return np.nan_to_num(x / np.maximum(np.isfinite(x).mean(axis=0), 0.5))


def _forms(panel: ClockGenes) -> np.ndarray:
    """Quadratic forms for the squared amplitude: between the arms, and then within each."""
    healthy, noise = healthy_covariance(panel), np.diag(panel.cycle.noise)
    pairs = [np.outer(arm, arm) for arm in panel.arms]
    if len(pairs) > 1:
        pairs.insert(0, ~pairs[0] & ~pairs[1])
    forms = np.array(pairs) * ~np.eye(len(noise), dtype=bool) * healthy / np.outer(noise, noise)
    return forms / ((forms * healthy).sum(axis=(1, 2), keepdims=True) + 1e-12)


def _ordered(panel: ClockGenes, x: np.ndarray, rng: np.random.Generator) -> bool:
    """Mantel's test: the correlations fit the clock's better than under shuffled names."""
    healthy = healthy_covariance(panel)
    sd = np.sqrt(np.diag(healthy + panel.cycle.noise))
    healthy = np.triu(healthy / np.outer(sd, sd), 1)
    x = x / (np.linalg.norm(x, axis=0) + 1e-12)
    names = rng.permuted(np.tile(np.arange(len(sd)), (_PERMUTATIONS, 1)), axis=1)
    found = x.T @ x
    null = (found[names[:, :, None], names[:, None]] * healthy).sum(axis=(1, 2))
    return bool(p_value((found * healthy).sum(), null) <= 0.02)


def _left_out(panel: ClockGenes) -> np.ndarray:
    """The samples' weights; then the same without each subject, or each sample if those are few."""
    unit = np.unique(panel.subject, return_inverse=True)[1]
    if unit.max() + 1 < _LEAST_SUBJECTS:
        unit = np.arange(len(panel))
    unit = unit % _MOST_UNITS
    return panel.weight * (unit != np.arange(-1, unit.max() + 1)[:, None])


def _resampled(estimates: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The first row, and Student resamples of it with the jackknife covariance of the others."""
    units = len(estimates) - 1
    spread = (estimates[1:] - estimates[1:].mean(axis=0)) * np.sqrt((units - 1) / units)
    scale = np.sqrt((units - 1) / rng.chisquare(units - 1, (RESAMPLES, 1)))
    errors = scale * (rng.standard_normal((RESAMPLES, units)) @ spread)
    return np.vstack([estimates[0], estimates[0] + errors])
