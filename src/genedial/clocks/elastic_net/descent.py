"""Block coordinate descent along a path of penalties."""

import numpy as np
from numba import njit

_MOST_SWEEPS = 100_000
_FLAGS = {"reassoc", "contract", "nsz", "arcp"}
kernel = njit(cache=True, nogil=True, fastmath=_FLAGS, error_model="numpy")


@kernel
def moments(x, weight):
    mean, scale = np.zeros(len(x), x.dtype), np.zeros(len(x), x.dtype)
    for gene in range(len(x)):
        first = second = x.dtype.type(0)
        for i in range(x.shape[1]):
            first += weight[i] * x[gene, i]
            second += weight[i] * x[gene, i] * x[gene, i]
        variance = second - first * first
        if variance > 1e-5 * second:
            mean[gene], scale[gene] = first, 1 / np.sqrt(variance)
    return mean, scale


@kernel
def sweep(x, weight, mean, scale, coef, residual, genes, lasso, ridge, slack):
    real = x.dtype.type
    largest = real(0)
    for gene in genes:
        a = b = real(0)
        for i in range(x.shape[1]):
            value = x[gene, i] * weight[i]
            a += value * residual[0, i]
            b += value * residual[1, i]
        a = a * scale[gene] + coef[gene, 0]
        b = b * scale[gene] + coef[gene, 1]
        norm = np.sqrt(a * a + b * b)
        slack[gene] = 1 - norm / lasso
        shrink = (norm - lasso) / (norm * (1 + ridge)) if norm > lasso else 0.0
        da, db = real(a * shrink - coef[gene, 0]), real(b * shrink - coef[gene, 1])
        if da == 0 and db == 0:
            continue
        coef[gene, 0], coef[gene, 1] = a * shrink, b * shrink
        largest = max(largest, da * da + db * db)
        da, db, centre = da * scale[gene], db * scale[gene], mean[gene]
        for i in range(x.shape[1]):
            value = x[gene, i] - centre
            residual[0, i] -= da * value
            residual[1, i] -= db * value
    return largest


@kernel
def descend(x, weight, mean, scale, coef, residual, penalties, alpha, tolerance):
    residuals = np.zeros((len(penalties), 2, x.shape[1]), x.dtype)
    sizes = np.zeros(len(penalties), np.int64)
    slack = np.zeros(len(x), x.dtype)
    every = np.arange(len(x))
    for step in range(len(penalties)):
        lasso, ridge = penalties[step] * alpha, penalties[step] * (1 - alpha)
        while sweep(x, weight, mean, scale, coef, residual, every, lasso, ridge, slack) > tolerance:
            active = np.flatnonzero(slack < 0)
            for _ in range(_MOST_SWEEPS):
                if (
                    sweep(x, weight, mean, scale, coef, residual, active, lasso, ridge, slack)
                    <= tolerance
                ):
                    break
        sizes[step] = (slack < 0).sum()
        for i in range(x.shape[1]):
            residuals[step, 0, i], residuals[step, 1, i] = residual[0, i], residual[1, i]
    return residuals, sizes
