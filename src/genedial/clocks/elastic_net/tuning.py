"""The choice of α and λ by cross-validation."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from genedial import parallel
from genedial.clocks.elastic_net.solver import Problem, Solution


def best_fit(
    problem: Problem,
    folds: Sequence[np.ndarray],
    *,
    alphas: Sequence[float],
    penalty: float | None,
    max_genes: int | None,
    jobs: int,
) -> Solution | None:
    """The fit of least held-out squared error among those with 2 to ``max_genes`` genes.

    ``folds`` are masks of held-out rows. Without a ``penalty``, a path of them is tried for each α.
    """
    if penalty and len(alphas) == 1:
        candidates = [(alphas[0], penalty)]
    else:
        paths = {alpha: problem.penalties(alpha, penalty) for alpha in alphas}
        task = partial(_held_out_errors, problem, paths)
        errors = np.sum(parallel.run(task, folds, jobs=jobs, label="Tuning"), axis=0)
        if penalty:
            errors[:, :-1] = np.inf
        else:
            errors[errors >= errors[:, :1]] = np.inf  # no better than the fit without genes
            if max_genes:
                rows = np.ones(len(problem.y), bool)
                sizes = [problem.path(alpha, path, rows)[1] for alpha, path in paths.items()]
                errors[np.array(sizes) > max_genes] = np.inf
        grid = [(alpha, step) for alpha, path in paths.items() for step in path.tolist()]
        candidates = [grid[at] for at in errors.argsort(axis=None)[: np.isfinite(errors).sum()]]
    # The exact fit can have a gene or two more than the path showed.
    fits = (problem.solve(*candidate) for candidate in candidates)
    return next((fit for fit in fits if 2 <= len(fit.chosen) <= (max_genes or np.inf)), None)


def _held_out_errors(
    problem: Problem, paths: dict[float, np.ndarray], held: np.ndarray
) -> np.ndarray:
    """α × λ: the summed squared error of the held-out rows."""
    errors = [problem.path(alpha, path, ~held)[0] for alpha, path in paths.items()]
    return np.sum(errors, axis=2, where=held, dtype=float)
