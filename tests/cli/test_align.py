import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def yeast(shared):
    return shared / "data" / "yeast-spellman", "--genes", shared / "expected" / "yeast-pgt50.txt"


def course(folder, genes="ABCDEFGH", times=(0, 1, 2, 3), power=1):
    folder.mkdir()
    values = {f"s{t}": [(k - 3) * t**power / 9 for k in range(len(genes))] for t in times}
    pd.DataFrame(values, list(genes)).to_csv(
        folder / "expression.tsv", sep="\t", index_label="gene"
    )
    sheet = pd.DataFrame({"sample": list(values), "time": times})
    sheet.to_csv(folder / "samples.tsv", sep="\t", index=False)
    return folder


def test_two_series_with_every_analysis(cli, yeast, tmp_path):
    names = ("map", "ward", "probabilities", "superpositions", "per-gene")
    tables = [part for name in names for part in (f"--{name}", tmp_path / f"{name}.tsv")]
    run = cli(
        *("align", *yeast, "--series", "alpha,cdc15", "--time-unit", "minutes", *tables),
        *("--tests", "--stability", "--groups", yeast[0] / "clusters.tsv"),
        *("--summary", tmp_path / "s.json", "--report", tmp_path / "r.html"),
    )
    assert list(run.table) == ["time_a", "time_b", "time", "distance"]
    summary = json.loads((tmp_path / "s.json").read_text())
    assert (summary["score"], summary["points"]) == (pytest.approx(3850.62, abs=0.01), 33)
    assert {"p_warp", "area_mean", "ward", "superposed"} <= set(summary)
    assert "times slower than alpha" in run.err and "minutes" in run.err
    rows = [len(pd.read_csv(tmp_path / f"{name}.tsv", sep="\t")) for name in names]
    assert rows == [18, 18, 18 * 24, 3, 990]
    assert (tmp_path / "r.html").read_text().count("<svg") == 8


def test_multiple_alignment(cli, yeast, tmp_path):
    files = "--consensus", tmp_path / "c.tsv", "--figures", tmp_path
    run = cli("align", *yeast, "--series", "alpha,cdc15,cdc28", *files)
    assert set(run.table["series"]) == {"alpha", "cdc15", "cdc28"}
    assert (
        len(pd.read_csv(tmp_path / "c.tsv", sep="\t")) > 980 and (tmp_path / "paths.svg").exists()
    )


def test_ranking(cli, yeast, tmp_path):
    run = cli("align", *yeast, "--query", "alpha", "--figures", tmp_path)
    assert run.table["series"].tolist() == ["cdc28", "cdc15", "elu"]
    assert (tmp_path / "ranking.svg").exists()


def test_delays(cli, yeast, tmp_path):
    table = cli(
        "align", *yeast, "--delays", "--series", "alpha", "--top", 5, "--figures", tmp_path
    ).table
    assert len(table) == 5 and (table["delay"] > 0).all() and (tmp_path / "best-pair.svg").exists()


def test_two_inputs_and_weights(cli, tmp_path):
    both = "align", course(tmp_path / "a"), course(tmp_path / "b", power=2), "--scale", "none"
    (tmp_path / "w.csv").write_text("Gene;Weight\n" + "".join(f"{g};2,25\n" for g in "ABCDEFGH"))
    plain, weighted = cli(*both).table, cli(*both, "--weights", tmp_path / "w.csv").table
    assert weighted["distance"].tolist() == pytest.approx((1.5 * plain["distance"]).tolist())


@pytest.mark.parametrize(
    ("other", "options", "message"),
    [
        ({"genes": "QRSTUVWX"}, [], "share no genes"),
        ({"times": (1,)}, [], "two different times"),
        ({}, ["--multiple", "--tests"], "--tests is for"),
        ({}, ["--top", "5"], "go with --delays"),
        ({}, ["--max-shift", "0"], "above 0"),
    ],
)
def test_bad_input(cli, tmp_path, other, options, message):
    inputs = course(tmp_path / "a"), course(tmp_path / "b", **other)
    assert message in cli("align", *inputs, "--scale", "none", *options).error


def test_help_loads_no_kernel():
    code = (
        "import sys, genedial.cli as c; c.main(['align', '--help']); print('numba' in sys.modules)"
    )
    shown = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
    assert shown.index("--per-gene PATH") < shown.index("--method") < shown.index("--leaders")
    assert shown.endswith("False\n")


def test_clock_times_run_on_past_midnight(cli, tmp_path):
    rng, hours = np.random.default_rng(0), np.arange(15.0)
    phase = rng.uniform(0, 2 * np.pi, 100)

    def genes(time):
        return rng.normal(np.cos(time[:, None] / 4 + phase), 0.1)

    values = pd.DataFrame(8 + np.vstack([genes(hours), genes(hours / 1.4)])).rename(
        index="s{}x".format
    )
    values.add_prefix("g").T.to_csv(tmp_path / "x.tsv", sep="\t", index_label="gene")
    clock = [f"{(18 + h) % 24:02.0f}:00" for h in hours]
    sheet = pd.DataFrame({"time": clock * 2, "series": np.repeat(["A", "B"], 15)}, values.index)
    sheet.to_csv(tmp_path / "s.csv", index_label="sample")
    run = cli(
        "align",
        tmp_path / "x.tsv",
        "--samples",
        tmp_path / "s.csv",
        "--summary",
        tmp_path / "s.json",
    )
    assert json.loads((tmp_path / "s.json").read_text())["stretch"] == pytest.approx(1.4, abs=0.07)
    assert "times slower than A" in run.err and "hours" in run.err
