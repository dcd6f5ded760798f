"""The choice of α and the penalty by cross-validation."""

from functools import partial

import numpy as np

from genedial import parallel
from genedial.clocks.elastic_net.solver import Solution

ALPHAS = (1.0, 0.5, 0.25)


def tuned_fit(problem, folds, *, alpha, penalty, max_genes, jobs) -> Solution:
    if alpha and penalty:
        return problem.solve(alpha, penalty)
    best = []
    for a in [alpha] if alpha else ALPHAS:
        penalties = np.array([penalty]) if penalty else problem.penalties(a)
        task = partial(problem.path, a, penalties)
        paths = parallel.run(task, [~f for f in folds], jobs=jobs, label="Tuning")
        loss = sum((r[:, :, f] ** 2).sum(axis=(1, 2)) for (r, _), f in zip(paths, folds))
        if max_genes:
            loss[task(np.ones(len(problem.y), bool))[1] > max_genes] = np.inf
        best.append((loss.min(), a, penalties[loss.argmin()]))
    return problem.solve(*min(best)[1:])
