"""How close phases are to the truth, with intervals and a null that respect subjects."""

from dataclasses import asdict, dataclass, field
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from genedial import circular, parallel
from genedial.clocks.draws import errors
from genedial.stats.resampling import p_value, resample

METRICS = ("median_error", "mean_error", "nauc", "within_2h")
_RESAMPLES = 1000


@dataclass(frozen=True)
class Accuracy:
    """Errors are in hours. A sample without a phase counts as chance: a quarter of the period.

    Attributes
    ----------
    nauc
        The area under the error's distribution function, 1 − mean error / 12 (Braun 2018).
    intervals
        A 95% interval for each metric, from resampling subjects; none with only one subject.
    null_nauc
        The nAUC of each of 1,000 random turns of each subject's phases.
    p_value
        The share of those turns that did as well as the phases themselves.
    """

    median_error: float
    mean_error: float
    nauc: float
    within_2h: float
    samples: int
    blank: int
    intervals: dict[str, tuple[float, float]]
    p_value: float
    null_nauc: np.ndarray = field(repr=False)

    def summary(self) -> dict[str, Any]:
        middle = np.quantile(self.null_nauc, [0.025, 0.975]).tolist()
        return asdict(self) | {"null_nauc": middle}


def accuracy(
    phase: ArrayLike,
    truth: ArrayLike,
    subject: ArrayLike | None = None,
    *,
    period: float = circular.DAY,
    rng: parallel.Rng = 0,
    jobs: int = -1,
) -> Accuracy:
    """Score phases against the truth. Samples of unknown truth are left out.

    Parameters
    ----------
    phase, truth, period
        In hours.
    subject
        Each sample's subject, which is the unit of resampling; by default, the sample.
    rng, jobs
        The seed of the resamples, and how many threads; -1 is one per core.

    Returns
    -------
    Accuracy

    Examples
    --------
    >>> genedial.evaluate.accuracy([23, 7], [1, 7]).mean_error
    1.0
    """
    truth = np.asarray(truth, float)
    known = ~np.isnan(truth)
    gap = np.asarray(phase, float)[known] - truth[known]
    names = np.arange(len(truth)) if subject is None else np.asarray(subject)
    unit = pd.factorize(names[known], sort=True)[0]
    found = _metrics(errors(gap, 0, period), period)
    task = partial(_resample, gap, unit, period)
    drawn = resample(task, _RESAMPLES, rng=rng, jobs=jobs)
    bounds = np.quantile(drawn[:, :-1], [0.025, 0.975], axis=0).T.tolist()
    intervals = dict(zip(METRICS, map(tuple, bounds), strict=True)) if unit.any() else {}
    null, blank = drawn[:, -1], int(np.isnan(gap).sum())
    return Accuracy(*found, len(gap), blank, intervals, float(p_value(found[2], null)), null)


def _metrics(error: np.ndarray, period: float) -> tuple[float, float, float, float]:
    mean = float(error.mean())
    return float(np.median(error)), mean, 1 - 2 * mean / period, float((error <= 2).mean())


def _resample(
    gap: np.ndarray, unit: np.ndarray, period: float, rng: np.random.Generator, resamples: int
) -> np.ndarray:
    """Rows of the metrics of a resample of subjects, then the nAUC of a random turn of each."""
    count, error = unit.max() + 1, errors(gap, 0, period)
    rows = []
    for _ in range(resamples):
        copies = np.bincount(rng.integers(count, size=count), minlength=count)[unit]
        turned = errors(gap, rng.uniform(0, period, count)[unit], period)
        rows.append([*_metrics(error.repeat(copies), period), 1 - 2 * turned.mean() / period])
    return np.array(rows)
