"""Squared distances between the samples of two series."""

import numpy as np

from genedial.compiled import kernel
from genedial.errors import InputError

_SUMS = {"reassoc", "contract"}


def squared_distances(
    a: np.ndarray, b: np.ndarray, weights: np.ndarray, precision: type = np.float64
) -> np.ndarray:
    """Σ weight · (a − b)² for each row of ``a`` and each of ``b``. Equal rows give exactly 0.

    Where genes are missing, the sum over the rest is scaled up to the whole weight.
    """
    origin = a[len(a) // 2]  # any point among the data keeps the norms small
    x, norms_a = _moved(a, origin, weights, np.empty(a.shape, precision))
    y, norms_b = _moved(b, origin, weights, np.empty(b.shape, precision))
    if norms_a.sum() + norms_b.sum() < 1e30:  # not NaN, nor too large for single precision
        return _from_products(x @ y.T, (norms_a, norms_b), a, b, weights)
    if (np.abs(a) > 1e100).any() or (np.abs(b) > 1e100).any():
        raise InputError("The series hold infinite values; mark missing ones as NaN.")
    shared = (~np.isnan(a) * weights) @ ~np.isnan(b.T) > 0
    if not shared.any():
        raise InputError("No gene has a value in both series.")
    squared = np.empty(shared.shape)
    for strip in np.array_split(np.arange(len(b)), 1 + len(b) // 32):  # it stays in the cache
        rows, columns = np.repeat(np.arange(len(a)), len(strip)), np.tile(strip, len(a))
        squared[rows, columns] = paired_distances(a, b, rows, columns, weights)
    # Two samples with no gene in common give no reason to match them.
    return np.where(shared, squared, squared.max())


@kernel()
def paired_distances(
    a: np.ndarray, b: np.ndarray, rows: np.ndarray, columns: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """The same for ``a[rows[k]]`` and ``b[columns[k]]`` only, to full precision."""
    return np.array([_exact(a[rows[k]], b[columns[k]], weights) for k in range(len(rows))])


@kernel(fastmath=_SUMS)
def _moved(values: np.ndarray, origin: np.ndarray, weights: np.ndarray, out: np.ndarray) -> tuple:
    """The weighted values less the origin, written to ``out``; and their squared norms."""
    norms, roots = np.empty(len(values)), np.sqrt(weights)
    for i in range(len(values)):
        norm = 0.0
        for gene in range(len(origin)):
            out[i, gene] = value = (values[i, gene] - origin[gene]) * roots[gene]
            norm += value * value
        norms[i] = norm
    return out, norms


@kernel()
def _from_products(
    products: np.ndarray, norms: tuple, a: np.ndarray, b: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """A result that is a tiny share of the two norms has lost its digits, and is found again."""
    squared, cancelled = np.empty(products.shape), 1e-4 if products.itemsize == 4 else 1e-6
    norms_a, norms_b = norms
    for i in range(len(a)):
        for j in range(len(b)):
            both = norms_a[i] + norms_b[j]
            value = both - 2.0 * products[i, j]
            squared[i, j] = value if value > cancelled * both else _exact(a[i], b[j], weights)
    return squared


@kernel(fastmath=_SUMS)
def _exact(x: np.ndarray, y: np.ndarray, weights: np.ndarray) -> float:
    total = shared = whole = 0.0
    for gene in range(len(x)):
        difference, weight = x[gene] - y[gene], weights[gene]
        present = difference == difference
        total += weight * difference * difference if present else 0.0
        shared += weight if present else 0.0
        whole += weight
    return total * whole / shared if shared else 0.0
