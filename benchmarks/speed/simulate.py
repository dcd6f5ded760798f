"""The simulator, beside the least that one could do: draw a normal number for each value."""

from functools import partial

import numpy as np

from benchmarks.harness import Case, Peer, best_time
from genedial.simulate import cohort

SCALE = {"small": 1, "usual": 10, "large": 100}


def cases(size, folder):
    scale = SCALE[size]
    for job, subjects, genes in [
        ("Simulate many subjects", 30 * scale, 200),
        ("Simulate many genes", 12, 200 * scale),
    ]:
        noise = partial(np.random.default_rng(0).normal, size=(6 * subjects, genes))
        yield Case(
            job,
            f"{subjects:,} subjects × 6 times × {genes:,} genes",
            partial(cohort, subjects=subjects, genes=genes),
            ["simulate", "--subjects", subjects, "--genes", genes, "--out", folder / "cohort"],
            [Peer("Plain noise of that size", partial(best_time, noise, 0.2))],
        )
