"""Squared distances between the samples of two series."""

import numpy as np

from genedial.compiled import kernel
from genedial.errors import InputError

_SUMS = {"reassoc", "contract"}
# A result below this share of the two norms has lost too many digits, and is worked out again.
_CANCELLED: dict[type, float] = {np.float32: 1e-4, np.float64: 1e-6}


def squared_distances(
    a: np.ndarray, b: np.ndarray, weights: np.ndarray | None = None, precision: type = np.float64
) -> np.ndarray:
    """Σ weight · (a − b)² for each row of ``a`` and each of ``b``. Equal rows give exactly 0.

    Where genes are missing, the sum over the rest is scaled up to the whole weight.
    """
    roots = np.ones(a.shape[1]) if weights is None else np.sqrt(weights)
    x: np.ndarray = np.empty(a.shape, precision)
    y: np.ndarray = np.empty(b.shape, precision)
    origin = a[len(a) // 2]  # any point among the data keeps the norms small
    norms_a, norms_b = _move(a, origin, roots, x), _move(b, origin, roots, y)
    if not norms_a.sum() + norms_b.sum() < 1e30:  # NaN, or too large for single precision
        return _with_missing(a, b, roots)
    return _from_products(x @ y.T, norms_a, norms_b, a, b, roots, _CANCELLED[precision])


def paired_distances(
    a: np.ndarray, b: np.ndarray, rows: np.ndarray, columns: np.ndarray, weights: np.ndarray | None
) -> np.ndarray:
    """The same for ``a[rows[k]]`` and ``b[columns[k]]`` only, to full precision."""
    roots = np.ones(a.shape[1]) if weights is None else np.sqrt(weights)
    return _paired(a, b, rows, columns, roots)


@kernel(fastmath=_SUMS)
def block_distances(a: np.ndarray, b: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """The same for each block of genes between two edges. Here genes are rows, and complete."""
    squared = np.zeros((len(edges) - 1, a.shape[1], b.shape[1]))
    for block in range(len(squared)):
        for gene in range(edges[block], edges[block + 1]):
            for i in range(a.shape[1]):
                value = a[gene, i]
                for j in range(b.shape[1]):
                    squared[block, i, j] += (value - b[gene, j]) * (value - b[gene, j])
    return squared


def _with_missing(a: np.ndarray, b: np.ndarray, roots: np.ndarray) -> np.ndarray:
    if (np.abs(a) > 1e100).any() or (np.abs(b) > 1e100).any():
        raise InputError("The series hold infinite values; mark missing ones as NaN.")
    origin = np.fmax.reduce(a, axis=0)
    x, y = np.nan_to_num((a - origin) * roots), np.nan_to_num((b - origin) * roots)
    in_a, in_b = 1.0 - np.isnan(a), 1.0 - np.isnan(b)
    shared = (in_a * roots**2) @ in_b.T
    if not shared.any():
        raise InputError("No gene has a value in both series.")
    norms = (x * x) @ in_b.T + in_a @ (y * y).T
    squared = (norms - 2 * x @ y.T) * (roots @ roots) / np.where(shared > 0, shared, np.nan)
    rows, columns = np.nonzero(squared <= _CANCELLED[np.float64] * norms)
    squared[rows, columns] = _paired(a, b, rows.copy(), columns.copy(), roots)
    # Two samples with no gene in common give no reason to match them.
    return np.nan_to_num(squared, nan=np.nanmax(squared))


@kernel(fastmath=_SUMS)
def _move(values: np.ndarray, origin: np.ndarray, roots: np.ndarray, out: np.ndarray) -> np.ndarray:
    """Write the weighted values, less the origin, to ``out``; return their squared norms."""
    norms = np.empty(len(values))
    for i in range(len(values)):
        norm = 0.0
        for gene in range(len(origin)):
            value = (values[i, gene] - origin[gene]) * roots[gene]
            out[i, gene] = value
            norm += value * value
        norms[i] = norm
    return norms


@kernel()
def _from_products(
    products: np.ndarray,
    norms_a: np.ndarray,
    norms_b: np.ndarray,
    a: np.ndarray,
    b: np.ndarray,
    roots: np.ndarray,
    cancelled: float,
) -> np.ndarray:
    squared = np.empty(products.shape)
    for i in range(len(a)):
        for j in range(len(b)):
            norms = norms_a[i] + norms_b[j]
            value = norms - 2.0 * products[i, j]
            squared[i, j] = value if value > cancelled * norms else _exact(a[i], b[j], roots)
    return squared


@kernel()
def _paired(
    a: np.ndarray, b: np.ndarray, rows: np.ndarray, columns: np.ndarray, roots: np.ndarray
) -> np.ndarray:
    squared = np.empty(len(rows))
    for k in range(len(rows)):
        squared[k] = _exact(a[rows[k]], b[columns[k]], roots)
    return squared


@kernel(fastmath=_SUMS)
def _exact(x: np.ndarray, y: np.ndarray, roots: np.ndarray) -> float:
    total = shared = whole = 0.0
    for gene in range(len(x)):
        difference, weight = x[gene] - y[gene], roots[gene] * roots[gene]
        present = difference == difference
        total += weight * difference * difference if present else 0.0
        shared += weight if present else 0.0
        whole += weight
    return total * whole / shared if shared else 0.0
