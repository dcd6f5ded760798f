import pandas as pd
import pytest

import genedial
from genedial.simulate import cohort


def test_writes_the_cohort_that_python_makes(cli, tmp_path):
    options = [
        "--times",
        "0:22:2",
        "--knockdown",
        "0,0.8",
        "--subjects",
        2,
        "--counts",
        "--seed",
        3,
    ]
    run = cli("simulate", "--out", tmp_path / "new", *options)
    assert run.status == 0 and "Simulated 48 samples of 4 subjects" in run.err
    made = cohort(times=range(0, 24, 2), knockdown=[0, 0.8], subjects=2, counts=True, rng=3)
    written = pd.read_csv(tmp_path / "new/expression.tsv", sep="\t", index_col=0)
    assert written.T.to_dict() == made.expression.to_dict()


def test_replaces_a_simulation_but_never_other_data(cli, tmp_path):
    for subjects in (2, 3):
        assert cli("simulate", "--out", tmp_path / "again", "--subjects", subjects).status == 0
    assert len(pd.read_csv(tmp_path / "again/samples.tsv", sep="\t")) == 18
    (tmp_path / "samples.tsv").write_text("mine")
    assert "samples.tsv is your own" in cli("simulate", "--out", tmp_path).error
    assert (tmp_path / "samples.tsv").read_text() == "mine"


@pytest.mark.parametrize("times", ["dawn", "0:24", "0:24:0", "24:0:4", "0:1e9:1", "nan", ""])
def test_bad_times_write_nothing(cli, tmp_path, times):
    assert "times" in cli("simulate", "--out", tmp_path / "new", "--times", times).error
    assert not (tmp_path / "new").exists()


def test_simulated_cells_are_read_as_cells(cli, tmp_path):
    assert cli("simulate", "--cells", 30, "--subjects", 2, "--out", tmp_path).status == 0
    data = genedial.read(tmp_path)
    assert data.sparse and len(data) == 60
    assert "--knockdown" in cli("simulate", "--cells", 9, "--knockdown", 1, "--out", tmp_path).error
