import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def course():
    """Simulated counts and their sheet: two conditions, two replicates, every 4 hours."""

    def make(seed=0, genes=600):
        rng = np.random.default_rng(seed)
        time, treated = np.tile(np.arange(0.0, 24, 4).repeat(2), 2), np.arange(24) >= 12
        wave = np.cos(np.pi / 12 * (time[:, None] - rng.uniform(0, 24, genes)))
        level = rng.normal(7, 2, genes) + rng.normal(0, 0.15, wave.shape)
        level += wave * (rng.random(genes) < 0.2) + np.outer(treated, rng.random(genes) < 0.1)
        names = [f"s{row}" for row in range(24)]
        counts = pd.DataFrame(rng.poisson(2**level), names).add_prefix("g")
        sheet = pd.DataFrame({"time": time, "condition": np.where(treated, "KO", "WT")}, names)
        return counts, sheet

    return make
