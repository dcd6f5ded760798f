"""Log-likelihood curves round the cycle, and what is read from them: peaks and Θ."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from genedial import circular

STEPS = 144  # ten minutes apart in a day
GRID = np.arange(STEPS) / STEPS
_ETA, _EPSILON = 0.35, 0.4
_LOG_RATIO = np.log(_ETA * (1 + _EPSILON + np.cos(2 * np.pi * GRID)))
# Row i is the threshold's shape for a peak at step i: a look-up in place of a cosine per sample.
_LOG_RATIOS = sliding_window_view(np.tile(_LOG_RATIO, 2), STEPS)[:0:-1].copy()


@dataclass(frozen=True, eq=False)
class Curves:
    """TimeTeller's log L(t) for some samples.

    Attributes
    ----------
    loglik
        Samples × ``times``. A sample that cannot be scored has a row of NaN.
    period
        The length of the cycle, in hours.
    """

    loglik: np.ndarray
    period: float

    @property
    def times(self) -> np.ndarray:
        """The phases at which the curves are evaluated, in hours."""
        return GRID * self.period

    @cached_property
    def _top(self) -> np.ndarray:
        return self.loglik.argmax(axis=1)

    def _at(self, step: np.ndarray) -> np.ndarray:
        return self.loglik[np.arange(len(step)), step % STEPS]

    def _summit(self, step: np.ndarray) -> np.ndarray:
        """The phase at the top of the parabola through a local maximum and its neighbours."""
        height = self._at(step)
        rise, fall = height - self._at(step - 1), height - self._at(step + 1)
        shift = (rise - fall) / (2 * np.maximum(rise + fall, 1e-12))
        return circular.wrap((step + shift) * (self.period / STEPS), self.period)

    @cached_property
    def height(self) -> np.ndarray:
        """Each curve's highest value."""
        return self._at(self._top)

    def threshold(self) -> np.ndarray:
        """log [L(T) η (1 + ε + cos 2π(t − T)/period)], where T is each curve's peak."""
        threshold = _LOG_RATIOS[self._top]
        threshold += self.height[:, None]
        return threshold

    @cached_property
    def theta(self) -> np.ndarray:
        """The share of the cycle in which each curve reaches its threshold."""
        margin = self.threshold()
        np.subtract(self.loglik, margin, out=margin)
        inside = margin >= 0
        # Counting steps would round a sharp peak's Θ to 1/144, so each crossing is interpolated.
        row, step = np.divmod(np.flatnonzero(inside != np.roll(inside, -1, axis=1)), STEPS)
        before, after = margin[row, step], margin[row, (step + 1) % STEPS]
        edge = (step + before / (before - after)) * np.where(before >= 0, 1, -1)
        steps = np.bincount(row, edge, len(margin)) + STEPS * inside[:, 0]
        return np.where(np.isnan(self.height), np.nan, steps / STEPS)

    @property
    def phase(self) -> np.ndarray:
        """Where each curve peaks, in hours; NaN where it is so flat that Θ is 1."""
        return np.where(self.theta < 1, self._summit(self._top), np.nan)

    def second_peak(self) -> tuple[np.ndarray, np.ndarray]:
        """The phase and height of the next highest local maximum; NaN where there is none."""
        rising = self.loglik > np.roll(self.loglik, 1, axis=1)
        peaks = rising & ~np.roll(rising, -1, axis=1)
        rows = np.arange(len(peaks))
        peaks[rows, self._top] = False
        step = np.where(peaks, self.loglik, -np.inf).argmax(axis=1)
        blank = np.where(peaks[rows, step] & (self.theta < 1), 0, np.nan)
        return self._summit(step) + blank, self._at(step) + blank
