"""Block coordinate descent for the group elastic net with two responses.

Every fold reads the same matrix. A held-out sample has weight 0 and genes are standardised as
they are read, so nothing is copied and the held-out residuals come with the fit.
"""

from typing import NamedTuple

import numpy as np

from genedial.compiled import kernel

# The squared step, in SDs of a gene, at which a path moves on. glmnet's is about 1e-7.
_TOLERANCE = 1e-8
_MOST_SWEEPS = 2000
# The share of the last step, along the path or of a sweep, that the next is guessed to repeat.
_MOMENTUM = 0.9
# How far a gene's gradient is taken to move as the residuals move by 1. Cauchy–Schwarz allows 1,
# but only for a gene parallel to that move. A gene that beats this enters a step or so late.
_DRIFT = 0.3

_kernel = kernel(fastmath={"reassoc", "contract", "nsz", "arcp"}, error_model="numpy")


class Predictors(NamedTuple):
    """Genes × samples, the samples' weights (sum 1), and each gene's weighted mean and 1 / SD."""

    x: np.ndarray
    weight: np.ndarray
    mean: np.ndarray
    scale: np.ndarray


class State(NamedTuple):
    """Standardised coefficients (genes × 2), their residuals (2 × samples), and each gene's slack.

    The slack is the share of the penalty that the gene's gradient fell short of when it was last
    visited. It is negative for a gene in the model.
    """

    coefficients: np.ndarray
    residual: np.ndarray
    slack: np.ndarray


@_kernel
def moments(x: np.ndarray, weight: np.ndarray, least_sd: float) -> tuple[np.ndarray, np.ndarray]:
    """Each gene's mean and 1 / SD. A gene that does not vary gets 0, and so is never chosen."""
    means, scales = np.empty(len(x), weight.dtype), np.empty(len(x), weight.dtype)
    for gene in range(len(x)):
        mean = variance = weight.dtype.type(0)
        for i in range(len(weight)):
            mean += weight[i] * x[gene, i]
        for i in range(len(weight)):
            variance += weight[i] * (x[gene, i] - mean) * (x[gene, i] - mean)
        means[gene] = mean
        scales[gene] = 1 / np.sqrt(variance) if variance > least_sd * least_sd else 0
    return means, scales


@_kernel
def sweep(design: Predictors, state: State, genes: np.ndarray, lasso: float, ridge: float) -> float:
    """Minimise over each of these genes in turn, and return the largest squared step."""
    x, weight, mean, scale = design
    coefficients, residual, slack = state
    real = weight.dtype.type  # a stray double would halve the width of the vector loops
    one, threshold, keep, largest = real(1), real(lasso), real(1 / (1 + ridge)), real(0)
    for gene in genes:
        cos = sin = real(0)
        for i in range(len(weight)):
            cos += x[gene, i] * weight[i] * residual[0, i]
            sin += x[gene, i] * weight[i] * residual[1, i]
        cos = cos * scale[gene] + coefficients[gene, 0]
        sin = sin * scale[gene] + coefficients[gene, 1]
        length = np.sqrt(cos * cos + sin * sin)
        slack[gene] = one - length / threshold
        shrink = keep * (one - threshold / length) if slack[gene] < 0 else real(0)
        cos, sin = cos * shrink - coefficients[gene, 0], sin * shrink - coefficients[gene, 1]
        if cos != 0 or sin != 0:
            largest = max(largest, cos * cos + sin * sin)
            _move(x, mean, scale, coefficients, residual, gene, cos, sin)
    return largest


@_kernel
def settle(
    design: Predictors,
    state: State,
    genes: np.ndarray,
    lasso: float,
    ridge: float,
    tolerance: float,
    rng: np.random.Generator,
) -> None:
    """Sweep these genes until none moves, with Nesterov's momentum from sweep to sweep."""
    coefficients, residual, _ = state
    earlier, earlier_residual = np.empty_like(coefficients), np.empty_like(residual)
    axes, run, last = np.arange(2), -1, np.inf
    for _ in range(_MOST_SWEEPS):
        _shuffle(genes, rng)
        change = sweep(design, state, genes, lasso, ridge)
        if change <= tolerance:
            break
        run, last = run + 1 if change < 2 * last else 0, change
        momentum = min(run / (run + 2), _MOMENTUM)
        _push(coefficients, earlier, genes, momentum)
        _push(residual, earlier_residual, axes, momentum)


@_kernel
def _push(values: np.ndarray, earlier: np.ndarray, rows: np.ndarray, momentum: float) -> None:
    """Move these rows on by a share of their last step, and remember where they were."""
    share = values.dtype.type(momentum)
    for row in rows:
        for i in range(values.shape[1]):
            step, earlier[row, i] = values[row, i] - earlier[row, i], values[row, i]
            if momentum:
                values[row, i] += share * step


@_kernel
def follow_path(
    design: Predictors, state: State, penalties: np.ndarray, alpha: float, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Fit each penalty from the last one's fit, and return the residuals and number of genes.

    A gene outside the model is visited again only when the residuals, in units of the penalty,
    have travelled far enough to have used up its slack.
    """
    genes, samples = design.x.shape
    residuals = np.empty((len(penalties), 2, samples), np.float32)
    sizes = np.empty(len(penalties), np.int64)
    earlier = np.zeros((genes, 2), np.float32)
    position = np.zeros((2, samples), np.float32)
    due, travelled = np.zeros(genes, np.float32), 0.0
    visits, active, size = np.empty(genes, np.int64), np.empty(genes, np.int64), 0
    for step in range(len(penalties)):
        lasso, ridge = penalties[step] * alpha, penalties[step] * (1 - alpha)
        _extrapolate(design, state, active[:size], earlier)
        # After one sweep, let new genes in before refining the others.
        _shuffle(active[:size], rng)
        sweep(design, state, active[:size], lasso, ridge)
        for _ in range(_MOST_SWEEPS):
            travelled += _DRIFT * _travel(position, state.residual, design.weight, lasso)
            count = _at_most(due, travelled, visits)
            change = sweep(design, state, visits[:count], lasso, ridge)
            size = 0
            for gene in visits[:count]:
                due[gene] = travelled + state.slack[gene]
                active[size] = gene
                size += state.slack[gene] < 0
            if change <= _TOLERANCE:
                break
            settle(design, state, active[:size], lasso, ridge, _TOLERANCE, rng)
        sizes[step] = size
        for i in range(samples):
            residuals[step, 0, i] = state.residual[0, i]
            residuals[step, 1, i] = state.residual[1, i]
    return residuals, sizes


@kernel(inline="always")
def _move(
    x: np.ndarray,
    mean: np.ndarray,
    scale: np.ndarray,
    coefficients: np.ndarray,
    residual: np.ndarray,
    gene: int,
    cos: np.floating,
    sin: np.floating,
) -> None:
    """Add a step to one gene's coefficients."""
    coefficients[gene, 0] += cos
    coefficients[gene, 1] += sin
    centre, by_cos, by_sin = mean[gene], cos * scale[gene], sin * scale[gene]
    for i in range(x.shape[1]):
        value = x[gene, i] - centre
        residual[0, i] -= by_cos * value
        residual[1, i] -= by_sin * value


@_kernel
def _extrapolate(design: Predictors, state: State, genes: np.ndarray, earlier: np.ndarray) -> None:
    x, _, mean, scale = design
    coefficients, residual, _ = state
    for gene in genes:
        cos = np.float32(_MOMENTUM * (coefficients[gene, 0] - earlier[gene, 0]))
        sin = np.float32(_MOMENTUM * (coefficients[gene, 1] - earlier[gene, 1]))
        earlier[gene, 0], earlier[gene, 1] = coefficients[gene, 0], coefficients[gene, 1]
        _move(x, mean, scale, coefficients, residual, gene, cos, sin)


@_kernel
def _shuffle(genes: np.ndarray, rng: np.random.Generator) -> None:
    """Correlated genes visited in a fixed order chase each other, and need many more sweeps."""
    for last in range(1, len(genes)):
        other = int(rng.random() * (last + 1))
        genes[last], genes[other] = genes[other], genes[last]


@_kernel
def _travel(position: np.ndarray, residual: np.ndarray, weight: np.ndarray, lasso: float) -> float:
    """Move ``position`` to ``residual / lasso``, and return the weighted distance."""
    total = 0.0
    for axis in range(2):
        for i in range(len(weight)):
            step = residual[axis, i] / lasso - position[axis, i]
            position[axis, i] += step
            total += weight[i] * step * step
    return np.sqrt(total)


@_kernel
def _at_most(values: np.ndarray, limit: float, found: np.ndarray) -> int:
    """Write the positions of the values up to ``limit`` without branching, and count them."""
    count = 0
    for position in range(len(values)):
        found[count] = position
        count += values[position] <= limit
    return count
