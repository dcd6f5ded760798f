"""Read series of draws against an atlas's tables."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from genedial.clocks.atlas.evidence import Evidence, agreement, together
from genedial.clocks.atlas.levels import LevelRegression
from genedial.clocks.atlas.likelihood import Genes, of_clock, of_others
from genedial.clocks.atlas.tissues import Tissues
from genedial.cycle.draws import Draws
from genedial.cycle.grid import STEPS

_BLOCK = 32
_DISAGREE = 0.25  # a Bayes factor for one phase against two
_STOPPED = np.log(10)
_FAMILIAR = 0.5  # the weight of the nearest tissue

_NO_CLOCK = (
    "the clock genes show no running clock, or a very weak one, so any phase is that of the "
    "tissue's other genes, which also follow food and light"
)
_TWO_TIMES = (
    "the clock genes (clock_phase) and the tissue's other genes tell different times, as they do "
    "under feeding at the wrong hours or with a broken clock"
)
_UNFAMILIAR = "no tissue of the atlas is close, and the nearest is named"


@dataclass(frozen=True)
class AtlasReading:
    """A row per series; flat and empty for one that has clock genes alone.

    Attributes
    ----------
    reach
        How far the other genes are to be trusted, from 0 for a handful of them to 1.
    logs, clock_logs
        The log-likelihood of the first draw's phase, from all genes and from the clock genes.
    weights
        Each tissue's part in the series; all 0 if it shows no tissue.
    apart
        Whether the other genes tell a time that the clock genes contradict.
    stopped
        Whether the clock genes look like no running clock.
    """

    reach: np.ndarray
    logs: np.ndarray
    clock_logs: np.ndarray
    weights: np.ndarray
    apart: np.ndarray
    stopped: np.ndarray

    def notes(self, series: np.ndarray, total: int) -> tuple[str, ...]:
        """Given the series of each sample that was read by both kinds of gene, out of so many."""
        top = self.weights.max(axis=1)
        found = {
            _NO_CLOCK: self.stopped,
            _TWO_TIMES: self.apart & ~self.stopped,
            _UNFAMILIAR: (top > 0) & (top < _FAMILIAR),
        }
        counts = {finding: np.count_nonzero(mask[series]) for finding, mask in found.items()}
        return tuple(f"In {n:,} of {total:,} samples {what}." for what, n in counts.items() if n)


def read(tissues: Tissues, draws: Draws, period: float, clock_noise: np.ndarray) -> AtlasReading:
    """``clock_noise`` is the covariance of the clock genes from one draw to the next."""
    count, size = len(draws.sizes), len(clock_noise)
    logs, clock_logs = np.zeros((2, count, STEPS))
    weights, flags = np.zeros((count, len(tissues.names))), np.zeros((2, count), bool)
    found = AtlasReading(np.zeros(count), logs, clock_logs, weights, *flags)
    others = np.count_nonzero(~np.isnan(draws.values[:, size:]), axis=1)
    priors = tissues.priors
    np.maximum.at(found.reach, draws.group, (others - priors.least_genes) / priors.enough_genes)
    found.reach.clip(max=1, out=found.reach)
    if not found.reach.any():
        return found
    members = np.split(np.argsort(draws.group, kind="stable"), np.cumsum(draws.sizes)[:-1])
    for present, series in _by_gaps(draws, members, np.flatnonzero(found.reach)):
        regression = tissues.regression(present, within_species=True)
        genes = np.flatnonzero(present)
        naming = tissues.regression(present) if any(tissues.foreign) else None
        noise = clock_noise[np.ix_(*[present[:size]] * 2)]
        for block in np.split(series, range(_BLOCK, len(series), _BLOCK)):
            values = [draws.values[members[s]].take(genes, 1).astype(np.float32) for s in block]
            times = [draws.time[members[s]] / period for s in block]
            weighed = _weigh(tissues, regression, naming, genes, values, times, noise)
            for s, (own, clock, rest) in zip(block, weighed, strict=True):
                weights[s], logs[s], clock_logs[s] = own, together(clock, rest), clock.total
                found.apart[s] = agreement(clock, rest) < _DISAGREE
                found.stopped[s] = clock.against_running > _STOPPED
    return found


def _weigh(
    tissues: Tissues,
    regression: LevelRegression,
    naming: LevelRegression | None,
    genes: np.ndarray,
    values: list[np.ndarray],
    times: list[np.ndarray],
    clock_noise: np.ndarray,
) -> Iterator[tuple[np.ndarray, Evidence, Evidence]]:
    """For each series: its tissues' weights, and the evidence of the clock and the other genes."""
    priors = tissues.priors
    clock, rest = slice(regression.clock), slice(regression.clock, None)
    means = np.array([v[0] if len(v) == 1 else np.nanmean(v, 0) for v in values])
    fit = regression.fit(means)
    nearest = tissues.weights((naming.fit(means) if naming else fit).shares)
    stretch = tissues.stretch(regression, fit)[:, None]
    shown = stretch > priors.no_levels
    weights = tissues.weights(np.where(shown, fit.shares, tissues.prior))
    stretch = np.where(shown, stretch.clip(*priors.stretch), 1)[..., None]
    clock_curves = stretch * tissues.blend("clock_curves", weights)[..., genes[clock]]
    curves = stretch * tissues.blend("curves", weights).take(genes[rest], axis=2)
    noise = tissues.blend("noise", weights).take(genes[rest], axis=1) ** 2
    variance = (fit.scale[:, None] * regression.offset[rest]) ** 2 + noise
    variance[~fit.detected[:, rest]] = np.inf
    for i, (x, own, time) in enumerate(zip(fit.residuals, values, times, strict=True)):
        lag = np.nan_to_num(time - time.min())
        clock_genes = Genes(x[clock], own[:, clock], lag, clock_curves[i])
        other_genes = Genes(x[rest], own[:, rest], lag, curves[i])
        yield (
            nearest[i] * shown[i],
            of_clock(priors, clock_genes, regression.offset[clock], clock_noise, fit.scale[i]),
            of_others(priors, other_genes, variance[i], noise[i], regression.profiles[:, rest]),
        )


def _by_gaps(
    draws: Draws, members: list[np.ndarray], series: np.ndarray
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Each set of genes that some series have, with those series."""
    alike: dict[bytes, list[int]] = {}
    for one in series:
        present = ~np.isnan(draws.values[members[one]]).all(axis=0)
        alike.setdefault(present.tobytes(), []).append(one)
    for present, same in alike.items():
        yield np.frombuffer(present, bool), np.array(same)
