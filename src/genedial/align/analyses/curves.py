"""The evidence that a gene follows one smooth curve at given times: a Gaussian process.

The curve's roughness and height, each series' level and the size of the noise are integrated out,
so the evidence for curves of any shape, and with any overlap, can be compared.
"""

from typing import NamedTuple

import numpy as np

from genedial.align.courses.series import Series

_SIGNAL_TO_NOISE = 4.0 ** np.arange(-1, 5)


class Observed(NamedTuple):
    """Genes' values, and what their replicates add about the noise in them."""

    values: np.ndarray  # times × genes
    series: np.ndarray  # which level each time has
    squares: np.ndarray  # per gene, the replicates' sum of squares
    freedom: int  # of that sum

    @classmethod
    def of(cls, *courses: Series, one_level: bool = False) -> "Observed":
        pooled = [each.replicates.pooled() for each in courses]
        series = np.repeat(range(len(courses)), [len(each) for each in courses]) * (not one_level)
        squares = np.sum([freedom * (errors**2).sum(axis=0) for errors, freedom in pooled], axis=0)
        return cls(
            np.vstack([each.values for each in courses]),
            series,
            squares,
            sum(freedom for _, freedom in pooled),
        )

    @property
    def power(self) -> float:
        """The evidence is a sum of squares to the minus this power."""
        return (len(self.values) - self.series.max() - 1 + self.freedom) / 2


def correlations(time: np.ndarray, width: float, period: float | None) -> np.ndarray:
    """Between the curve's values at these times."""
    apart = time - time[:, None]
    if period:
        apart = np.sin(np.pi * apart / period) * period / np.pi
    return np.exp(-((apart / width) ** 2) / 2)


def evidence(observed: Observed, kernels: list[np.ndarray]) -> np.ndarray:
    """Per gene, the log Bayes factor of a curve with any of these correlations, against none."""
    levels = observed.series[:, None] == np.arange(observed.series.max() + 1)
    free = np.linalg.qr(levels.astype(float), "complete")[0][:, levels.shape[1] :]
    flat = ((free.T @ observed.values) ** 2).sum(axis=0) + observed.squares + 1e-30
    logs = []
    for kernel in kernels:
        sizes, shapes = np.linalg.eigh(free.T @ kernel @ free)
        inflation = 1 + np.outer(_SIGNAL_TO_NOISE, np.maximum(sizes, 0) / max(sizes.mean(), 1e-9))
        left = (
            (1 / inflation) @ ((free @ shapes).T @ observed.values) ** 2 + observed.squares + 1e-30
        )
        logs.append(
            -observed.power * np.log(left / flat) - np.log(inflation).sum(axis=1)[:, None] / 2
        )
    stacked = np.vstack(logs)
    best = stacked.max(axis=0)
    return best + np.log(np.exp(stacked - best).mean(axis=0))
