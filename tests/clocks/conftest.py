from functools import cache

import pytest

import genedial
from genedial.simulate import cohort


@pytest.fixture(scope="session")
def training():
    return cohort(subjects=12, genes=60).to_dataset()


@pytest.fixture(scope="session")
def unseen():
    return cohort(subjects=8, genes=60, study="unseen", rng=1).to_dataset()


@pytest.fixture(scope="session")
def trained(training):
    return cache(lambda method="dial": genedial.train(training, method=method))
