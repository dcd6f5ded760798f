"""The screen of samples that every analysis runs."""

from functools import partial

import numpy as np
import pandas as pd

import genedial
from benchmarks.harness import Case
from genedial.quality import screen

SHAPE = {"small": (24, 2000), "usual": (60, 25_000), "large": (600, 25_000)}


def study(samples, genes):
    """Simulated counts of two conditions, with a fifth of the genes cycling."""
    rng, time = np.random.default_rng(0), np.arange(samples) // 2 % 6 * 4.0
    wave = np.cos(np.pi / 12 * (time[:, None] - rng.uniform(0, 24, genes)))
    level = rng.normal(6, 2.5, genes) + wave * (rng.random(genes) < 0.2) / 2
    counts = pd.DataFrame(rng.poisson(2 ** rng.normal(level, 0.2))).add_prefix("gene")
    sheet = pd.DataFrame({"time": time, "condition": np.resize(["A", "B"], samples)})
    return genedial.as_dataset(counts, samples=sheet)


def cases(size, folder):
    samples, genes = SHAPE[size]
    yield Case(
        "Screen samples", f"{genes:,} genes × {samples}", partial(screen, study(samples, genes))
    )
