import numpy as np
import pandas as pd
import pytest

from genedial import as_dataset


@pytest.fixture(scope="session")
def timed():
    """Make a Dataset of values (samples × genes) and the columns of its sheet."""

    def make(values, scale="none", **sheet):
        values = np.reshape(values, (len(values), -1))
        names = [f"s{row}" for row in range(len(values))]
        frame = pd.DataFrame(values, names, [f"g{gene}" for gene in range(values.shape[1])])
        return as_dataset(frame, samples=pd.DataFrame(sheet, names), scale=scale)

    return make


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture(scope="session")
def wave():
    """Samples × genes of cosines."""

    def make(time, peak=0.0, amplitude=1.0, period=24.0):
        return amplitude * np.cos(2 * np.pi * (np.asarray(time)[:, None] - peak) / period)

    return make
