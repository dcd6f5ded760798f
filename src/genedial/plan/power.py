"""What ``rhythms`` is expected to find in a study with given times."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from genedial.circular import DAY
from genedial.plan.schedules import PEAKS, information, scatter
from genedial.plan.transcriptome import Transcriptome, rejected
from genedial.rhythm.compare.changes import MOST_WEIGHT

_MOST_ROUNDS = 100


@dataclass(frozen=True, eq=False)
class Forecast:
    """A study that samples each group at ``times``.

    ``change`` multiplies every wave of a second group: its size is the ratio of amplitudes, and
    its angle the delay. Without it there is one group, and the test is for a rhythm.
    """

    tissue: Transcriptome
    times: np.ndarray
    change: complex | None
    fdr: float

    @cached_property
    def known(self) -> np.ndarray:
        return information(scatter(self.times))

    @cached_property
    def df(self) -> float:
        return self.tissue.df(len(self.times)) * (1 if self.change is None else 2)

    @cached_property
    def threshold(self) -> float:
        """The p-value at which Benjamini and Hochberg's rule stops, given the expected finds."""
        genes = self.tissue.genes
        noncentrality, weights = self._tests(self.tissue.signal, self.known)
        total, threshold = (weights * genes).sum(), self.fdr
        for _ in range(_MOST_ROUNDS):
            levels = np.minimum(threshold * weights * genes.sum() / total, self.fdr)
            found = (genes * rejected(levels, self.df, noncentrality)).sum()
            before, threshold = threshold, self.fdr * max(found, 1) / genes.sum()
            if threshold > 0.998 * before:
                break
        return threshold * genes.sum() / total

    def found(self, known: np.ndarray | None = None) -> np.ndarray:
        """The expected discoveries at each peak; with ``known``, had the times that information."""
        power = self._power(self.tissue.signal, self.known if known is None else known)
        return (self.tissue.genes * power).sum(axis=0)

    def power(self, amplitude: float) -> np.ndarray:
        """The chance of finding a gene of this amplitude, at each peak, over the genes' noise."""
        return self._power((amplitude / self.tissue.noise[:, None]) ** 2, self.known).mean(axis=0)

    def gain(self, known: np.ndarray) -> np.ndarray:
        """The expected discoveries of many other designs (rows), at this one's threshold."""
        levels, found = self._table
        return sum(map(np.interp, self._turned(known).T, [levels] * len(PEAKS), found.T))  # type: ignore[return-value]

    @cached_property
    def _table(self) -> tuple[np.ndarray, np.ndarray]:
        levels = np.linspace(0, len(self.times), 17)
        return levels, np.array([self.found(np.full(len(PEAKS), level)) for level in levels])

    def _turned(self, known: np.ndarray, wave: complex | None = None) -> np.ndarray:
        """The information on each peak's multiple by ``wave``; by default, the one tested."""
        if wave is None:
            wave = 1 if self.change is None else self.change - 1
        # Information is a constant plus a wave of half a day, so three peaks give any other.
        angle, quarter = 2 * np.angle(wave), int(DAY // 8)
        mean = known.mean(axis=-1, keepdims=True)
        ahead = np.roll(known, -quarter, axis=-1)
        return mean + (known - mean) * np.cos(angle) + (ahead - mean) * np.sin(angle)

    def _tests(self, signal: np.ndarray, known: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each test's noncentrality, and the weight that ``rhythms`` is expected to give it."""
        if self.change is None:
            return signal * known, np.ones(1)
        apart, together = (
            signal * abs(wave) ** 2 * self._turned(known, wave) / 2
            for wave in (self.change - 1, self.change + 1)
        )
        statistic = (1 + together / 2) * (self.df + 2) / (self.df + 2 + apart)
        return apart, 0.5 + np.minimum(statistic, MOST_WEIGHT)

    def _power(self, signal: np.ndarray, known: np.ndarray) -> np.ndarray:
        noncentrality, weights = self._tests(signal, known)
        return rejected(np.minimum(self.threshold * weights, self.fdr), self.df, noncentrality)
