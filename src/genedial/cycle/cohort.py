"""Read the untimed samples of one study together, as far as they allow it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from genedial import circular
from genedial.cycle.cohort_curves import adjusted, refit
from genedial.cycle.cohort_spread import Spread, fit_spread
from genedial.cycle.curves import Cycle, covariance_of, precision, shrunk
from genedial.cycle.grid import GRID, tempered, von_mises
from genedial.cycle.misfit import row_codes
from genedial.cycle.priors import Priors
from genedial.parallel import Rng
from genedial.stats.resampling import p_value, resample

LEAST_SAMPLES, LEAST_GENES = 8, 5
TOO_FEW = f"a cohort needs {LEAST_SAMPLES} samples with {LEAST_GENES} of the model's genes"
SIGNIFICANT = 0.05
_SURE = 0.9  # an invented day costs hours, and reading each sample alone little
_CERTAIN = 0.99
_FEW_GENES = 8
WIDEST_GAP = 8 / 24
_OUTLYING = 3.0
_RESAMPLES = 1999

Coverage = Literal["round", "bunched", "unknown"]


@dataclass(frozen=True)
class CohortFit:
    """A cohort under a cycle. Its arrays have a row for each sample in ``used``.

    Attributes
    ----------
    coverage
        ``round``: the samples go round the cycle, and the cycle was refitted to them.
        ``bunched``: they may well not, so each is best read alone. ``unknown``: they may or may
        not, and alone they say nothing, so that only their differences are left.
    used
        Which samples were fitted. The others lack genes, or lie far from all the rest.
    p_value
        Of the test that the genes vary together as the cycle says.
    prior, posterior
        The probabilities of each phase on the grid; of no use if the samples are bunched.
    cycle
        The cohort's own if it goes round, else the one given.
    refitted
        ``refit``, on the genes in a mask.
    """

    coverage: Coverage
    used: np.ndarray
    p_value: float
    spread: Spread
    prior: np.ndarray
    posterior: np.ndarray
    cycle: Cycle
    refitted: Callable[[np.ndarray], tuple[Cycle, np.ndarray]]

    @property
    def margin(self) -> float:
        """What to add to each end of an arc, unless the samples certainly go round the cycle.

        Samples of one hour share their error, so their arcs tend to hold or miss all together.
        """
        certain = self.coverage == "round" and self.spread.all_round > _CERTAIN
        return 0.0 if certain else 1.645 * self.cycle.priors.time_sd

    def outcome(self, period: float) -> str:
        """How the phases are spread and what follows from it, to end "The study …"."""
        if self.coverage == "round":
            return (
                "goes round the cycle, and was used as a cohort: each sample's phase depends on "
                "the others"
            )
        if self.coverage == "unknown":
            return (
                f"cannot show whether its samples go round the cycle (its clock has about "
                f"{self.spread.gain_if_round:.0%} of the model's amplitude). The phases suppose "
                "that they do, and the arcs allow that they do not"
            )
        if self.p_value > SIGNIFICANT:
            why = f"its genes do not vary together as a clock's do (p = {self.p_value:.2g})"
        elif self.spread.all_round > 0.2:
            why = "it is not clear that its samples go round the cycle"
        else:
            width = self.spread.width * period
            why = f"its samples do not go round the cycle (most lie within about {width:.0f} h)"
        return f"had each sample read alone, since {why}"


def fit_cohort(
    cycle: Cycle,
    values: np.ndarray,
    *,
    vague: bool,
    goes_round: bool = False,
    known: np.ndarray | None = None,
    covariates: np.ndarray | None = None,
    rng: Rng = 0,
) -> CohortFit | None:
    """Learn how the samples' phases are spread and, if they go round, the study's own cycle.

    None if there are too few samples or genes.

    Parameters
    ----------
    values
        Samples × the cycle's genes; NaN is missing.
    vague
        Whether the samples, read alone, say next to nothing.
    goes_round
        Whether they are known to go round the cycle.
    known
        The hour of each sample, as a fraction of the cycle; NaN where it is unknown.
    covariates
        Samples × columns whose effects on each gene are taken out.
    """
    genes, used = _usable(cycle, values)
    if len(genes) < LEAST_GENES or used.sum() < LEAST_SAMPLES:
        return None
    part = cycle.keep(genes)
    raw = _filled(values[np.ix_(used, genes)] - part.level)
    columns = np.empty((len(raw), 0)) if covariates is None else covariates[used]
    columns = columns - columns.mean(axis=0)
    x = adjusted(raw, columns)
    hours = hour_priors(cycle.priors, np.full(len(raw), np.nan) if known is None else known[used])
    spread, p = fit_spread(part, x, hours), _coherence(part, x, rng)
    spread = replace(spread, all_round=1.0) if goes_round else spread
    prior = np.where(np.isnan(hours), spread.density, hours)

    def refitted(kept: np.ndarray) -> tuple[Cycle, np.ndarray]:
        some = np.flatnonzero(kept[genes])
        start = {"prior": prior, "posterior": spread.posterior}
        return refit(part.keep(some), raw[:, some], columns, gain=spread.gain_if_round, **start)

    bunched = CohortFit("bunched", used, p, spread, prior, spread.posterior, cycle, refitted)
    # So few genes can hardly pass the test, but can show a ring beyond doubt.
    plain = len(genes) < _FEW_GENES and spread.all_round > _CERTAIN and p < 4 * SIGNIFICANT
    if p > SIGNIFICANT and not plain:
        return bunched
    if spread.all_round > _SURE:
        moved, logs = refitted(np.ones(len(cycle.level), bool))
        posterior, moved = tempered(logs + np.log(prior)), cycle.updated(genes, moved)
        if widest_gap(mean_phase(posterior)) < WIDEST_GAP:
            return replace(bunched, coverage="round", posterior=posterior, cycle=moved)
    if vague and (_is_weak(spread) or spread.all_round > 0.5):
        # If they are bunched after all, nothing says at which hour.
        chance, anywhere = (
            np.clip(spread.all_round, 0.02, _SURE),
            np.nan_to_num(hours, nan=1 / len(GRID)),
        )
        posterior = chance * spread.posterior + (1 - chance) * anywhere
        return replace(bunched, coverage="unknown", posterior=posterior)
    return bunched


def are_vague(lower: np.ndarray, upper: np.ndarray, period: float) -> bool:
    """Whether most of these arcs take in two thirds of the cycle, or are missing."""
    return bool(np.mean(circular.arc_length(lower, upper, period) < period * 2 / 3) < 0.5)


def hour_priors(priors: Priors, known: np.ndarray) -> np.ndarray:
    """What the hour of each sample says of its phase, on the grid; NaN where it is unknown."""
    stray = priors.off_schedule
    return (1 - stray) * von_mises(known, priors.time_sd) + stray / len(GRID)


def mean_phase(posterior: np.ndarray) -> np.ndarray:
    """The circular mean of each row."""
    return circular.from_unit(posterior @ circular.to_unit(GRID, 1.0), 1.0)


def widest_gap(phase: np.ndarray) -> float:
    """The longest stretch of the cycle in which no sample lies."""
    phase = np.sort(circular.wrap(phase, 1.0))
    return float(np.diff(phase, append=phase[0] + 1).max())


def widened(
    lower: np.ndarray, upper: np.ndarray, margin: float | np.ndarray, period: float
) -> tuple[np.ndarray, np.ndarray]:
    """Arcs with a margin, which is a share of the cycle, added at each end."""
    whole = circular.arc_length(lower, upper, period) >= (1 - 2 * margin) * period
    lower, upper = (
        circular.wrap(end, period) for end in (lower - margin * period, upper + margin * period)
    )
    return np.where(whole, 0, lower), np.where(whole, period, upper)


def _is_weak(spread: Spread) -> bool:
    """Whether a platform's offsets would drown what this clock's levels say of the hour."""
    return spread.gain_if_round < 1 / 3 and spread.gain < 1 / 2


def _usable(cycle: Cycle, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The genes that most samples have, and the samples that have most of them and are no freak."""
    present = ~np.isnan(values)
    used = present.sum(axis=1) >= LEAST_GENES
    genes = np.flatnonzero(2 * present[used].sum(axis=0) > used.sum())
    used &= 2 * present[:, genes].sum(axis=1) > len(genes)
    if used.sum() < LEAST_SAMPLES:
        return genes, used
    seen = values[np.ix_(used, genes)]
    varies = np.fmax.reduce(seen) > np.fmin.reduce(seen)
    if varies.sum() >= LEAST_GENES:
        x = cycle.keep(genes).deviations(seen)
        distance = np.linalg.norm(x - np.median(x, axis=0), axis=1)
        used[used] = distance <= _OUTLYING * np.quantile(distance, 0.75)
    return genes[varies], used


def _filled(x: np.ndarray) -> np.ndarray:
    """With each gap at its expectation, given the sample's other genes."""
    present = ~np.isnan(x)
    if present.all():
        return x
    mean = np.nansum(x, axis=0) / np.maximum(present.sum(axis=0), 1)
    shift = np.nanmean(x - mean, axis=1, keepdims=True)
    centred = x - mean - shift
    covariance = shrunk(covariance_of(centred, np.ones(len(x))), 0.3)
    filled, pattern = np.nan_to_num(centred), row_codes(present)
    for rows in (np.flatnonzero(pattern == code) for code in range(pattern.max() + 1)):
        filled[rows] = filled[rows] @ precision(covariance, present[rows[0]])[0] @ covariance
    return np.where(present, x, mean + shift + filled)


def _coherence(cycle: Cycle, x: np.ndarray, rng: Rng) -> float:
    """Whether genes that peak together correlate, and opposite ones against, more than by chance.

    The null gives each gene a random peak and keeps the correlations, so whatever else the genes
    share, such as a batch, is in the null too.
    """
    x = x - x.mean(axis=0)
    x -= x.mean(axis=1, keepdims=True)
    x /= np.linalg.norm(x, axis=0) + 1e-12
    correlation = x.T @ x - np.eye(x.shape[1])
    size = np.sqrt(np.hypot(*cycle.curve[:2]))

    def agreement(peaks: np.ndarray) -> np.ndarray:
        waves = size * np.moveaxis(circular.to_unit(peaks, 1.0), -1, 0)
        waves -= waves.mean(axis=2, keepdims=True)
        return (waves @ correlation * waves).sum(axis=(0, 2)) / (waves**2).sum(axis=(0, 2))

    null = resample(
        lambda generator, count: agreement(generator.random((count, len(size)))),
        _RESAMPLES,
        rng=rng,
        batch=_RESAMPLES,
    )
    return float(p_value(agreement(circular.from_unit(cycle.curve[:2].T, 1.0)[None]), null)[0])
