"""train, predict, evaluate, check and models."""

import json

import numpy as np
import pandas as pd
import pytest

import genedial
from genedial.clocks.model_file import BUILT_IN


def assert_same(table, expected):
    numbers = expected.select_dtypes("number").columns
    assert list(table.columns) == list(expected.columns)
    assert table[numbers].to_numpy() == pytest.approx(
        expected[numbers].to_numpy(), rel=1e-6, abs=1e-6, nan_ok=True
    )


def test_train_writes_the_model_that_python_gives(cli, lab, tmp_path):
    out, panel = tmp_path / "model.json", tmp_path / "panel.csv"
    assert cli("train", lab / "healthy", "--out", out, "--panel", panel).status == 0
    assert out.read_bytes() == (lab / "model.json").read_bytes()
    assert pd.read_csv(panel)["weight"].sum() == pytest.approx(1)


def test_settings_and_a_target_reach_the_model(cli, lab):
    options = ["--method", "timesignature", "--set", "alpha=0.5", "--set", "max-genes=6"]
    model = json.loads(cli("train", lab / "healthy", *options, "--target", "phase").out)
    assert len(model["genes"]) <= 6 and model["alpha"] == 0.5 and model["time_reference"] == "phase"


@pytest.mark.parametrize("option", [{}, {"draws": 1}, {"cohort": True}, {"clock_prior": True}])
def test_predict_gives_what_python_gives(cli, lab, option):
    words = [f"--{name.replace('_', '-')}={value}" for name, value in option.items()]
    found = cli("predict", lab / "healthy", "--model", lab / "model.json", *words).table
    data = genedial.read(lab / "healthy")
    assert_same(found, genedial.predict(data, lab / "model.json", **option).table)


def test_evaluate_gives_what_python_gives(cli, lab, tmp_path):
    summary = tmp_path / "summary.json"
    found = cli("evaluate", lab / "healthy", "--method", "dial,plsr", "--summary", summary).table
    expected = genedial.evaluate.evaluate(genedial.read(lab / "healthy"), methods="dial,plsr")
    assert_same(found, expected.table)
    assert " ".join(found.columns) == "method sample time phase lower upper error status"
    scores = json.loads(summary.read_text())
    assert scores["dial"]["mean_error"] == pytest.approx(found["error"][:72].mean())
    assert scores["plsr"]["coverage"] is None and 0.8 < scores["dial"]["coverage"] <= 1


def test_check_feeds_survival(cli, lab, tmp_path):
    patients, scores = lab / "patients", tmp_path / "scores.tsv"
    anchored = ["--model", lab / "model.json", "--controls", "condition=control"]
    assert ": disrupted." in cli("check", patients, *anchored, "--out", scores).err
    controls = {"condition": "control"}
    expected = genedial.check(genedial.read(patients), lab / "model.json", controls=controls)
    assert_same(pd.read_csv(scores, sep="\t"), expected.table)
    outcome = ["--clinical", patients / "samples.tsv", "--duration", "duration", "--event", "event"]
    assert cli("survival", scores, *outcome).table["lower"][0] > 1


def test_models_shows_every_card(cli):
    out = cli("models").out
    assert all(f"{name}: {genedial.load_model(name).card.title}" in out for name in BUILT_IN)
    assert out.count("Held-out error") == len(BUILT_IN)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("predict healthy --model nothing", "neither a file nor a built-in"),
        ("predict healthy --model healthy/samples.tsv", "not JSON"),
        ("predict healthy --model human-blood", "mouse"),
        ("predict absent.tsv --model mouse", "absent.tsv"),
        ("predict healthy --model mouse --draws 3", "--draws"),
        ("train healthy --set harmonics=many", "harmonics"),
        ("train healthy --set rng=1", "no setting rng"),
        ("train healthy --where time=0,4", "do not go round"),
        ("evaluate healthy --spacings 3,six", "--spacings"),
        ("evaluate healthy --jobs 0", "--jobs"),
        ("check patients --model mouse --controls control", "NAME=VALUE"),
        ("check patients --model mouse --controls condition=sham", "sham"),
    ],
)
def test_a_failed_run_leaves_the_output_as_it_was(
    cli, lab, tmp_path, monkeypatch, arguments, message
):
    monkeypatch.chdir(lab)
    (tmp_path / "out").write_text("earlier")
    assert message in cli(*arguments.split(), "--out", tmp_path / "out").error
    assert [file.read_text() for file in tmp_path.iterdir()] == ["earlier"]


def test_an_input_is_never_an_output(cli, lab):
    arguments = "predict", lab / "healthy", "--model", lab / "model.json", "--summary"
    for taken in (lab / "healthy" / "samples.tsv", lab / "model.json"):
        assert "is an input" in cli(*arguments, taken).error


def test_a_large_h5ad_is_predicted_in_pieces(cli, lab, tmp_path, monkeypatch):
    pytest.importorskip("anndata")
    from genedial.io import read_chunks

    data = genedial.read(lab / "healthy")
    data = data.take(np.random.default_rng(0).permutation(len(data)))
    data.to_anndata().write_h5ad(tmp_path / "large.h5ad")
    monkeypatch.setitem(read_chunks.__kwdefaults__, "size", 500)
    assert len(list(read_chunks(tmp_path / "large.h5ad"))) == 6
    arguments = ["predict", tmp_path / "large.h5ad", "--model", lab / "model.json"]
    assert_same(cli(*arguments).table, genedial.predict(data, lab / "model.json").table)
    assert "in pieces" in cli(*arguments, "--cohort").error
