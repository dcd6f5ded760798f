"""Whether a sample's clock genes sit where a broken clock holds them, and no hour does."""

from collections.abc import Sequence
from math import log
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from genedial.clocks.atlas.likelihood import Genes
from genedial.clocks.atlas.priors import AtlasPriors
from genedial.cycle.grid import grid_basis, log_mean
from genedial.cycle.priors import Positive, Share
from genedial.record import Record

Pattern = dict[str, Annotated[float, Field(ge=-10, le=10)]]


class KnockOuts(Record):
    """The states in which a clock stops when one of its arms is lost.

    Attributes
    ----------
    patterns
        For each kind, the genes' levels in their own amplitudes: 1 is the peak, and −1 the trough.
        A deleted gene is left out, since what remains of its transcript may read high or low.
    odds
        Of any of them, against a running clock.
    gains
        How far the patterns may be stretched.
    healthy_sd, pattern_sd, deleted_sd
        How far a gene strays from its curve and from a pattern, in amplitudes; and a deleted gene
        from its level, in log2.
    """

    patterns: Annotated[dict[str, Pattern], Field(min_length=1, max_length=50)]
    odds: Share = 0.2
    gains: Annotated[tuple[Positive, ...], Field(min_length=1, max_length=50)] = (0.7, 1.0, 1.4)
    healthy_sd: Positive = 0.15
    pattern_sd: Positive = 0.35
    deleted_sd: Positive = 1.5

    def log_odds(
        self, priors: AtlasPriors, names: Sequence[str], genes: Genes, variance: np.ndarray
    ) -> np.ndarray:
        """For each series' mean, given the genes' names and the variance of their levels."""
        amplitude = np.hypot(genes.curve[:, 0], genes.curve[:, 1])

        def density(
            states: np.ndarray, sizes: Sequence[float], sd: float, more: Any = 0
        ) -> np.ndarray:
            """Sizes × states × series. Each gene has its own tails, so no one of them decides."""
            size = np.array(sizes, np.float32)[:, None, None, None]
            spread = variance + (sd * size * amplitude) ** 2 + more
            misfit = np.log1p((genes.residual - size * states) ** 2 / (priors.tails * spread))
            return -((priors.tails + 1) * misfit.sum(axis=3) + np.log(spread).sum(axis=3)) / 2

        hours = grid_basis(2)[:, ::4].astype(np.float32)
        hourly = np.tensordot(hours, genes.curves()[1], (0, 1))
        prior = np.log(np.multiply(priors.amplitude_prior, len(priors.amplitudes)))[:, None, None]
        healthy = prior + density(hourly, priors.amplitudes, self.healthy_sd)
        levels = np.array([[[own.get(g, np.nan) for g in names]] for own in self.patterns.values()])
        deleted = np.isnan(levels) * self.deleted_sd**2
        broken = density(np.nan_to_num(levels) * amplitude, self.gains, self.pattern_sd, deleted)
        of_broken, of_healthy = (
            log_mean(logs.reshape(-1, len(variance)).T)[:, 0] for logs in (broken, healthy)
        )
        return log(self.odds) + of_broken - of_healthy
