import json

import numpy as np
import pandas as pd
import pytest

from genedial.rhythm import rhythms
from genedial.simulate import cohort

COLUMNS = ["gene", "p_value", "q_value", "peak", "amplitude", "mesor", "status"]
ODD = "<b>$x^$</b>"


@pytest.fixture(scope="module")
def made():
    made = cohort(subjects=4, times=range(0, 48, 4), knockdown=[0, 0.9], genes=60)
    made.samples["condition"] = made.samples["condition"].replace("Bmal1_kd90", ODD)
    return made


@pytest.fixture(scope="module")
def folder(made, tmp_path_factory):
    folder = tmp_path_factory.mktemp("cohort")
    made.write(folder)
    return folder


@pytest.mark.parametrize(
    ("arguments", "options"),
    [
        ([], {}),
        (["--method", "jtk"], {"method": "jtk"}),
        (["--method", "population", "--period", "23.5"], {"method": "population", "period": 23.5}),
        (["--harmonics", 2, "--no-moderate"], {"harmonics": 2, "moderate": False}),
        (["--compare", "condition"], {"compare": "condition"}),
        (["--period", "20-28"], {"period": (20, 28)}),
    ],
)
def test_gives_the_table_that_python_does(cli, made, folder, arguments, options):
    run, expected = cli("rhythms", folder, *arguments), rhythms(made.to_dataset(), **options)
    assert run.table.columns[:7].tolist() == COLUMNS
    np.testing.assert_allclose(run.table[COLUMNS[1:6]], expected.table[COLUMNS[1:6]], rtol=1e-5)
    assert expected.answer[0] in run.err


@pytest.mark.parametrize(
    ("arguments", "figures", "key"),
    [
        (["--show", "Per2"], {"curves", "heatmap", "peaks", "volcano"}, "rhythmic"),
        (
            ["--compare", "condition", "--show", "Dbp"],
            {"curves", "changes-1", "shifts-1", "heatmap", "peaks"},
            "changes",
        ),
        (["--period", "scan"], {"curves", "spectrum"}, "series"),
    ],
)
def test_reports(cli, folder, tmp_path, arguments, figures, key):
    report, summary = tmp_path / "page.html", tmp_path / "summary.json"
    outputs = ["--report", report, "--summary", summary, "--figures", tmp_path / "figures"]
    assert cli("rhythms", folder, *arguments, *outputs).status == 0
    assert {file.stem for file in (tmp_path / "figures").iterdir()} == figures
    assert json.loads(summary.read_text())[key]
    assert ODD not in report.read_text()


def test_a_report_of_no_rhythm_says_so(cli, folder, tmp_path):
    report = tmp_path / "page.html"
    assert cli("rhythms", folder, "--period", 17, "--fdr", 1e-30, "--report", report).status == 0
    assert "0 of 60 genes cycle" in report.read_text()


@pytest.mark.parametrize("period", ["daily", "23,5", "0", "28:20", "nan"])
def test_a_bad_period_is_refused(cli, folder, period):
    assert "period" in cli("rhythms", folder, "--period", period).error


def test_sets_groups_and_a_prior_take_one_command(cli, made, folder, tmp_path):
    sets, prior, found, wide = (tmp_path / name for name in ("s.gmt", "p.tsv", "e.csv", "w.csv"))
    sets.write_text("clock\tcore\t" + "\t".join(made.genes.index[:19].str.upper()))
    assert cli("rhythms", folder, "--out", prior).status == 0
    outputs = ["--enrichment", found, "--wide", wide, "--figures", tmp_path / "figures"]
    run = cli(
        "rhythms",
        folder,
        "--by",
        "condition",
        "--sets",
        sets,
        "--prior",
        prior,
        "--heatmap",
        "Dbp,Per2",
        "--show",
        "Dbp",
        "--dark",
        "12:24",
        *outputs,
    )
    assert run.table["condition"].unique().tolist() == ["control", ODD]
    assert pd.read_csv(found)["genes"].tolist() == [19, 19]
    assert len(pd.read_csv(wide)) == 60
    assert "--sets" in cli("rhythms", folder, "--enrichment", found).error
    assert "an input" in cli("rhythms", folder, "--sets", sets, "--enrichment", sets).error


def test_wegers_knockouts_meet_their_own_wild_types(cli, shared):
    folder = shared / "data/mouse-liver-ko-weger"
    pairs = cli("rhythms", folder, "--compare", "condition").table[["condition", "reference"]]
    assert pairs.drop_duplicates().to_numpy().tolist() == [
        ["Bmal1_KO", "Bmal1_WT"],
        ["Cry12_KO", "Cry12_WT"],
    ]
    sheet = ["--samples", shared / "cases/designs/weger_2x2.tsv"]
    table = cli("rhythms", folder / "expression.tsv.gz", *sheet, "--compare", "genotype,line").table
    differ = (table["q_value"] < 0.05).groupby(table["factor"]).sum()
    assert differ["genotype"] > 100 and differ["line"] < 10
