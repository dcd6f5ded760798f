"""Read the untimed samples of one study together, as far as they allow it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np

from genedial.cycle.cohort.coherence import coherence, second_axis
from genedial.cycle.cohort.phases import mean_phase, widest_gap
from genedial.cycle.cohort.refit import adjusted, refit
from genedial.cycle.cohort.samples import LEAST_GENES, LEAST_SAMPLES, filled, usable
from genedial.cycle.cohort.spread import Spread, fit_spread
from genedial.cycle.curves import Cycle
from genedial.cycle.grid import GRID, tempered, von_mises
from genedial.cycle.priors import Priors
from genedial.parallel import Rng

TOO_FEW = f"a cohort needs {LEAST_SAMPLES} samples with {LEAST_GENES} of the model's genes"
SIGNIFICANT = 0.05
_SURE = 0.9  # an invented day costs hours, and reading each sample alone little
_CERTAIN = 0.99
_UNLIKELY = 0.2
_TWO_AXES = 2.5  # a z-score
_FEW_GENES = 8
_SMALL = 20  # fewer samples often lie on a ring by chance
WIDEST_GAP = 8 / 24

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

    def undecided(self, hours: np.ndarray | float = np.nan) -> Self:
        """With the coverage ``unknown``: if the samples are bunched, nothing says at which hour."""
        chance = np.clip(self.spread.all_round, 0.02, _SURE)
        anywhere = np.nan_to_num(hours, nan=1 / len(GRID))
        posterior = chance * self.spread.posterior + (1 - chance) * anywhere
        return replace(self, coverage="unknown", posterior=posterior)

    def doubted(self, vague: bool) -> Self:
        """With the ring dropped; or, if the samples are ``vague`` alone, kept with wide arcs."""
        return self.undecided() if vague else replace(self, coverage="bunched")

    def outcome(self, width: float, period: float) -> str:
        """What to say after "The study". ``width`` is the ``span`` of the samples read alone."""
        if self.coverage == "round":
            return (
                "goes round the cycle, and was used as a cohort: each sample's phase depends on "
                "the others"
            )
        if self.coverage == "unknown":
            return (
                f"cannot show whether its samples go round the cycle (its clock has about "
                f"{self.spread.gain:.0%} of the model's amplitude). The phases suppose "
                "that they do, and the arcs allow that they do not"
            )
        if self.p_value > SIGNIFICANT:
            why = f"its genes do not vary together as a clock's do (p = {self.p_value:.2g})"
        elif self.spread.weak:
            why = "its clock is too weak to show whether its samples go round the cycle"
        elif self.spread.all_round > _UNLIKELY or not width < (1 - WIDEST_GAP) * period:
            why = "it is not clear that its samples go round the cycle"
        else:
            why = f"its samples do not seem to go round the cycle (most lie within {width:.0f} h)"
        return f"was read one sample at a time, since {why}"


def fit_cohort(
    cycle: Cycle,
    values: np.ndarray,
    *,
    vague: bool = False,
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
        Whether the samples, read alone, say next to nothing. Only then can the coverage be
        ``unknown``.
    goes_round
        Whether they are known to go round the cycle.
    known
        The hour of each sample, as a fraction of the cycle; NaN where it is unknown.
    covariates
        Samples × columns whose effects on each gene are taken out.
    """
    genes, used = usable(cycle, values)
    if len(genes) < LEAST_GENES or used.sum() < LEAST_SAMPLES:
        return None
    part = cycle.keep(genes)
    raw = filled(values[np.ix_(used, genes)] - part.level)
    columns = np.empty((len(raw), 0)) if covariates is None else covariates[used]
    columns = columns - columns.mean(axis=0)
    x = adjusted(raw, columns)
    hours = hour_priors(cycle.priors, np.full(len(raw), np.nan) if known is None else known[used])
    spread, p = fit_spread(part, x, hours), coherence(part, x, rng)
    spread = replace(spread, all_round=1.0) if goes_round else spread
    prior = np.where(np.isnan(hours), spread.density, hours)

    def refitted(kept: np.ndarray) -> tuple[Cycle, np.ndarray]:
        some = np.flatnonzero(kept[genes])
        start = {"prior": prior, "posterior": spread.posterior}
        moved, logs = refit(part.keep(some), raw[:, some], columns, gain=spread.gain, **start)
        if spread.weak and known is not None and len(some) >= LEAST_GENES:
            # Refitted, a weak clock's curves follow whatever else its genes share.
            logs = np.log(fit_spread(part.keep(some), x[:, some], hours).posterior / prior + 1e-30)
        return moved, logs

    bunched = CohortFit("bunched", used, p, spread, prior, spread.posterior, cycle, refitted)
    # So few genes can hardly pass the test, but can show a ring plainly.
    plain = len(genes) < _FEW_GENES and spread.all_round > _CERTAIN and p < 4 * SIGNIFICANT
    if p > SIGNIFICANT and not plain:
        return bunched
    if spread.all_round > (_CERTAIN if vague and len(raw) < _SMALL else _SURE):
        moved, logs = refitted(np.ones(len(cycle.level), bool))
        posterior, moved = tempered(logs + np.log(prior)), cycle.updated(genes, moved)
        if widest_gap(mean_phase(posterior)) < WIDEST_GAP:
            return replace(bunched, coverage="round", posterior=posterior, cycle=moved)
    likely = spread.all_round > (_SURE if len(raw) < _SMALL else 0.5)
    if len(raw) >= _SMALL and spread.weak:
        likely = spread.all_round > _UNLIKELY or second_axis(part, x) > _TWO_AXES
    return bunched.undecided(hours) if vague and likely else bunched


def hour_priors(priors: Priors, known: np.ndarray) -> np.ndarray:
    """What the hour of each sample says of its phase, on the grid; NaN where it is unknown."""
    stray = priors.off_schedule
    return (1 - stray) * von_mises(known, priors.time_sd) + stray / len(GRID)
