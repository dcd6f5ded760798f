import pytest

import genedial
from benchmarks.cells import LIVER


@pytest.fixture(scope="session")
def mouse():
    """It has seen no single cells, and nothing of their liver study."""
    return genedial.load_model("mouse")


@pytest.fixture(scope="session")
def liver(study):
    return study(LIVER)


@pytest.fixture(scope="session")
def found(liver, mouse):
    return genedial.predict(liver, mouse)
