import io
import os
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import settings

import genedial
from genedial.cli import main

settings.register_profile("quick", max_examples=40, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def shared():
    """The folder of public data and reference outputs."""
    folder = Path(os.environ.get("GENEDIAL_SHARED", Path(__file__).parents[2] / "shared"))
    if not (folder / "data").is_dir():
        pytest.skip("needs the public data: put it in ../shared or name it in GENEDIAL_SHARED")
    return folder.resolve()


@pytest.fixture(scope="session")
def study(shared):
    """Read one of the public data sets, once."""
    return cache(lambda name, **options: genedial.read(shared / "data" / name, **options))


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def table(self):
        assert self.status == 0, self.err
        return pd.read_csv(io.StringIO(self.out), sep="\t")

    @property
    def error(self):
        """The one message of a run that refused its input."""
        assert self.status == 2, self.err
        assert self.err.count("genedial: error:") == 1
        return self.err.split("genedial: error:")[1]


@pytest.fixture
def cli(capsys):
    """Run the command in this process."""

    def run(*arguments):
        status = main([str(argument) for argument in arguments])
        return Outcome(status, *capsys.readouterr())

    return run
