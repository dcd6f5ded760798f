"""The evidence that a gene follows one smooth curve at given times: a Gaussian process.

The curve's roughness and height, each series' level and the size of the noise are integrated out,
so the evidence for curves of any shape, and with any overlap, can be compared.
"""

from typing import NamedTuple

import numpy as np

from genedial.align.courses.series import Series

_SIGNAL_TO_NOISE = 4.0 ** np.arange(-1, 5)
_SHARED = 0.8  # of a gene's noise is taken to be like the other genes'


class Observed(NamedTuple):
    """Genes' values, and what their replicates add about the noise in them."""

    values: np.ndarray  # times × genes
    series: np.ndarray  # which level each time has
    squares: np.ndarray  # per gene, the replicates' sum of squares
    freedom: int  # of that sum

    @classmethod
    def of(cls, *courses: Series, one_level: bool = False) -> "Observed":
        pooled = [each.pooled() for each in courses]
        series = np.repeat(range(len(courses)), [len(each) for each in courses]) * (not one_level)
        squares = np.sum([freedom * (errors**2).sum(axis=0) for errors, freedom in pooled], axis=0)
        values = np.vstack([each.values for each in courses])
        return cls(values, series, squares, sum(freedom for _, freedom in pooled))

    @property
    def contrasts(self) -> np.ndarray:
        """An orthonormal basis of the values' departures from their levels."""
        levels = self.series[:, None] == np.arange(self.series.max() + 1)
        return np.linalg.qr(levels.astype(float), "complete")[0][:, levels.shape[1] :]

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


def shared_noise(observed: Observed, kernel: np.ndarray, smooth: int) -> np.ndarray:
    """Times × times: the covariance of the noise, up to each gene's own size.

    It is measured on what the genes leave of the kernel's ``smooth`` slowest shapes. Genes move
    together from sample to sample, so the others show which wiggles of a gene to discount.
    """
    free = observed.contrasts
    rough = free @ np.linalg.eigh(free.T @ kernel @ free)[1][:, :-smooth]
    left = rough.T @ observed.values
    left = left[:, left.any(axis=0)]
    size, genes = left.shape
    left /= np.linalg.norm(left, axis=0)
    excess = _SHARED * (size * left @ left.T - genes * np.eye(size)) / (genes + size)
    return np.eye(len(rough)) + rough @ excess @ rough.T


def evidence(
    observed: Observed, kernels: list[np.ndarray], noise: np.ndarray | None = None
) -> np.ndarray:
    """Per gene, the log Bayes factor of a curve with any of these correlations, against none."""
    free = observed.contrasts
    if noise is not None:
        free = np.linalg.solve(np.linalg.cholesky(free.T @ noise @ free), free.T).T
    flat = ((free.T @ observed.values) ** 2).sum(axis=0) + observed.squares + 1e-30
    logs = []
    for kernel in kernels:
        sizes, shapes = np.linalg.eigh(free.T @ kernel @ free)
        inflation = 1 + np.outer(_SIGNAL_TO_NOISE, np.maximum(sizes, 0) / max(sizes.mean(), 1e-9))
        left = (1 / inflation) @ ((free @ shapes).T @ observed.values) ** 2 + observed.squares
        penalty = np.log(inflation).sum(axis=1, keepdims=True) / 2
        logs.append(-observed.power * np.log((left + 1e-30) / flat) - penalty)
    stacked = np.vstack(logs)
    best = stacked.max(axis=0)
    return best + np.log(np.exp(stacked - best).mean(axis=0))
