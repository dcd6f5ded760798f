"""Read series of draws against an atlas's tables."""

from dataclasses import dataclass
from itertools import compress

import numpy as np

from genedial.clocks.atlas.evidence import agreement, together
from genedial.clocks.atlas.knock_outs import KnockOuts
from genedial.clocks.atlas.likelihood import Genes, mean_of, of_clock, of_others
from genedial.clocks.atlas.tissues import Tissues
from genedial.clocks.dial.model import DialModel

_DISAGREE = 0.25  # a Bayes factor for one phase against two
_STOPPED = np.log(10)
_UNEXPLAINED = 0.9  # of the SD between genes: a blend that leaves more names no tissue


@dataclass(frozen=True)
class AtlasReading:
    """A row per series.

    Attributes
    ----------
    logs, clock_logs
        The log-likelihood of the first draw's phase, from all genes and from the clock genes.
    weights
        Each tissue's part in the series; all 0 if it shows no tissue.
    apart
        Whether the other genes tell a time that the clock genes contradict.
    stopped
        Whether the clock genes look like no running clock.
    """

    logs: np.ndarray
    clock_logs: np.ndarray
    weights: np.ndarray
    apart: np.ndarray
    stopped: np.ndarray


class AtlasReader:
    """For series that have just the genes that are ``present``."""

    def __init__(
        self, tissues: Tissues, core: DialModel, knock_outs: KnockOuts | None, present: np.ndarray
    ) -> None:
        self.tissues, self.knock_outs, self.present = tissues, knock_outs, present
        self.levels = tissues.regression(present, within_species=True)
        self.naming = tissues.regression(present) if any(tissues.foreign) else None
        own = present[: tissues.clock]
        self.names = list(compress(core.genes, own))
        self.noise = core.reference.cycle.noise[np.ix_(own, own)]

    def read(self, values: np.ndarray, lag: np.ndarray) -> AtlasReading:
        """For series × draws × the atlas's genes, with lags as fractions of the cycle."""
        tissues, levels, priors = self.tissues, self.levels, self.tissues.priors
        own, rest = np.s_[: levels.clock], np.s_[levels.clock :]
        values = values.astype(np.float32).take(genes := np.flatnonzero(self.present), axis=2)
        fit = levels.fit(means := mean_of(values))
        nearest = tissues.weights((self.naming.fit(means) if self.naming else fit).shares)
        stretch, scale = tissues.stretch(levels, fit)[:, None], fit.scale[:, None]
        shown = stretch > priors.no_levels
        weights = tissues.weights(np.where(shown, fit.shares, tissues.prior))
        stretch = np.where(shown, stretch.clip(*priors.stretch), 1)[..., None]

        def part(columns: slice, table: str) -> Genes:
            curve = stretch * tissues.blend(table, weights).take(genes[columns], axis=2)
            return Genes(fit.residuals[:, columns], values[..., columns], curve, lag)

        clock_genes, variance = part(own, "clock_curves"), (scale * levels.offset) ** 2
        clock = of_clock(priors, clock_genes, levels.offset[own], self.noise, scale)
        noise = tissues.blend("noise", weights).take(genes[rest], axis=1) ** 2
        spread = np.where(fit.detected[:, rest], variance[:, rest] + noise, np.inf)
        others = of_others(priors, part(rest, "curves"), spread, noise, levels.profiles[:, rest])
        logs, agreed = together(clock, others), agreement(clock, others)
        odds = np.full(len(values), -np.inf)
        if self.knock_outs:
            odds = self.knock_outs.log_odds(priors, self.names, clock_genes, variance[:, own])
        if lag.shape[1] > 1:  # changes between draws also show whether the clock moves
            stopped = np.maximum(odds, clock.against_running) > _STOPPED
        else:
            stopped = odds > np.log(agreed)  # a running clock also keeps the other genes in step
            logs[stopped] = others.phases[stopped]
        shown &= (levels.contrast(fit.residuals) < _UNEXPLAINED * fit.contrast)[:, None]
        return AtlasReading(logs, clock.total, nearest * shown, agreed < _DISAGREE, stopped)
