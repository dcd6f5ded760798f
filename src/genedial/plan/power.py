"""What ``rhythms`` is expected to find in a study with given times."""

from functools import cached_property

import numpy as np

from genedial.circular import DAY
from genedial.plan.schedules import PEAKS, information, scatter
from genedial.plan.transcriptome import Transcriptome, rejected
from genedial.rhythm.compare.changes import MOST_WEIGHT

_MOST_ROUNDS = 100


class Forecast:
    """A study that samples each group at ``times``.

    ``change`` multiplies every wave of a second group: its size is the ratio of amplitudes, and
    its angle the delay. Without it there is one group, and the test is for a rhythm.
    """

    def __init__(
        self, tissue: Transcriptome, times: np.ndarray, change: complex | None, fdr: float
    ) -> None:
        self.tissue, self.times, self.change, self.fdr = tissue, times, change, fdr
        self.scatter, self.df = scatter(times), tissue.df(len(times)) * (1 if change is None else 2)

    @cached_property
    def threshold(self) -> float:
        """The p-value at which Benjamini and Hochberg's rule stops, given the expected finds."""
        genes = self.tissue.genes
        noncentrality, weights = self._tests(self.tissue.signal, self.scatter)
        total, threshold = (weights * genes).sum(), self.fdr
        for _ in range(_MOST_ROUNDS):
            levels = np.minimum(threshold * weights * genes.sum() / total, self.fdr)
            found = (genes * rejected(levels, self.df, noncentrality)).sum()
            before, threshold = threshold, self.fdr * max(found, 1) / genes.sum()
            if threshold > 0.998 * before:
                break
        return threshold * genes.sum() / total

    def found(self, scatter: np.ndarray) -> np.ndarray:
        """The expected discoveries at each peak, at this threshold, from times of that scatter."""
        return (self.tissue.genes * self._power(self.tissue.signal, scatter)).sum(axis=0)

    def power(self, amplitude: float) -> np.ndarray:
        """The chance of finding a gene of this amplitude, at each peak, over the genes' noise."""
        return self._power((amplitude / self.tissue.noise[:, None]) ** 2, self.scatter).mean(axis=0)

    def gain(self, scatters: np.ndarray) -> np.ndarray:
        """The expected discoveries of many other designs, at this one's threshold."""
        levels, found = self._table
        known = _turned(scatters, 1 if self.change is None else self.change - 1)
        return np.sum(list(map(np.interp, known.T, [levels] * len(PEAKS), found.T)), axis=0)

    @cached_property
    def _table(self) -> tuple[np.ndarray, np.ndarray]:
        levels = np.linspace(0, len(self.times), 17)
        return levels, np.array([self.found(level * np.eye(2)) for level in levels])

    def _tests(self, signal: np.ndarray, scatter: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each test's noncentrality, and the weight that ``rhythms`` is expected to give it."""
        if self.change is None:
            return signal * information(scatter), np.ones(1)
        apart, together = (
            signal * abs(wave) ** 2 * _turned(scatter, wave) / 2
            for wave in (self.change - 1, self.change + 1)
        )
        statistic = (1 + together / 2) * (self.df + 2) / (self.df + 2 + apart)
        return apart, 0.5 + np.minimum(statistic, MOST_WEIGHT)

    def _power(self, signal: np.ndarray, scatter: np.ndarray) -> np.ndarray:
        noncentrality, weights = self._tests(signal, scatter)
        return rejected(np.minimum(self.threshold * weights, self.fdr), self.df, noncentrality)


def _turned(scatters: np.ndarray, wave: complex) -> np.ndarray:
    """The information on each peak's multiple by ``wave``."""
    return information(scatters, PEAKS + np.angle(wave) * DAY / (2 * np.pi))
