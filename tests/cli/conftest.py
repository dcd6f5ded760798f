import pytest

import genedial
from genedial.simulate import cohort


@pytest.fixture(scope="session")
def lab(tmp_path_factory):
    """A folder with simulated healthy time courses, patients, and a model of the former."""
    folder = tmp_path_factory.mktemp("lab")
    cohort(genes=40, study="healthy").write(folder / "healthy")
    patients = {"subjects": 30, "draws": 1, "knockdown": [0, 0.8], "hazard_ratio": 4}
    cohort(genes=40, study="patients", rng=1, **patients).write(folder / "patients")
    genedial.save_model(genedial.train(genedial.read(folder / "healthy")), folder / "model.json")
    return folder
