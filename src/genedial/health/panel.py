"""The clock genes of one group of samples, freed of what moves every gene of a sample."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from genedial import circular
from genedial.cycle.curves import Cycle
from genedial.stats.groups import centred_by, means_by
from genedial.stats.harmonic import least_squares

LEAST_SAMPLES = 5
LEAST_GENES = 4
_LEAST_OTHERS = 100
LEAST_PRESENT = 0.7
_LEAST_SPREAD = 0.15  # see round_the_day; even sampling gives 0.5, and half a day 0.09
_LEAST_SERIES = 4
_UNNORMALISED = 0.3  # log2; normalised samples are seldom shifted by more, as an SD
_LEAST_ARM = 0.1  # of the panel's information


@dataclass(frozen=True)
class ClockGenes:
    """Samples × the clock's genes, with what is known of each sample.

    Attributes
    ----------
    rows
        The samples' places in the data set.
    phase
        The phase that the sampling time implies, as a fraction of the cycle; NaN if untimed.
    others
        Expressed genes at large, which show how far a whole sample is shifted, and how noisy it is.
    unchosen
        Whether ``others`` stand for a whole transcriptome, and not for a panel chosen to differ.
    weight
        1, or less for a sample that is noisier than most of its group.
    strength_of
        Gives the healthy amplitude in the tissue of some ``rows``; see ``tissue.strength``.
    """

    cycle: Cycle
    genes: np.ndarray
    values: np.ndarray
    rows: np.ndarray
    phase: np.ndarray
    subject: np.ndarray
    series: np.ndarray
    others: np.ndarray
    unchosen: bool
    weight: np.ndarray
    strength_of: Callable[[np.ndarray], float]

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, which: np.ndarray) -> Self:
        fields = ("values", "rows", "phase", "subject", "series", "others", "weight")
        return replace(self, **{name: getattr(self, name)[which] for name in fields})

    def thinned(self, most: int) -> Self:
        """At random, since every third sample of a file may be of one hour."""
        if len(self) <= most:
            return self
        return self.take(np.random.default_rng(0).permutation(len(self))[:most])

    def keep(self, which: np.ndarray) -> Self:
        cycle = self.cycle.keep(np.flatnonzero(which))
        return replace(self, cycle=cycle, genes=self.genes[which], values=self.values[:, which])

    @property
    def timed(self) -> np.ndarray:
        return ~np.isnan(self.phase)

    @cached_property
    def level(self) -> np.ndarray:
        """Each gene's mean; 0 if no sample has it."""
        return np.nan_to_num(means_by(self.values, np.zeros(len(self), int))[0])

    @cached_property
    def round_the_day(self) -> bool:
        """Whether enough samples have times, and these spread enough to show a whole wave."""
        points = circular.to_unit(self.phase[self.timed], 1.0)
        enough = len(points) >= max(LEAST_SAMPLES, len(self) / 2)
        return enough and bool(np.linalg.eigvalsh(np.cov(points.T, bias=True))[0] > _LEAST_SPREAD)

    @cached_property
    def wave(self) -> np.ndarray:
        """Each gene's first harmonic in the model, as a complex number."""
        return self.cycle.curve[0] + 1j * self.cycle.curve[1]

    @cached_property
    def arms(self) -> np.ndarray:
        """Masks (arms × genes) of the genes that peak together, and of those that peak opposite.

        In mammals those are BMAL1's targets, and BMAL1 with the other targets of REV-ERB. A panel
        with too little of the second has one arm.
        """
        signal = self.wave**2 / np.diag(self.cycle.noise)
        side = (self.wave * np.exp(-0.5j * np.angle(signal.sum()))).real > 0
        arms = np.array([side, ~side])
        information = arms @ np.abs(signal)
        if arms.sum(axis=1).min() < 2 or information.min() <= _LEAST_ARM * information.sum():
            return np.ones((1, len(side)), bool)
        return arms

    def measured(self) -> np.ndarray:
        """The genes that most samples have. One at the limit of detection is flat for no reason."""
        above = (self.values > np.fmin.reduce(self.values)).mean(axis=0)
        return (np.isfinite(self.values).mean(axis=0) >= LEAST_PRESENT) & (above >= 0.5)

    def normalised(self) -> Self:
        """Without each sample's shift or each time course's own levels, and with weights."""
        if self.others.shape[1] >= _LEAST_OTHERS:
            deviations = self.others - np.median(self.others, axis=0)
            shift = np.median(deviations, axis=1)
            noise = np.median(np.abs(deviations - shift[:, None]), axis=1) + 1e-6
            weight = np.minimum(np.median(noise) / noise, 1) ** 2
        else:
            shift, weight = self._own_shift(), self.weight
        values = self.values - shift[:, None]
        series = np.unique(self.series, return_inverse=True)[1]
        if series.max() > 1 and np.bincount(series).min() >= _LEAST_SERIES and self.timed.all():
            balance = np.hypot(*means_by(circular.to_unit(self.phase, 1.0), series).T)
            if balance.max() < 0.3:  # only then is a series' mean its level
                values = centred_by(values, series) + self.level
        return replace(self, values=values, weight=weight.astype(float))

    def _own_shift(self) -> np.ndarray:
        """What a sample's genes share beside the clock, if that is too large to be biology."""
        if len(self.arms) < 2:  # then a shift and the clock look alike
            return np.zeros(len(self))
        x = np.nan_to_num(self.values - self.level)
        terms = np.column_stack([np.ones(len(self.genes)), self.cycle.curve[:2].T])
        inverse = least_squares(terms, np.eye(len(terms)))
        shift = x @ inverse[0]
        noise = (x - x @ inverse.T @ terms.T).var() * (inverse[0] ** 2).sum()
        follows = (x @ inverse[1:].T).var(axis=0).sum() * self.cycle.rhythmic_variance.mean()
        return shift * (shift.var() - noise > _UNNORMALISED**2 + 0.1 * follows)
