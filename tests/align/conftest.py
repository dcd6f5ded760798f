import numpy as np
import pytest

from benchmarks import warping


@pytest.fixture(scope="session")
def pgt50(shared):
    return (shared / "expected" / "yeast-pgt50.txt").read_text().split()


@pytest.fixture(scope="session")
def yeast(study, pgt50):
    return study("yeast-spellman").select(pgt50)


class Process:
    """Simulated genes, each a smooth function of biological time."""

    def __init__(self, seed, genes=100, periods=(20, 80)):
        self.rng = np.random.default_rng(seed)
        self.phase = self.rng.uniform(0, 2 * np.pi, genes)
        self.speed = 2 * np.pi / self.rng.uniform(*periods, genes)

    def __call__(self, state, noise=0.2):
        values = np.cos(np.reshape(state, (len(state), -1)) * self.speed + self.phase)
        return values + self.rng.normal(0, noise, values.shape)


@pytest.fixture(scope="session")
def dataset():
    return warping.dataset


@pytest.fixture(scope="session")
def process():
    return Process
