"""The simulator, beside the same model run for one subject at a time."""

from functools import partial

from benchmarks.harness import Case, Peer, best_time
from genedial.simulate import cohort

SCALE = {"small": 1, "usual": 10, "large": 100}


def one_by_one(subjects, genes):
    return subjects * best_time(partial(cohort, subjects=1, genes=genes), budget=0.1)


def cases(size, folder):
    scale = SCALE[size]
    for job, subjects, genes in [
        ("Simulate many subjects", 30 * scale, 200),
        ("Simulate many genes", 12, 200 * scale),
    ]:
        yield Case(
            job,
            f"{subjects:,} subjects × 6 times × {genes:,} genes",
            partial(cohort, subjects=subjects, genes=genes),
            ["simulate", "--subjects", subjects, "--genes", genes, "--out", folder / "cohort"],
            [Peer("Subject by subject (scaled from 1)", partial(one_by_one, subjects, genes))],
        )
